//! The side panel, with the controls of each mode.

use egui_macroquad::egui::{
    Button, ComboBox, Context, Frame, Margin, RichText, ScrollArea, SidePanel, Slider, Ui,
};
use throng::{Directions, Heuristic, Metric, Scene};

use super::widgets::{Actions, act, button, choices, dim, grouped, section, slider};
use super::{graph, legend};
use crate::viewer::action::{Action, Mode, Overlay, Tool};
use crate::viewer::engine::Colouring;
use crate::viewer::model::{Model, WIDEST_BRUSH};

const WIDTH: f32 = 272.0;
const MODES: [&str; 4] = ["Play", "A*", "Wavefront", "Compare"];
const HEURISTICS: [Heuristic; 5] = {
    use Heuristic::*;
    [Octile, Manhattan, Euclidean, Chebyshev, Zero]
};
const NEIGHBOURS: [(&str, Metric); 4] = [
    ("4, no diagonal", Metric::FourWay),
    ("8, diagonal 1.41", Metric::Octile),
    ("8, diagonal 1.4", Metric::TenFourteen),
    ("8, diagonal 1", Metric::Chebyshev),
];
const RULES: [(&str, Directions); 2] =
    [("Lowest neighbour", Directions::LowestNeighbour), ("Gradient", Directions::Kernel)];

pub fn show(context: &Context, model: &Model, actions: &mut Actions) {
    let frame = Frame::new().inner_margin(Margin::symmetric(10, 7));
    SidePanel::left("panel").exact_width(WIDTH).resizable(false).frame(frame).show(context, |ui| {
        ui.horizontal(|ui| {
            for (mode, name) in Mode::ALL.into_iter().zip(MODES) {
                let tab =
                    Button::new(name).selected(mode == model.mode).min_size([44.0, 24.0].into());
                act(ui.add(tab), Action::Enter(mode), actions);
            }
        });
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| match model.mode {
            Mode::Play => play(ui, model, actions),
            Mode::AStar | Mode::Wavefront => lesson(ui, model, actions),
            Mode::Compare => compare(ui, model, actions),
        });
    });
}

fn play(ui: &mut Ui, model: &Model, actions: &mut Actions) {
    scene(ui, model, actions);
    crowd_sliders(ui, model, actions);
    tools(ui, model, actions);

    section(ui, "Overlay");
    let overlays = Overlay::ALL
        .map(|overlay| (format!("{overlay:?}"), overlay == model.overlay, Action::Show(overlay)));
    let marks = [
        ("Arrows".to_owned(), model.shows_arrows, Action::ToggleArrows),
        ("Sectors".to_owned(), model.shows_sectors, Action::ToggleSectors),
    ];
    choices(ui, 3, overlays, actions);
    choices(ui, 2, marks, actions);
    legend::of_overlay(ui, model);

    section(ui, "Colour units by");
    let names = ["Crowd", "Pace", "Crowding"].into_iter().zip(Colouring::ALL);
    choices(
        ui,
        3,
        names.map(|(name, by)| (name, by == model.colouring, Action::Colour(by))),
        actions,
    );
    legend::of_units(ui, model, actions);

    section(ui, "Tick time");
    model.frame().into_iter().for_each(|frame| graph::show(ui, &frame.snapshots[0].timings, 0.0));
}

fn scene(ui: &mut Ui, model: &Model, actions: &mut Actions) {
    let is_edited = model.document.has_unsaved_edits();
    section(ui, if is_edited { "Scene, not saved" } else { "Scene" });
    ui.horizontal(|ui| {
        let name = model.document.name.file_name().unwrap_or_default().to_string_lossy();
        let list = ComboBox::from_id_salt("scene").width(138.0).height(400.0).truncate();
        ui.allocate_ui([138.0, 20.0].into(), |ui| {
            list.selected_text(name).show_ui(ui, |ui| {
                for name in Scene::built_in_names().chain(Scene::validation_names()) {
                    act(ui.selectable_label(false, name), Action::Open(name.into()), actions);
                }
            })
        });
        button(ui, "Open", Action::AskToOpen, actions);
        button(ui, "Save", Action::AskToSave, actions);
    });
}

/// Letting go of one starts the scene again.
fn crowd_sliders(ui: &mut Ui, model: &Model, actions: &mut Actions) {
    let (scene, mut scale) = (&model.document.scene, model.document.scale);
    let typical = scene.crowds().nth(model.crowd).map(|(unit, _)| unit).unwrap_or_default();
    let rows = [
        ("Count", 0.05..=20.0, format!("{:.2}×", scale[0])),
        ("Speed", 0.25..=4.0, format!("{:.2} m/s", scale[1] * f64::from(typical.speed))),
        ("Size", 0.25..=4.0, format!("{:.2} m", scale[2] * f64::from(typical.radius) * 2.0)),
    ];
    for (number, (label, range, shown)) in rows.into_iter().enumerate() {
        let (factor, is_done) = slider(ui, label, scale[number], range, shown);
        if let Some(factor) = factor {
            scale[number] = factor;
            actions.push(Action::Scale(scale));
        }
        actions.extend(is_done.then_some(Action::Reset));
    }
}

fn tools(ui: &mut Ui, model: &Model, actions: &mut Actions) {
    section(ui, "Tool");
    let option = |&tool: &Tool| {
        let is_goal = tool == Tool::Target && model.mode.is_lesson();
        let name = if is_goal { "Goal".to_owned() } else { format!("{tool:?}") };
        (name, tool == model.tool, Action::Use(tool))
    };
    let all = model.mode.tools();
    choices(ui, if all.len() > 5 { 3 } else { all.len() }, all.iter().map(option), actions);
    let paints = matches!(model.tool, Tool::Wall | Tool::Terrain | Tool::Erase);
    if model.mode == Mode::Play && (paints || matches!(model.tool, Tool::Add | Tool::Remove)) {
        let (range, shown) = (1.0..=WIDEST_BRUSH.into(), format!("{} cells", model.brush));
        let (width, _) = slider(ui, "Brush", model.brush.into(), range, shown);
        actions.extend(width.map(|width| Action::Brush(width.round() as i32)));
    }
    if model.tool == Tool::Terrain {
        let shown = model.terrain_cost.to_string();
        let (cost, _) = slider(ui, "Cost", model.terrain_cost.into(), 2.0..=255.0, shown);
        actions.extend(cost.map(|cost| Action::TerrainCost(cost.round() as u8)));
    }
    if paints {
        ui.horizontal(|ui| {
            let painting = model.painting();
            act(ui.add_enabled(painting.can_undo(), Button::new("Undo")), Action::Undo, actions);
            act(ui.add_enabled(painting.can_redo(), Button::new("Redo")), Action::Redo, actions);
        });
    }
}

fn lesson(ui: &mut Ui, model: &Model, actions: &mut Actions) {
    let (lessons, mode) = (&model.lessons, model.mode);
    let (mut step, last) = (lessons.step(mode), lessons.last_step(mode));
    section(ui, &format!("Step {step} of {last}"));
    ui.scope(|ui| {
        ui.spacing_mut().slider_width = ui.available_width();
        let is_moved = ui.add(Slider::new(&mut step, 0..=last).show_value(false)).changed();
        actions.extend(is_moved.then_some(Action::Seek(step)));
    });
    let text = match mode {
        Mode::AStar => lessons.search.explanation.clone(),
        _ => lessons.wave.explanation(),
    };
    // A fixed height keeps the controls below from jumping.
    ui.scope(|ui| {
        ui.set_min_height(100.0);
        ui.label(text);
    });
    tools(ui, model, actions);

    let measure =
        |name: &'static str, metric, chosen| (name, metric == chosen, Action::Measure(metric));
    if mode == Mode::AStar {
        let search = &lessons.search;
        section(ui, "Neighbours");
        choices(
            ui,
            2,
            NEIGHBOURS.map(|(name, metric)| measure(name, metric, search.metric)),
            actions,
        );
        section(ui, "Heuristic");
        let option = |kind| (format!("{kind:?}"), kind == search.heuristic, Action::Estimate(kind));
        choices(ui, 3, HEURISTICS.map(option), actions);
    } else {
        let wave = &lessons.wave;
        section(ui, "Metric");
        choices(
            ui,
            2,
            Metric::ALL.map(|metric| measure(metric.name(), metric, wave.metric)),
            actions,
        );
        section(ui, "Arrows follow");
        let rules = RULES.map(|(name, rule)| (name, rule == wave.directions, Action::Direct(rule)));
        choices(ui, 2, rules, actions);
    }
    section(ui, "Legend");
    legend::of_lesson(ui, model);
}

fn compare(ui: &mut Ui, model: &Model, actions: &mut Actions) {
    scene(ui, model, actions);
    let count = model.rival_count;
    let (chosen, is_done) = slider(ui, "Units", count as f64, 1.0..=100_000.0, grouped(count));
    actions.extend(chosen.map(|count| Action::Rivals(count.round() as usize)));
    actions.extend(is_done.then_some(Action::Reset));
    ui.label(dim("The same crowd twice. Click either side to send both somewhere else."));
    tools(ui, model, actions);

    let sides = model.frame().map_or(&[][..], |frame| &frame.snapshots);
    let slowest = sides.iter().map(|side| graph::top(&side.timings)).fold(0.0, f32::max);
    for (side, title) in sides.iter().zip(super::marks::RIVALS) {
        section(ui, title);
        let rate = side.timings.unit_ticks_per_second() / 1e6;
        let planning = side.timings.planning.as_secs_f64() * 1e3;
        ui.label(RichText::new(format!("{planning:.1} ms of planning")).size(17.0));
        ui.label(format!("{rate:.2} million unit-ticks a second"));
        graph::show(ui, &side.timings, slowest);
    }
}
