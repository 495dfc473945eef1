//! Questions about the units. None of them changes a result.

use glam::Vec2;

use super::Simulation;
use super::types::{Unit, UnitId};
use crate::crowd::fixed::{self, QUANTA_PER_CELL};
use crate::map::{Cell, Rect};

/// A ray looks for bodies in stretches of this many times their sight.
const STRETCH: f32 = 4.0;

/// What a ray met first.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// Where it met it.
    pub point: Vec2,
    /// `None` for a wall.
    pub unit: Option<Unit>,
}

/// The engine's own arrays, which all list the units in the same order: by place, so it changes
/// from tick to tick. Lengths are in steps of [`scale`](Self::scale).
///
/// A unit that was just removed leaves a hole, with a radius of 0 and a position far off the map.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Columns<'a> {
    /// The world units in one step of these arrays: a 65,536th of a cell.
    pub scale: f32,
    /// The centres' x.
    pub x: &'a [i32],
    /// The centres' y.
    pub y: &'a [i32],
    /// The last tick's moves in x.
    pub velocity_x: &'a [f32],
    /// The last tick's moves in y.
    pub velocity_y: &'a [f32],
    /// The radii.
    pub radius: &'a [f32],
    /// Each unit's [`UnitId::index`], or a negative number for a hole.
    pub index: &'a [i32],
    /// Unlike the others, this goes by that index.
    pub user_data: &'a [u64],
}

impl Simulation {
    /// All positions and velocities as slices, with no copy.
    ///
    /// ```
    /// # let simulation = throng::Scene::built_in("door").unwrap().simulation().unwrap();
    /// let columns = simulation.columns();
    /// let farthest_right = *columns.x.iter().max().unwrap() as f32 * columns.scale;
    /// assert!(simulation.units().all(|unit| unit.position.x <= farthest_right));
    /// ```
    pub fn columns(&self) -> Columns<'_> {
        let ([x, y, index], [velocity_x, velocity_y, radius]) = self.crowd.columns();
        let (scale, user_data) = (self.quantum(), self.roster.all_user_data());
        Columns { scale, x, y, velocity_x, velocity_y, radius, index, user_data }
    }

    /// The units whose bodies overlap a circle.
    ///
    /// ```
    /// # use throng::*;
    /// # let mut simulation = Simulation::new(Map::new(20, 20)?, Settings::default())?;
    /// let near = simulation.spawn(Vec2::new(5.0, 5.0), &UnitDef::default())?;
    /// simulation.spawn(Vec2::new(15.0, 5.0), &UnitDef::default())?;
    /// let in_range = simulation.units_in_circle(Vec2::new(6.0, 6.0), 3.0);
    /// assert!(in_range.map(|unit| unit.id).eq([near]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn units_in_circle(&self, centre: Vec2, radius: f32) -> impl Iterator<Item = Unit> {
        let found = self.bodies_near(Rect { min: centre - radius, max: centre + radius });
        found
            .filter(move |&(_, at, own)| {
                at.distance_squared(centre) <= (radius + own) * (radius + own)
            })
            .map(|(index, ..)| self.unit_at(index))
    }

    /// The units whose bodies overlap a rectangle.
    pub fn units_in_rect(&self, area: Rect) -> impl Iterator<Item = Unit> {
        let found = self.bodies_near(area);
        found
            .filter(move |&(_, at, radius)| area.clamp(at).distance(at) <= radius)
            .map(|(index, ..)| self.unit_at(index))
    }

    /// The `count` units whose centres are nearest to a point, the nearest first.
    pub fn nearest_units(&self, point: Vec2, count: usize) -> Vec<Unit> {
        let count = if point.is_finite() { count.min(self.len()) } else { 0 };
        let (mut radius, mut found) = (self.crowd.sight() * self.quantum(), Vec::new());
        while found.len() < count {
            let near = self.bodies_near(Rect { min: point - radius, max: point + radius });
            let distances =
                near.map(|(index, at, _)| (at.distance(point), self.crowd.slot(index), index));
            found.clear();
            found.extend(distances.filter(|&(distance, ..)| distance <= radius));
            radius *= 2.0;
        }
        found.sort_unstable_by_key(|&(distance, slot, _)| (distance.to_bits(), slot));
        found[..count].iter().map(|&(.., index)| self.unit_at(index)).collect()
    }

    /// The first wall or body on a line. A body that the line starts in does not count, so a unit
    /// can shoot from its centre. [`Map::cast_ray`](crate::Map::cast_ray) sees walls alone.
    pub fn cast_ray(&self, from: Vec2, to: Vec2) -> Option<Hit> {
        let wall = self.map.cast_ray(from, to);
        let (way, length) = (wall.unwrap_or(to) - from).normalize_and_length();
        let (stretch, mut nearest) =
            (STRETCH * self.crowd.sight() * self.quantum(), (length, None));
        for start in (0..).map(|n| n as f32 * stretch).take_while(|&start| start < length) {
            if nearest.0 < start {
                break;
            }
            let [a, b] = [start, start + stretch].map(|distance| from + way * distance);
            for (index, centre, radius) in self.bodies_near(Rect::new(a.x, a.y, b.x, b.y)) {
                let (along, aside) = (way.dot(centre - from), way.perp_dot(centre - from));
                // The root is not a number for a body that the line misses.
                let entry = along - (radius * radius - aside * aside).sqrt();
                if entry > 0.0 && entry < nearest.0 {
                    nearest = (entry, Some(index));
                }
            }
        }
        let body = nearest
            .1
            .map(|index| Hit { point: from + way * nearest.0, unit: Some(self.unit_at(index)) });
        body.or(wall.map(|point| Hit { point, unit: None }))
    }

    /// The length of the way that a unit still has to walk, or 0 if it is not walking. `None` if it
    /// is gone, or its way is not worked out yet. This follows the way, so it takes longer for a long one.
    pub fn remaining_distance(&self, id: UnitId) -> Option<f32> {
        let index = self.index_of(id).ok()?;
        let Some(destination) =
            self.crowd.destination(index).filter(|_| self.crowd.is_walking(index))
        else {
            return Some(0.0);
        };
        let (destination, start) =
            (self.destinations.get(destination), fixed::to_cells(self.crowd.body(index).position));
        let length = match self.routing.get(id.slot) {
            Some(itinerary) => itinerary.length_left(start)?,
            None => {
                let field = destination.ready_field()?;
                let Some(_) = field.cost(Cell::containing(start)) else {
                    // A wide body beside a wall is not on its field.
                    return Some(self.crowd.cost(index)? * self.map.cell_size());
                };
                let (end, walked) = field
                    .track(start)
                    .fold((start, 0.0), |(last, sum), point| (point, sum + last.distance(point)));
                // A segmented field ends before the goal does.
                let beyond = field.cost(Cell::containing(end)).unwrap_or(0.0);
                let aim = destination.aim_from(destination.nearest_area(end).rect, end);
                walked + if destination.flees() { 0.0 } else { beyond.max(end.distance(aim)) }
            }
        };
        Some(length * self.map.cell_size())
    }

    /// The index, centre and radius of every body that overlaps `area`, and of some others.
    fn bodies_near(&self, area: Rect) -> impl Iterator<Item = (usize, Vec2, f32)> {
        let (cell, quantum) = (self.map.cell_size(), self.quantum());
        // Floats are coarser than quanta, by up to this many.
        const ROUNDING: f32 = 256.0;
        let (min, max) = (area.min / quantum - ROUNDING, area.max / quantum + ROUNDING);
        let is_valid = area.min.cmple(area.max).all();
        self.crowd.members_near(min.as_ivec2(), max.as_ivec2()).take_while(move |_| is_valid).map(
            move |index| {
                let (position, radius) = self.crowd.disc(index);
                (index, fixed::to_cells(position) * cell, radius * quantum)
            },
        )
    }

    /// In world units.
    pub(super) fn quantum(&self) -> f32 {
        self.map.cell_size() / QUANTA_PER_CELL
    }
}
