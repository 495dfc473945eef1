//! A place that units of one size are sent to, with the field that leads there.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};

use glam::Vec2;

use super::field::{FieldOptions, FlowField};
use crate::map::{Cell, Map, Rect};
use crate::simd::SimdLevel;

/// The share of the ground that bodies cover once they have gathered round a goal.
const GATHERED_PACKING: f64 = 0.62;

/// A unit that stops must come this near to its goal, as a share of its radius.
const STOPS_WITHIN: f32 = 0.25;
/// A unit that leaves must come this near: enough to reach a goal in the very corner of a room.
const LEAVES_WITHIN: f32 = 1.5;

/// What a unit does when it reaches its goal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum OnArrival {
    /// It comes to rest there. Those that follow gather round it.
    #[default]
    Stop,
    /// It is removed from the simulation.
    Leave,
}

#[derive(Clone, Debug)]
pub(crate) struct Destination {
    /// Measured in cells.
    pub goal: Rect,
    pub on_arrival: OnArrival,
    /// How near a unit must come, as a share of its radius.
    pub tolerance: f32,
    /// The radius that the field is for, in cells.
    pub radius: f32,
    pub field: FlowField,
    /// Whether units may follow the field yet.
    pub is_ready: bool,
    /// The field was replaced in this tick, so earlier costs no longer compare with its.
    pub is_rerouted: bool,
    options: FieldOptions,
    /// The cost below which there is just room for everyone who stops here.
    pub gathering_cost: f32,
    /// The distance within which there is. Over traffic, costs alone would let a gathering sprawl.
    gathering_reach: f32,
    /// The area of those bodies, in cells, and the area that `gathering_cost` was measured for.
    body_area: f64,
    measured_area: f64,
}

impl Destination {
    /// `goal` is measured in cells, and `radius` in world units. A goal that only stands in for
    /// another is already as far from it as is allowed.
    pub fn new(
        map: &Map,
        goal: Rect,
        on_arrival: OnArrival,
        stands_in: bool,
        radius: f32,
        simd: SimdLevel,
    ) -> Self {
        let is_exact = stands_in || on_arrival == OnArrival::Stop;
        let options = FieldOptions { radius, simd, ..FieldOptions::default() };

        Self {
            goal,
            on_arrival,
            tolerance: if is_exact { STOPS_WITHIN } else { LEAVES_WITHIN },
            radius: radius / map.cell_size(),
            field: start_field(map, goal, &options),
            options,
            is_rerouted: false,
            is_ready: false,
            gathering_cost: -1.0,
            gathering_reach: 0.0,
            body_area: 0.0,
            measured_area: 0.0,
        }
    }

    /// Starts another field to the same goal.
    pub fn start_field(&self, map: &Map) -> FlowField {
        start_field(map, self.goal, &self.options)
    }

    /// Switches to a complete field.
    pub fn reroute(&mut self, map: &Map, field: FlowField) {
        (self.field, self.is_rerouted, self.measured_area) = (field, true, 0.0);
        self.update_gathering(map);
    }

    /// Counts a body of this radius, in cells, in or out.
    pub fn count_body(&mut self, radius: f32, is_joining: bool) {
        let area = std::f64::consts::PI * f64::from(radius) * f64::from(radius);
        self.body_area += if is_joining { area } else { -area };
    }

    /// Keeps the gathering cost in step with the number of bodies. The field must be complete.
    pub fn update_gathering(&mut self, map: &Map) {
        let has_drifted = (self.body_area - self.measured_area).abs() > 0.02 * self.measured_area;
        if self.on_arrival == OnArrival::Stop && has_drifted {
            self.measured_area = self.body_area;
            let (area, centre) = (self.body_area / GATHERED_PACKING, self.goal.centre());
            self.gathering_cost = self.level_enclosing(map, area, |_, cost| cost);
            self.gathering_reach =
                self.level_enclosing(map, area, |cell, _| cell.centre().distance(centre));
        }
    }

    pub fn is_within_gathering_reach(&self, position: Vec2) -> bool {
        position.distance(self.goal.centre()) <= self.gathering_reach + 1.0
    }

    /// The lowest `level`, of a cell and its cost, that encloses `area` cells round the goal.
    fn level_enclosing(&self, map: &Map, area: f64, level: impl Fn(Cell, f32) -> f32) -> f32 {
        let wanted = area.ceil() as usize;
        let in_goal = map.cells_under(self.goal).cells().filter(|&c| self.field.cost(c).is_some());
        let mut seen: HashSet<Cell> = in_goal.take(wanted).collect();
        // The bits of positive floats sort as the floats do.
        let mut frontier: BinaryHeap<_> =
            seen.iter().map(|&cell| Reverse((level(cell, 0.0).to_bits(), cell))).collect();
        let mut highest = 0;
        for _ in 0..wanted {
            let Some(Reverse((bits, cell))) = frontier.pop() else { break };
            highest = highest.max(bits);
            for next in [(1, 0), (-1, 0), (0, 1), (0, -1)].map(|(x, y)| cell.offset(x, y)) {
                if let Some(cost) = self.field.cost(next).filter(|_| seen.insert(next)) {
                    frontier.push(Reverse((level(next, cost).to_bits(), next)));
                }
            }
        }
        f32::from_bits(highest)
    }

    /// The point that a unit at `position` makes for once it is near.
    pub fn aim_from(&self, position: Vec2) -> Vec2 {
        match self.on_arrival {
            // Those who stopped at an area's edge would shut out the rest.
            OnArrival::Stop => self.goal.centre(),
            OnArrival::Leave => self.goal.clamp(position),
        }
    }
}

fn start_field(map: &Map, goal: Rect, options: &FieldOptions) -> FlowField {
    FlowField::start(map, &[map.cells_under(goal).into()], options)
        .expect("the radius was checked, and the cells are on the map")
}
