//! The look of the controls, and the colours of the overlays.

use egui_macroquad::egui::{
    Color32, Context, CornerRadius, FontId, Shadow, Stroke, TextStyle, Theme, vec2,
};

use crate::picture::palette::{self, Colour};

pub const PANEL: Color32 = Color32::from_rgb(24, 28, 38);
pub const RAISED: Color32 = Color32::from_rgb(39, 46, 61);
pub const TEXT: Color32 = Color32::from_rgb(226, 231, 242);
pub const DIM: Color32 = Color32::from_rgb(150, 161, 184);
pub const ACCENT: Color32 = Color32::from_rgb(122, 176, 255);
pub const WARNING: Color32 = Color32::from_rgb(255, 205, 130);
pub const ERROR: Color32 = Color32::from_rgb(255, 138, 148);
pub const OPEN: Color32 = colour(palette::OPEN);
pub const VOID: Color32 = colour(palette::VOID);

/// A lesson's open and closed cells.
pub const OPEN_CELL: Color32 = Color32::from_rgb(26, 92, 84);
pub const CLOSED_CELL: Color32 = Color32::from_rgb(72, 44, 92);
pub const ROUTE: Color32 = Color32::from_rgb(255, 222, 130);
pub const BUILT_TILE: Color32 = Color32::from_rgb(56, 110, 200);

pub const COST: [Colour; 4] = [[24, 32, 52], [32, 110, 104], [150, 150, 66], [214, 110, 70]];
pub const DENSITY: [Colour; 5] =
    [palette::GROUND, [40, 56, 130], [128, 50, 140], [214, 76, 92], [250, 200, 120]];
pub const CLEARANCE: [Colour; 4] = [[150, 52, 72], [78, 58, 120], [28, 92, 124], [40, 140, 130]];

pub const fn colour([red, green, blue]: Colour) -> Color32 {
    Color32::from_rgb(red, green, blue)
}

pub fn apply(context: &Context) {
    context.set_theme(Theme::Dark);
    // The window's own scale decides, and Ctrl with + or - would fight it.
    context.options_mut(|options| options.zoom_with_keyboard = false);
    context.style_mut(|style| {
        let sizes = [
            (TextStyle::Small, 12.0),
            (TextStyle::Body, 13.5),
            (TextStyle::Button, 13.5),
            (TextStyle::Heading, 19.0),
        ];
        style.text_styles.extend(sizes.map(|(kind, size)| (kind, FontId::proportional(size))));
        (style.spacing.item_spacing, style.spacing.button_padding) =
            (vec2(5.0, 5.0), vec2(7.0, 3.0));
        style.spacing.slider_width = 118.0;
        style.interaction.selectable_labels = false;
        style.animation_time = 0.0;

        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill) = (Color32::TRANSPARENT, PANEL);
        (visuals.window_shadow, visuals.popup_shadow) = (Shadow::NONE, Shadow::NONE);
        visuals.window_stroke = Stroke::new(1.0_f32, colour(palette::WALL));
        (visuals.extreme_bg_color, visuals.slider_trailing_fill) = (VOID, true);
        visuals.selection.bg_fill = Color32::from_rgb(44, 94, 168);
        visuals.selection.stroke.color = Color32::WHITE;
        let widgets = &mut visuals.widgets;
        (widgets.noninteractive.fg_stroke.color, widgets.noninteractive.bg_stroke.color) =
            (TEXT, RAISED);
        let lit = Color32::from_rgb(56, 66, 88);
        for (look, fill) in [
            (&mut widgets.inactive, RAISED),
            (&mut widgets.hovered, lit),
            (&mut widgets.active, lit),
            (&mut widgets.open, lit),
        ] {
            (look.bg_fill, look.weak_bg_fill, look.fg_stroke.color) = (fill, fill, TEXT);
            (look.corner_radius, look.expansion) = (CornerRadius::same(4), 0.0);
        }
    });
}
