//! The bodies placed so far, in cells.

use glam::{IVec2, Vec2};

/// Centres keep this much more than the sum of the radii between them, to outlast rounding.
pub(super) const ELBOW_ROOM: f32 = 1.001;
const NONE: u32 = u32::MAX;

/// They are hashed by the square that they are in. Each halving of the radius has squares of its
/// own, so that a few giants do not put thousands of small bodies in one.
pub(in crate::scene) struct Bodies {
    largest_radius: f32,
    /// The radius of the largest body that each level in use can hold.
    levels: Vec<f32>,
    first_in_bucket: Vec<u32>,
    /// Centre, radius, and the next body in the bucket.
    bodies: Vec<(Vec2, f32, u32)>,
}

/// A square is twice the largest distance at which two of its bodies touch, so four hold all that matter.
fn square_of(point: Vec2, level: f32) -> IVec2 {
    (point / (4.1 * level)).floor().as_ivec2()
}

impl Bodies {
    /// With room for about `count`.
    pub fn new(count: usize, largest_radius: f32) -> Self {
        let first_in_bucket = vec![NONE; (2 * count).next_power_of_two()];
        Self { largest_radius, levels: Vec::new(), first_in_bucket, bodies: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.bodies.len()
    }

    pub fn centres_from(&self, first: usize) -> impl Iterator<Item = Vec2> {
        self.bodies[first..].iter().map(|body| body.0)
    }

    pub fn have_room(&self, point: Vec2, radius: f32) -> bool {
        let is_clear_of = |bucket: usize| {
            let mut next = self.first_in_bucket[bucket];
            while let Some(&(centre, other_radius, after)) = self.bodies.get(next as usize) {
                if centre.distance(point) < (radius + other_radius) * ELBOW_ROOM {
                    return false;
                }
                next = after;
            }
            true
        };
        self.levels.iter().all(|&level| {
            let reach = (radius + level) * ELBOW_ROOM;
            let [min, max] = [point - reach, point + reach].map(|end| square_of(end, level));
            (min.y..=max.y)
                .all(|y| (min.x..=max.x).all(|x| is_clear_of(self.bucket(IVec2::new(x, y), level))))
        })
    }

    pub fn add(&mut self, point: Vec2, radius: f32) {
        let level = self.level_of(radius);
        if !self.levels.contains(&level) {
            self.levels.push(level);
        }
        let bucket = self.bucket(square_of(point, level), level);
        let next = std::mem::replace(&mut self.first_in_bucket[bucket], self.bodies.len() as u32);
        self.bodies.push((point, radius, next));
    }

    /// Removes the bodies from `first` on.
    pub fn take_back(&mut self, first: usize) {
        while self.bodies.len() > first {
            let (point, radius, next) = self.bodies.pop().expect("there are bodies");
            let level = self.level_of(radius);
            let bucket = self.bucket(square_of(point, level), level);
            self.first_in_bucket[bucket] = next;
        }
    }

    fn level_of(&self, radius: f32) -> f32 {
        self.largest_radius / (1 << ((self.largest_radius / radius) as u32).max(1).ilog2()) as f32
    }

    fn bucket(&self, square: IVec2, level: f32) -> usize {
        let row = (square.y as u64).wrapping_add(level.to_bits().into());
        let row = row.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
        row.wrapping_add(square.x as u64) as usize & (self.first_in_bucket.len() - 1)
    }
}
