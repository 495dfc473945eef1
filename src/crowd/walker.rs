//! The bearing of a unit for which reading its field is not enough.

use glam::Vec2;

use super::units::notice;

use crate::map::{Cell, Map, sight};
use crate::nav::field::FlowField;
use crate::nav::{Area, Destination, Itinerary, OnArrival, Traveller, way_back};

/// Within this cost of its goal a unit walks straight at it, since a field only knows cells.
pub(super) const FINAL_APPROACH: f32 = 2.0;

/// One unit's answer.
pub(super) struct Bearing {
    pub heading: Vec2,
    pub cost: f32,
    pub notices: i32,
}

/// One unit, measured in cells.
pub(super) struct Walker<'a> {
    pub map: &'a Map,
    pub destination: &'a Destination,
    pub position: Vec2,
    pub radius: f32,
    pub step: f32,
    /// Its last move.
    pub velocity: Vec2,
}

impl Walker<'_> {
    /// For a unit that is near its goal, or off its field. `None` if the usual bearing holds.
    pub fn on_field(&self, field: &FlowField, cell_cost: f32, usual: Bearing) -> Option<Bearing> {
        let (is_off, flees) = (cell_cost == f32::INFINITY, self.destination.flees());
        let way_back = (is_off && self.radius > 0.5).then(|| self.back_to_field(field)).flatten();
        if flees && way_back.is_none() && usual.heading == Vec2::ZERO {
            // It is out of the threat's range, or can get no farther from it.
            Some(Bearing {
                notices: if self.destination.is_outdated {
                    notice::AWAITING_ROUTE
                } else {
                    notice::AT_GOAL
                },
                ..usual
            })
        } else if is_off {
            way_back
        } else if cell_cost <= FINAL_APPROACH && !flees {
            self.final_approach()
        } else {
            None
        }
    }

    /// `None` while the unit has no route.
    pub fn on_route(&self, itinerary: &Itinerary) -> Option<Bearing> {
        let Self { map, destination, position, radius, step, .. } = *self;
        let guidance =
            itinerary.guide(Traveller { open: map.walkable(), position, radius, step })?;
        let flag = |is_set: bool, notice: i32| i32::from(is_set) * notice;
        let mut bearing = Bearing {
            heading: self.heading_to(guidance.aim),
            cost: guidance.length_left,
            notices: flag(guidance.has_passed_corner, notice::PASSED_CORNER)
                | flag(guidance.is_lost, notice::LOST),
        };
        if itinerary.next_waypoint().is_none() {
            let in_goal_cell =
                destination.nearest_area(position).cells.contains(Cell::containing(position));
            let (cost, gathering) =
                (if in_goal_cell { 0.0 } else { bearing.cost }, destination.gathering_cost);
            if cost <= FINAL_APPROACH {
                bearing = self.final_approach().unwrap_or(bearing);
            }
            bearing.notices |= flag(cost <= gathering, notice::GATHERING)
                | flag(
                    gathering >= 0.0 && cost <= 2.0 * gathering + FINAL_APPROACH,
                    notice::NEAR_GATHERING,
                );
        }
        Some(bearing)
    }

    fn heading_to(&self, point: Vec2) -> Vec2 {
        ((point - self.position) / self.step).clamp_length_max(1.0)
    }

    fn sees(&self, point: Vec2, radius: f32) -> bool {
        sight::is_clear(self.map.walkable(), self.position, point, radius)
    }

    fn final_approach(&self) -> Option<Bearing> {
        let Destination { tolerance, standoff, .. } = *self.destination;
        let Area { rect: goal, cells } = self.destination.nearest_area(self.position);
        let in_goal_cell = cells.contains(Cell::containing(self.position));
        let aim = self.destination.aim_from(goal, self.position);
        let distance = self.position.distance(aim);

        // A goal on a wall's face touches the wall, so look just short of it.
        let before_aim = aim.move_towards(self.position, 0.01);
        if !in_goal_cell && (goal.min != goal.max || !self.sees(before_aim, 0.0)) {
            return None;
        }

        let mut notices =
            i32::from(in_goal_cell && self.destination.unrest == 0) * notice::IN_GOAL_CELL;
        if distance <= tolerance * self.radius + standoff {
            notices |= notice::AT_GOAL;
        }
        // Costs count from a goal's edge. Inside, they are squeezed below those of the cells round it.
        let cost = if goal.min == goal.max { distance } else { 0.5 * distance / (distance + 1.0) };
        let passes =
            self.destination.on_arrival == OnArrival::Pass && notices & notice::AT_GOAL != 0;
        let heading = self.heading_to(if passes { self.position + self.velocity } else { aim });
        Some(Bearing { heading, cost, notices })
    }

    fn back_to_field(&self, field: &FlowField) -> Option<Bearing> {
        let way = way_back::find(
            self.map.walkable(),
            |cell| field.cost(cell),
            self.position,
            self.radius,
        )?;
        let notices = i32::from(way.is_far) * notice::ASTRAY;
        Some(Bearing { heading: self.heading_to(way.aim), cost: way.cost, notices })
    }
}
