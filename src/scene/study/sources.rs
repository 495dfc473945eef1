//! Lets units in as they fall due and there is room.

use glam::Vec2;

use super::Study;
use crate::scene::placement::{Bodies, Ground};
use crate::scene::stream;
use crate::simulation::UnitDef;

/// A unit that finds no room in this many tries waits for the next tick, and so do those behind it.
const TRIES: usize = 24;
/// This bounds the work of a tick.
const MOST_A_TICK: u32 = 1 << 16;
/// A source that finds no room for this many ticks in a row is full.
const FULL_AFTER: u32 = 200;

impl Study {
    pub(super) fn admit_from_sources(&mut self) {
        for crowd in 0..self.grounds.len() {
            let due = self.due(crowd);
            let Some(ground) = self.grounds[crowd].as_ref().filter(|_| due > 0) else { continue };
            let units = self.find_room(crowd, ground, due.min(MOST_A_TICK));
            let has_entered = !units.is_empty() && self.enter(crowd, units).is_ok();
            let stalled = &mut self.progress.crowds[crowd].stalled;
            *stalled = if has_entered { 0 } else { stalled.saturating_add(1) };
        }
    }

    pub(super) fn are_sources_spent_or_blocked(&self) -> bool {
        self.script.crowds.iter().zip(&self.progress.crowds).all(|(crowd, progress)| {
            progress.entered as usize == crowd.numbers.len() || progress.stalled >= FULL_AFTER
        })
    }

    /// How many of a crowd should have come out by now, and have not.
    fn due(&self, index: usize) -> u32 {
        let crowd = &self.script.crowds[index];
        let Some(inflow) = crowd.inflow.filter(|inflow| inflow.start <= self.seconds()) else {
            return 0;
        };
        let by_rate = |rate: f64| ((self.seconds() - inflow.start) * rate + 1.0 + 1e-9) as u32;
        let so_far = inflow.rate.map_or(u32::MAX, by_rate).min(crowd.numbers.len() as u32);
        so_far - self.progress.crowds[index].entered
    }

    fn find_room(&self, index: usize, ground: &Ground, wanted: u32) -> Vec<(Vec2, UnitDef)> {
        let (crowd, progress) = (&self.script.crowds[index], &self.progress.crowds[index]);
        let (map, seed, ticks) =
            (self.simulation.map(), self.progress.seed, self.simulation.ticks());
        let cell = map.cell_size();
        let mut rng = stream(seed, [!(index as u64), ticks]);
        let mut bodies = self.bodies_on(ground, crowd.kind.largest_radius(), wanted);

        let first = crowd.numbers.start + progress.entered;
        let place = |number: u32| {
            let unit = crowd.kind.unit(seed, number);
            let is_free = |&point: &Vec2| {
                bodies.have_room(point, unit.radius / cell) && ground.holds(map, point, unit.radius)
            };
            // A body may fit only at a cell's centre.
            let mut points = (0..TRIES).map(|attempt| match ground.random_point(&mut rng) {
                point if attempt + 1 < TRIES => point,
                point => ground.centre_near(point),
            });
            let point = points.find(is_free)?;
            bodies.add(point, unit.radius / cell);
            Some((point * cell, unit))
        };
        (first..first + wanted).map_while(place).collect()
    }

    /// Those who may be in the way of `coming` more bodies of this `radius`.
    fn bodies_on(&self, ground: &Ground, radius: f32, coming: u32) -> Bodies {
        let (cell, bounds) = (self.simulation.map().cell_size(), ground.bounds);
        let reach = bounds.centre().distance(bounds.max) * cell + 2.0 * radius;
        let near = self.simulation.units_in_circle(bounds.centre() * cell, reach);
        let near: Vec<_> = near.map(|unit| (unit.position / cell, unit.radius / cell)).collect();
        let largest = near.iter().map(|body| body.1).fold(radius / cell, f32::max);
        let mut bodies = Bodies::new(near.len() + coming as usize, largest);
        near.into_iter().for_each(|(centre, radius)| bodies.add(centre, radius));
        bodies
    }
}
