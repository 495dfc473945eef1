//! A place that units of one size are sent to, with the field that leads there.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};

use glam::Vec2;

use super::field::{FieldOptions, FlowField};
use crate::map::{Cell, Map, Rect};
use crate::simd::SimdLevel;

/// The share of the ground that bodies cover once they have gathered round a goal.
const GATHERED_PACKING: f64 = 0.62;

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
    /// The area of those bodies, in cells, and the area that `gathering_cost` was measured for.
    body_area: f64,
    measured_area: f64,
}

impl Destination {
    /// `goal` is measured in cells, and `radius` in world units.
    pub fn new(map: &Map, goal: Rect, on_arrival: OnArrival, radius: f32, simd: SimdLevel) -> Self {
        let options = FieldOptions { radius, simd, ..FieldOptions::default() };

        Self {
            goal,
            on_arrival,
            radius: radius / map.cell_size(),
            field: start_field(map, goal, &options),
            options,
            is_rerouted: false,
            is_ready: false,
            gathering_cost: -1.0,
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
            self.gathering_cost = self.cost_enclosing(map, self.body_area / GATHERED_PACKING);
        }
    }

    /// The lowest cost that encloses `area` cells, found by growing outwards from the goal.
    fn cost_enclosing(&self, map: &Map, area: f64) -> f32 {
        let wanted = area.ceil() as usize;
        let in_goal = map.cells_under(self.goal).cells().filter(|&c| self.field.cost(c).is_some());
        let mut seen: HashSet<Cell> = in_goal.take(wanted).collect();
        // The bits of positive floats sort as the floats do.
        let mut frontier: BinaryHeap<_> = seen.iter().map(|&cell| Reverse((0, cell))).collect();
        let mut highest = 0;
        for _ in 0..wanted {
            let Some(Reverse((cost, cell))) = frontier.pop() else { break };
            highest = cost;
            for next in [(1, 0), (-1, 0), (0, 1), (0, -1)].map(|(x, y)| cell.offset(x, y)) {
                if let Some(cost) = self.field.cost(next).filter(|_| seen.insert(next)) {
                    frontier.push(Reverse((cost.to_bits(), next)));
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
