//! How one unit finds its way: its field, and its way over the sectors.

use std::sync::Arc;

use throng::{
    Cell, CellRect, FieldGoal, FieldOptions, FlowField, Sectors, Simulation, Unit, UnitState,
};

use super::{Interest, World};
use crate::picture::layers::sample_costs;

#[derive(Default)]
pub struct Insight {
    pub field: Option<FlowField>,
    /// The lowest and the highest of the field's costs.
    pub costs: [f32; 2],
    pub built_tiles: Vec<CellRect>,
    pub portals: Arc<[Cell]>,
    /// The unit's cell, the portals ahead of it, and its goal.
    pub way: Vec<Cell>,
}

/// Sectors that are kept from one insight to the next, with their portals at a revision of the map.
#[derive(Default)]
pub struct Atlas {
    sectors: Option<Sectors>,
    portals: Option<(usize, Arc<[Cell]>)>,
}

impl Insight {
    pub(super) fn of(world: &World, interest: Interest, atlas: &mut Atlas) -> Self {
        let (simulation, guide) = (world.simulation(), guide(world, interest.crowd));
        let mut insight = Self {
            field: guide.and_then(|unit| simulation.field_of(unit.id)).cloned(),
            ..Self::default()
        };
        if let Some(field) = &insight.field {
            let widen = |[low, high]: [f32; 2], cost: f32| [low.min(cost), high.max(cost)];
            let [low, high] = sample_costs(field).fold([f32::MAX, 1.0], widen);
            // Only a segmented field that is still far from its goal starts well above zero.
            insight.costs = [if (high / 10.0..high).contains(&low) { low } else { 0.0 }, high];
            insight.built_tiles = field.built_tiles().collect();
        }
        if interest.sectors {
            atlas.chart(simulation, world.map_revision(), guide, &mut insight);
        }
        insight
    }
}

impl Atlas {
    fn chart(
        &mut self,
        simulation: &Simulation,
        revision: usize,
        guide: Option<Unit>,
        insight: &mut Insight,
    ) {
        let map = simulation.map();
        if self.sectors.is_none() {
            // A small map has none of its own, since its fields are whole.
            let options = FieldOptions {
                radius: guide.map_or(0.0, |unit| unit.radius),
                ..Default::default()
            };
            let own = guide.and_then(|unit| simulation.sectors_of(unit.id)).cloned();
            self.sectors = own.or_else(|| Sectors::new(map, &options).ok());
        }
        let Some(sectors) = &mut self.sectors else { return };
        self.portals.take_if(|(known, _)| *known != revision);
        let list = || (revision, sectors.portals(map).unwrap_or_default().into());
        insight.portals = Arc::clone(&self.portals.get_or_insert_with(list).1);

        let Some(unit) = guide else { return };
        let goals: Vec<FieldGoal> = simulation.goal_of(unit.id).map(Into::into).collect();
        let start = map.cell_at(unit.position);
        insight.way.push(start);
        insight.way.extend(sectors.way(map, &goals, start).unwrap_or_default());
        let last = insight.way[insight.way.len() - 1];
        let nearest = goals.iter().map(|FieldGoal { cells: CellRect { min, max }, .. }| {
            Cell::new(last.x.clamp(min.x, max.x), last.y.clamp(min.y, max.y))
        });
        let steps = |cell: &Cell| cell.x.abs_diff(last.x).max(cell.y.abs_diff(last.y));
        insight.way.extend(nearest.min_by_key(steps).filter(|end| steps(end) <= Sectors::SIDE));
    }
}

/// The unit that is followed, or else one that is selected, or else one of `crowd`.
fn guide(world: &World, crowd: usize) -> Option<Unit> {
    let simulation = world.simulation();
    let chosen = world.followed.iter().chain(&world.selection).find_map(|&id| simulation.unit(id));
    chosen.or_else(|| {
        let rank = |unit: &Unit| {
            (unit.user_data != crowd as u64, unit.state != UnitState::Walking, unit.id)
        };
        simulation.units().min_by_key(rank)
    })
}
