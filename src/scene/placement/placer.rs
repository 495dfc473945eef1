//! Finds places for one crowd's units, clear of walls and of each other.

use glam::Vec2;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;

use super::bodies::{Bodies, ELBOW_ROOM};
use super::ground::Ground;
use crate::map::Map;

/// Random placing jams when equal bodies cover about half of the ground, and slows down well before.
const MOST_COVER_AT_RANDOM: f64 = 0.45;
/// After this many misses in a row, the ground counts as too full to place at random.
const MOST_MISSES: u32 = 1000;
/// The distance between rows of a hexagonal lattice, as a share of its spacing.
const HEXAGONAL: f32 = 0.866_026;
/// Trying each cell in turn is for tight spots. This bound keeps a refusal on open ground quick.
const MOST_CELLS_TO_TRY: usize = 1 << 20;

pub(super) struct Placer<'a> {
    pub map: &'a Map,
    pub ground: &'a Ground,
    pub bodies: &'a mut Bodies,
    pub rng: &'a mut Xoshiro256PlusPlus,
}

impl Placer<'_> {
    /// Adds a body for each of the `radii`, which are in world units and fall, or says how many
    /// there is room for.
    pub fn place(&mut self, radii: &[f32]) -> Result<(), usize> {
        let (first, mut most) = (self.bodies.len(), 0);
        for way in [Self::at_random, Self::on_a_lattice, Self::cell_by_cell] {
            most = most.max(way(self, radii));
            if most == radii.len() {
                return Ok(());
            }
            self.bodies.take_back(first);
        }
        Err(most)
    }

    fn at_random(&mut self, radii: &[f32]) -> usize {
        let squares = radii.iter().map(|&radius| f64::from(radius / self.map.cell_size()).powi(2));
        let cover = std::f64::consts::PI * squares.sum::<f64>() / self.ground.area();
        // Small bodies fill the holes between large ones, which no lattice does.
        let is_mixed = radii.first() != radii.last();
        if cover > if is_mixed { 1.0 } else { MOST_COVER_AT_RANDOM } {
            return 0;
        }
        let is_placed = |radius: &&f32| {
            (0..MOST_MISSES).any(|_| {
                let point = self.ground.random_point(self.rng);
                self.try_add(point, **radius)
            })
        };
        radii.iter().take_while(is_placed).count()
    }

    /// On the widest lattice that has enough free points for the largest body.
    fn on_a_lattice(&mut self, radii: &[f32]) -> usize {
        let (Some(corner), Some(&largest)) = (self.ground.corner(), radii.first()) else {
            return 0;
        };
        let (count, radius) = (radii.len(), largest / self.map.cell_size());
        let tightest = 2.0 * radius * ELBOW_ROOM * ELBOW_ROOM;
        let mut spacing = (self.ground.area() / count as f64 / f64::from(HEXAGONAL)).sqrt() as f32;
        let mut most = 0;
        loop {
            spacing = spacing.max(tightest);
            // Rows that start at the ground's edge suit open ground; those inset suit a room.
            for (inset, rows, stagger) in
                [(0.0, HEXAGONAL, 0.5), (radius, HEXAGONAL, 0.5), (radius, 1.0, 0.0)]
            {
                let points =
                    self.ground.lattice(corner + inset, Vec2::new(1.0, rows) * spacing, stagger);
                let mut points: Vec<Vec2> =
                    points.filter(|&point| self.is_free(point, largest)).collect();
                if points.len() >= count {
                    points.shuffle(self.rng);
                    for (point, radius) in points.into_iter().zip(radii) {
                        self.bodies.add(point, radius / self.map.cell_size());
                    }
                    return count;
                }
                most = most.max(points.len());
            }
            if spacing == tightest {
                return most;
            }
            spacing *= 0.93;
        }
    }

    fn cell_by_cell(&mut self, radii: &[f32]) -> usize {
        let mut centres = self.ground.centres().take(MOST_CELLS_TO_TRY);
        radii.iter().take_while(|&&radius| centres.any(|point| self.try_add(point, radius))).count()
    }

    fn is_free(&self, point: Vec2, radius: f32) -> bool {
        self.bodies.have_room(point, radius / self.map.cell_size())
            && self.ground.holds(self.map, point, radius)
    }

    fn try_add(&mut self, point: Vec2, radius: f32) -> bool {
        let is_free = self.is_free(point, radius);
        if is_free {
            self.bodies.add(point, radius / self.map.cell_size());
        }
        is_free
    }
}
