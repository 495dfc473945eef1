//! One unit's own route, and how it keeps to it among a crowd. All lengths are in cells.
//!
//! The unit makes for the next corner from wherever the crowd has pushed it, so that units with the
//! same corners still walk abreast. It returns to the route's line only when a wall is in the way.

use std::sync::Arc;

use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::map::{BitGrid, Cell, CellRect, Rect, sight};

/// A unit looks for walls this many radii ahead, and never less than two cells or two steps.
const LOOK_AHEAD: f32 = 12.0;
/// Farther from its line than this many looks, it may have a better way, and asks for one.
const FARTHEST_ASTRAY: f32 = 4.0;
/// A waypoint is passed within this many radii, which leaves room for several abreast.
const WAYPOINT_REACH: f32 = 5.0;
/// The share of its radius that must clear the walls. A body may be pressed a little way into one.
const CLEARANCE: f32 = 0.85;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Itinerary {
    waypoints: Arc<[Vec2]>,
    waypoints_passed: usize,
    /// The corners up to the next waypoint or the goal, each with the length that is left from it.
    /// Empty until the route is found.
    corners: Vec<(Vec2, f32)>,
    /// The corner that it makes for.
    next: usize,
    /// Of the whole leg: the route from one waypoint to the next, or to the goal.
    cost: f32,
    /// The number of its request for a route, while that is open.
    pub ticket: Option<u64>,
}

/// A body on its way.
#[derive(Clone, Copy)]
pub(crate) struct Traveller<'a> {
    pub open: &'a BitGrid,
    pub position: Vec2,
    pub radius: f32,
    /// How far it walks in a tick.
    pub step: f32,
}

/// What an itinerary tells its unit.
#[derive(Clone, Copy)]
pub(crate) struct Guidance {
    pub aim: Vec2,
    pub length_left: f32,
    pub has_passed_corner: bool,
    pub is_lost: bool,
}

impl Itinerary {
    pub fn new(waypoints: Arc<[Vec2]>) -> Self {
        Self {
            waypoints,
            waypoints_passed: 0,
            corners: Vec::new(),
            next: 0,
            cost: 0.0,
            ticket: None,
        }
    }

    pub fn without_route(&self) -> Self {
        Self { waypoints_passed: self.waypoints_passed, ..Self::new(Arc::clone(&self.waypoints)) }
    }

    /// `None` on the last leg, to the goal.
    pub fn next_waypoint(&self) -> Option<Vec2> {
        self.waypoints.get(self.waypoints_passed).copied()
    }

    /// The corners that are still ahead on this leg.
    pub fn ahead(&self) -> impl Iterator<Item = Vec2> {
        self.corners[self.next..].iter().map(|&(corner, _)| corner)
    }

    /// From a position to the goal, once it has a route.
    pub fn length_left(&self, position: Vec2) -> Option<f32> {
        self.corners.get(self.next).map(|&(corner, beyond)| position.distance(corner) + beyond)
    }

    pub fn waypoints_left(&self) -> &[Vec2] {
        &self.waypoints[self.waypoints_passed..]
    }

    /// Takes the route for the present leg. The legs after it count as straight lines.
    pub fn follow(&mut self, route: &[Cell], goal: Vec2, cost: f32) {
        self.cost = cost;
        let later = self.waypoints_left().iter().chain([&goal]);
        let mut length: f32 =
            later.clone().zip(later.skip(1)).map(|(from, &to)| from.distance(to)).sum();
        self.corners.clear();
        // The start is there twice if it is also the end, so that every corner ends a line.
        for corner in route.iter().rev().chain(route.first().filter(|_| route.len() == 1)) {
            length += self.corners.last().map_or(0.0, |(after, _)| after.distance(corner.centre()));
            self.corners.push((corner.centre(), length));
        }
        self.corners.reverse();
        self.next = 1;
    }

    /// Moves on to the next corner, and says whether that ends the leg.
    pub fn pass_corner(&mut self) -> bool {
        self.next += 1;
        let ends_leg = self.next == self.corners.len();
        if ends_leg {
            self.corners.clear();
            (self.next, self.waypoints_passed) = (0, self.waypoints_passed + 1);
        }
        ends_leg
    }

    /// Whether a body on the rest of this leg may touch `area`.
    pub fn passes(&self, area: CellRect, radius: f32) -> bool {
        let middle = area.min.centre().midpoint(area.max.centre());
        let half = area.max.centre() - middle + 0.5 + radius;
        self.corners[self.next.saturating_sub(1)..].array_windows().any(|&[(from, _), (to, _)]| {
            let (along, apart) = ((to - from) / 2.0, middle - from.midpoint(to));
            apart.abs().cmple(half + along.abs()).all()
                && along.perp_dot(apart).abs() <= along.perp().abs().dot(half)
        })
    }

    /// Whether some route through `area` could be cheaper than this leg's.
    pub fn may_gain_from(&self, area: CellRect, radius: f32) -> bool {
        let area =
            Rect { min: area.min.centre() - 1.0 - radius, max: area.max.centre() + 1.0 + radius };
        let ends = self.corners.first().into_iter().chain(self.corners.last());
        ends.map(|&(end, _)| end.distance(area.clamp(end))).sum::<f32>() < self.cost
    }

    /// `None` while it has no route.
    pub fn guide(&self, body: Traveller) -> Option<Guidance> {
        let Traveller { open, position, radius, step } = body;
        let ((corner, beyond), (start, _)) =
            (*self.corners.get(self.next)?, self.corners[self.next - 1]);
        let look = (LOOK_AHEAD * radius).max(2.0 * step).max(2.0);
        let sees = |point: &Vec2| sight::is_clear(open, position, *point, CLEARANCE * radius);
        let (distance, along) = (position.distance(corner), corner - start);
        let share =
            ((position - start).dot(along) / along.length_squared().max(0.5)).clamp(0.0, 1.0);
        let usual = Guidance {
            aim: corner,
            length_left: distance + beyond,
            has_passed_corner: false,
            is_lost: false,
        };

        let on_line = start + along * share;
        if position.distance(on_line) > FARTHEST_ASTRAY * look {
            return Some(Guidance { is_lost: true, ..usual });
        }
        let is_on_corner = distance <= step.max(0.5 * radius);
        if let Some(&(after, beyond)) = self.corners.get(self.next + 1) {
            let onward = [look, 1.0].map(|reach| corner.move_towards(after, reach));
            let may_turn = distance <= look || share == 1.0;
            let aim = onward
                .into_iter()
                .filter(|_| may_turn)
                .find(sees)
                .or(is_on_corner.then_some(onward[1]));
            if let Some(aim) = aim {
                let length_left = position.distance(after) + beyond;
                return Some(Guidance { aim, length_left, has_passed_corner: true, ..usual });
            }
        } else if self.next_waypoint().is_some()
            && (is_on_corner || distance <= WAYPOINT_REACH * radius && sees(&corner))
        {
            return Some(Guidance { has_passed_corner: true, ..usual });
        }

        if sees(&position.move_towards(corner, look)) {
            return Some(usual);
        }
        let ways_back = [look, 1.0].map(|reach| on_line.move_towards(corner, reach));
        Some(match ways_back.into_iter().find(sees) {
            Some(aim) => Guidance { aim, ..usual },
            // Sliding along the wall may still bring it there.
            None => Guidance {
                aim: ways_back[1],
                is_lost: !sight::is_clear(open, position, on_line, 0.5 * radius),
                ..usual
            },
        })
    }
}
