//! All that is known of the cell and the unit under the cursor.

use egui_macroquad::egui::{Context, Grid, Id, LayerId, show_tooltip_at_pointer};
use throng::{Cell, FlowField, Map, Sectors, Vec2};

use super::widgets::dim;
use crate::viewer::action::{Mode, Tool};
use crate::viewer::engine::Snapshot;
use crate::viewer::model::Model;

/// The seconds that the cursor must rest, so that the card is not in the way of work.
const DELAY: f32 = 0.35;

type Facts = Vec<(&'static str, String)>;

pub fn show(context: &Context, model: &Model) {
    let is_resting = context.input(|input| input.pointer.time_since_last_movement() > DELAY);
    let is_looking = model.grip.is_none() && !matches!(model.tool, Tool::Add | Tool::Remove);
    let Some(cursor) = model.cursor.filter(|_| is_resting && is_looking) else { return };
    let (map, point) = (model.map(), model.viewport().camera.to_world(cursor));
    let cell = map.cell_at(point);
    let is_on_minimap = model.viewport().minimap().is_some_and(|(area, _)| area.contains(cursor));
    if !map.bounds().contains(cell) || is_on_minimap {
        return;
    }
    let terrain = match map.cost(cell) {
        Map::WALL => "wall".to_owned(),
        cost => format!("cost {cost}"),
    };
    let mut facts = vec![("Cell", cell.to_string()), ("Terrain", terrain)];
    match (model.mode, model.frame()) {
        (Mode::Play, Some(frame)) => of_scene(&mut facts, model, &frame.snapshots[0], cell),
        (Mode::AStar, _) => {
            if let Some(node) = model.lessons.search.search.node(cell) {
                facts.push(("Set", if node.is_closed { "closed" } else { "open" }.to_owned()));
                facts.push(("g + h = f", format!("{:.2} + {:.2} = {:.2}", node.g, node.h, node.f)));
                facts.extend(node.parent.map(|parent| ("Parent", parent.to_string())));
            }
        }
        (Mode::Wavefront, _) => of_field(&mut facts, &model.lessons.wave.field, cell),
        _ => return,
    }
    // Each shape of card has an id of its own, since a grid remembers the widths of its columns.
    let id = Id::new(("hover", facts.len()));
    show_tooltip_at_pointer(context, LayerId::background(), id, |ui| {
        Grid::new(id).spacing([10.0, 0.0]).show(ui, |ui| {
            for (name, value) in facts {
                ui.label(dim(name));
                ui.add(egui_macroquad::egui::Label::new(value).extend());
                ui.end_row();
            }
        });
    });
}

fn of_scene(facts: &mut Facts, model: &Model, snapshot: &Snapshot, cell: Cell) {
    let (map, side) = (&snapshot.map, Sectors::SIDE as i32);
    facts.push(("Sector", Cell::new(cell.x / side, cell.y / side).to_string()));
    if map.is_open(cell) {
        let clearance = snapshot.has_clearance.then(|| map.clearance(cell));
        facts.extend(clearance.map(|metres| ("Clearance", format!("{metres:.2} m"))));
        let density = snapshot.density.as_ref().map(|density| density.at(map.centre_of(cell)));
        facts.extend(density.map(|units| ("Density", format!("{units:.1} to the m²"))));
        snapshot.insight.field.iter().for_each(|field| of_field(facts, field, cell));
    }
    let Some(dossier) = &snapshot.hovered else { return };
    let unit = dossier.unit;
    let crowd =
        model.document.scene.crowd_names().nth(unit.user_data as usize).unwrap_or("no crowd");
    facts.extend([
        ("Unit", format!("{} of {crowd}", unit.id.index())),
        ("State", format!("{:?}", unit.state).to_lowercase()),
        ("Position", format!("{:.2}, {:.2}", unit.position.x, unit.position.y)),
        ("Speed", format!("{:.2} of {:.2} m/s", unit.velocity.length(), unit.speed)),
        ("Radius", format!("{:.2} m", unit.radius)),
    ]);
    facts.extend(dossier.distance_left.map(|metres| ("Way left", format!("{metres:.1} m"))));
}

fn of_field(facts: &mut Facts, field: &FlowField, cell: Cell) {
    let Some(cost) = field.cost(cell) else { return };
    facts.push(("Cost to goal", format!("{cost:.2}")));
    let way = Some(field.direction(cell)).filter(|&way| way != Vec2::ZERO);
    facts.extend(way.map(|way| ("Direction", format!("{:+.2}, {:+.2}", way.x, way.y))));
}
