//! Sending units to goals.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::Simulation;
use super::types::{Event, Goal, SimulationError, UnitId, UnitState};
use crate::crowd::fixed::{self, QUANTA_PER_CELL};
use crate::map::{Cell, Footing, Rect, Region, sight};
use crate::nav::{Destination, OnArrival};

/// How one order works out for the bodies of one size class.
struct Approach {
    /// In world units.
    radius: f32,
    footing: Arc<Footing>,
    goal_regions: HashSet<Region>,
    /// For each region with units in it: their destination, and whether it only stands in.
    routes: HashMap<Region, (usize, bool)>,
}

impl Simulation {
    /// Sends units to a goal.
    ///
    /// A unit that cannot reach the goal, because it lies in a wall or on an island, walks to the
    /// nearest place that it can reach. The next step reports [`Event::Unreachable`] for it.
    ///
    /// The goal's field is built over the next ticks, a bounded share in each, and the units wait
    /// for it. A field of 1024² cells takes about two.
    pub fn send(&mut self, units: &[UnitId], goal: Goal) -> Result<(), SimulationError> {
        self.check_on_map(goal.area)?;
        let indices: Vec<usize> =
            units.iter().map(|&id| self.index_of(id)).collect::<Result<_, _>>()?;
        self.send_indices(indices, goal);
        Ok(())
    }

    /// Sends every unit to a goal, as [`send`](Self::send) does.
    pub fn send_all(&mut self, goal: Goal) -> Result<(), SimulationError> {
        self.check_on_map(goal.area)?;
        self.send_indices(self.crowd.members().map(|(index, _)| index).collect(), goal);
        Ok(())
    }

    /// Builds the fields of all orders so far at once, so that no unit has to wait for one.
    pub fn finish_planning(&mut self) {
        self.navigation.finish(&self.map);
    }

    fn send_indices(&mut self, indices: Vec<usize>, goal: Goal) {
        let cell_size = self.map.cell_size();
        let goal = Goal { area: self.map.in_cells(goal.area), ..goal };

        let mut approaches: Vec<Approach> = Vec::new();
        let mut left = Vec::new();
        for index in indices {
            let body = self.crowd.body(index);
            let radius_in_cells = body.radius / QUANTA_PER_CELL;
            let radius = radius_in_cells * cell_size;
            let class = self.map.size_class(radius);
            let known = approaches.iter().position(|known| known.footing.size_class() == class);
            let known = known.unwrap_or_else(|| {
                approaches.push(self.approach(goal.area, radius));
                approaches.len() - 1
            });
            let approach = &mut approaches[known];

            let (regions, cell) = (approach.footing.regions(), fixed::cell_of(body.position));
            let region = regions.at(cell).or_else(|| regions.at(regions.nearest(cell, |_| true)?));
            let (destination, is_cut_off) = self.route(approach, region, goal);

            self.navigation.join(destination, radius_in_cells);
            left.extend(self.stop_walking(index).map(|old| (old, radius_in_cells)));
            self.crowd.send(index, destination);
            let slot = self.crowd.slot(index);
            self.roster.set_state(slot, UnitState::Walking);
            self.roster.set_cut_off(slot, is_cut_off);
            if is_cut_off {
                self.coming_events.push(Event::Unreachable(self.unit_at(index)));
            }
        }
        // Left last, so that a destination that the order keeps using is not dropped on the way.
        left.into_iter().for_each(|(old, radius)| self.navigation.leave(old, radius));
    }

    fn approach(&self, goal: Rect, radius: f32) -> Approach {
        let footing = self.map.footing(radius);
        let in_goal = footing.regions().runs_in(self.map.cells_under(goal));
        let goal_regions = in_goal.map(|(_, run)| run.region).collect();
        Approach { radius, footing, goal_regions, routes: HashMap::new() }
    }

    /// The destination for the units of a region, and whether it only stands in for the goal.
    fn route(
        &mut self,
        approach: &mut Approach,
        region: Option<Region>,
        goal: Goal,
    ) -> (usize, bool) {
        let region = region.unwrap_or(Region::MAX);
        if let Some(&route) = approach.routes.get(&region) {
            return route;
        }
        let (mut target, mut is_cut_off) = (goal, false);
        let stands_in = !approach.goal_regions.contains(&region);
        if stands_in {
            let regions = approach.footing.regions();
            let cells = self.map.cells_under(goal.area);
            let nearest_to = |cell: Cell| regions.nearest(cell, |other| other == region);
            // The nearest to the middle finds the side of an area that faces the region.
            let nearest = nearest_to(Cell::containing(goal.area.centre()))
                .and_then(|first| nearest_to(cells.clamp(first)));
            let spot = nearest.map_or(goal.area.centre(), Cell::centre);
            is_cut_off = nearest.is_none() || !self.can_touch(spot, approach.radius, goal.area);
            let on_arrival = if is_cut_off { OnArrival::Stop } else { goal.on_arrival };
            target = Goal { area: spot.into(), on_arrival };
        }

        let Goal { area, on_arrival } = target;
        let bits = [area.min.x, area.min.y, area.max.x, area.max.y].map(f32::to_bits);
        let key = (bits, on_arrival, stands_in, approach.footing.size_class());
        let destination = self.navigation.find_or_add(key, || {
            Destination::new(
                &self.map,
                area,
                on_arrival,
                stands_in,
                approach.radius,
                self.settings.simd,
            )
        });
        approach.routes.insert(region, (destination, is_cut_off));
        (destination, is_cut_off)
    }

    /// Whether a body at `spot` is as near to a goal as walls let it be: the goal is on a wall's
    /// face, or nearer to one than the body's centre can go.
    fn can_touch(&self, spot: glam::Vec2, radius: f32, goal: Rect) -> bool {
        let nearest = goal.clamp(spot);
        nearest.distance(spot) <= 1.5 * (radius / self.map.cell_size() + 1.0)
            && sight::is_clear(self.map.walkable(), spot, nearest.move_towards(spot, 0.01), 0.0)
    }
}
