//! Finds places for a crowd's units, clear of walls and of each other.

use glam::{IVec2, Vec2};
use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;

use crate::map::{Map, Rect, Region, sight};

/// Random placing jams when bodies cover about half of the ground, and slows down well before.
const MOST_COVER_AT_RANDOM: f64 = 0.45;
/// After this many misses in a row, the ground counts as too full to place at random.
const MOST_MISSES: u32 = 1000;
/// Centres keep this much more than the sum of the radii between them, to outlast rounding.
const ELBOW_ROOM: f32 = 1.001;
/// The distance between rows of a hexagonal lattice, as a share of its spacing.
const HEXAGONAL: f32 = 0.866_026;
const NONE: u32 = u32::MAX;

/// The ground that a crowd may start on, as rectangles in cells, each within one row.
pub(super) struct Ground {
    pieces: Vec<Rect>,
    /// The area of the pieces up to and including each.
    running_area: Vec<f64>,
}

impl Ground {
    /// The part of `area`, in cells, where a body of `radius` has footing in a `wanted` region.
    pub fn new(map: &Map, area: Rect, radius: f32, wanted: impl Fn(Region) -> bool) -> Self {
        let footing = map.footing(radius);
        let runs = footing.regions().runs_in(map.cells_under(area));
        let pieces: Vec<Rect> = (runs.filter(|(_, run)| wanted(run.region)))
            .map(|(y, run)| {
                Rect::new(run.first as f32, y as f32, (run.last + 1) as f32, (y + 1) as f32)
            })
            .map(|run| Rect { min: area.clamp(run.min), max: area.clamp(run.max) })
            .collect();
        // A line or a point has no area, but can still hold units.
        let areas = pieces.iter().map(|piece| (piece.max - piece.min).max(Vec2::splat(1e-3)));
        let running_area = areas.scan(0.0, |sum, size| {
            *sum += f64::from(size.x * size.y);
            Some(*sum)
        });
        Self { running_area: running_area.collect(), pieces }
    }

    fn area(&self) -> f64 {
        self.running_area.last().copied().unwrap_or(0.0)
    }

    fn random_point(&self, rng: &mut Xoshiro256PlusPlus) -> Vec2 {
        let share = rng.random::<f64>() * self.area();
        let piece = self.pieces[self.running_area.partition_point(|&sum| sum < share)];
        piece.min + (piece.max - piece.min) * Vec2::new(rng.random(), rng.random())
    }

    /// The points of a lattice that lie on the ground. Every other row is moved along by `stagger`.
    fn lattice(&self, origin: Vec2, spacing: Vec2, stagger: f32) -> impl Iterator<Item = Vec2> {
        let (origin, spacing) = (origin.as_dvec2(), spacing.as_dvec2());
        let between = |origin: f64, spacing: f64, low: f32, high: f32| {
            let [low, high] = [low, high].map(|end| (f64::from(end) - origin) / spacing);
            let end = if low == high { high.floor() + 1.0 } else { high.ceil() };
            (low.ceil() as i64..end as i64).map(move |n| (n, (origin + n as f64 * spacing) as f32))
        };
        self.pieces.iter().flat_map(move |piece| {
            between(origin.y, spacing.y, piece.min.y, piece.max.y).flat_map(move |(row, y)| {
                let origin = origin.x + (row & 1) as f64 * f64::from(stagger) * spacing.x;
                between(origin, spacing.x, piece.min.x, piece.max.x)
                    .map(move |(_, x)| Vec2::new(x, y))
            })
        })
    }
}

/// The bodies placed so far, in cells, hashed by the square that they are in.
pub(super) struct Placer<'a> {
    map: &'a Map,
    /// Twice the largest distance at which two bodies touch, so four squares hold all that matter.
    square: f32,
    first_in_bucket: Vec<u32>,
    /// Centre, radius, and the next body in the bucket.
    bodies: Vec<(Vec2, f32, u32)>,
}

impl<'a> Placer<'a> {
    pub fn new(map: &'a Map, count: usize, largest_radius: f32) -> Self {
        let square = 4.1 * largest_radius / map.cell_size();
        let first_in_bucket = vec![NONE; (2 * count).next_power_of_two()];
        Self { map, square, first_in_bucket, bodies: Vec::new() }
    }

    /// World positions for `count` bodies, or how many there is room for.
    pub fn place(
        &mut self,
        ground: &Ground,
        count: usize,
        radius: f32,
        rng: &mut Xoshiro256PlusPlus,
    ) -> Result<Vec<Vec2>, usize> {
        let (first, radius) = (self.bodies.len(), radius / self.map.cell_size());
        let cover =
            count as f64 * std::f64::consts::PI * f64::from(radius * radius) / ground.area();
        let mut misses = if cover <= MOST_COVER_AT_RANDOM { 0 } else { MOST_MISSES };
        while self.bodies.len() - first < count && misses < MOST_MISSES {
            let point = ground.random_point(rng);
            misses += 1;
            if self.is_free(point, radius) {
                self.add(point, radius);
                misses = 0;
            }
        }
        if self.bodies.len() - first < count {
            self.take_back(first);
            let mut points = self.widest_lattice(ground, count, radius)?;
            points.shuffle(rng);
            points[..count].iter().for_each(|&point| self.add(point, radius));
        }
        Ok(self.bodies[first..].iter().map(|body| body.0 * self.map.cell_size()).collect())
    }

    /// The free points of the widest lattice that has `count` of them, or the most that any has.
    fn widest_lattice(
        &self,
        ground: &Ground,
        count: usize,
        radius: f32,
    ) -> Result<Vec<Vec2>, usize> {
        let corner = ground.pieces.first().ok_or(0_usize)?.min;
        let tightest = 2.0 * radius * ELBOW_ROOM * ELBOW_ROOM;
        let mut spacing = (ground.area() / count as f64 / f64::from(HEXAGONAL)).sqrt() as f32;
        let mut most = 0;
        loop {
            spacing = spacing.max(tightest);
            // Rows that start at the ground's edge suit open ground; those inset suit a room.
            for (inset, rows, stagger) in
                [(0.0, HEXAGONAL, 0.5), (radius, HEXAGONAL, 0.5), (radius, 1.0, 0.0)]
            {
                let points =
                    ground.lattice(corner + inset, Vec2::new(1.0, rows) * spacing, stagger);
                let points: Vec<Vec2> =
                    points.filter(|&point| self.is_free(point, radius)).collect();
                if points.len() >= count {
                    return Ok(points);
                }
                most = most.max(points.len());
            }
            if spacing == tightest {
                return Err(most);
            }
            spacing *= 0.93;
        }
    }

    fn is_free(&self, point: Vec2, radius: f32) -> bool {
        let first = (point / self.square - 0.5).floor().as_ivec2();
        let squares = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].map(|offset| first + offset);
        let is_clear_of = |square: IVec2| {
            let mut next = self.first_in_bucket[self.bucket(square)];
            while let Some(&(centre, other_radius, after)) = self.bodies.get(next as usize) {
                if centre.distance(point) < (radius + other_radius) * ELBOW_ROOM {
                    return false;
                }
                next = after;
            }
            true
        };
        squares.into_iter().all(is_clear_of)
            && sight::is_clear(self.map.walkable(), point, point, radius)
    }

    fn add(&mut self, point: Vec2, radius: f32) {
        let bucket = self.bucket((point / self.square).floor().as_ivec2());
        let next = std::mem::replace(&mut self.first_in_bucket[bucket], self.bodies.len() as u32);
        self.bodies.push((point, radius, next));
    }

    /// Removes the bodies from `first` on.
    fn take_back(&mut self, first: usize) {
        while self.bodies.len() > first {
            let (point, _, next) = self.bodies.pop().expect("there are bodies");
            let bucket = self.bucket((point / self.square).floor().as_ivec2());
            self.first_in_bucket[bucket] = next;
        }
    }

    fn bucket(&self, square: IVec2) -> usize {
        let row = (square.y as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
        row.wrapping_add(square.x as u64) as usize & (self.first_in_bucket.len() - 1)
    }
}
