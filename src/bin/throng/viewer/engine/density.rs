//! How many units there are to the square metre.

use throng::{Simulation, Vec2};

use crate::picture::swarm;

const RADII_TO_A_BIN: f32 = 8.0;
/// On a huge map the bins grow, so that there are no more than this along its longer side.
const MOST_BINS_ACROSS: f32 = 2048.0;

pub struct Density {
    bin: f32,
    columns: usize,
    counts: Vec<f32>,
}

impl Density {
    /// The density of a tight crush of bodies of this radius.
    pub fn crush(radius: f32) -> f32 {
        0.24 / (radius * radius)
    }

    pub fn of(simulation: &Simulation, radius: f32) -> Self {
        let world = simulation.map().world_size();
        let bin = (RADII_TO_A_BIN * radius).max(world.max_element() / MOST_BINS_ACROSS);
        let size = (world / bin).as_usizevec2() + 2;
        let mut density = Self { bin, columns: size.x, counts: vec![0.0; size.x * size.y] };
        for (body, ..) in swarm::bodies(simulation) {
            for (corner, share) in density.corners(body.position) {
                density.counts.get_mut(corner).into_iter().for_each(|count| *count += share);
            }
        }
        density
    }

    /// `point` must be on the map.
    pub fn at(&self, point: Vec2) -> f32 {
        let part = |(corner, share): (usize, f32)| Some(self.counts.get(corner)? * share);
        self.corners(point).into_iter().filter_map(part).sum::<f32>() / (self.bin * self.bin)
    }

    /// The four counts round a point, and the share that each has in it.
    #[inline]
    fn corners(&self, point: Vec2) -> [(usize, f32); 4] {
        let place = point / self.bin;
        let whole = place.as_uvec2();
        let (first, far) =
            (whole.y as usize * self.columns + whole.x as usize, place - whole.as_vec2());
        let near = 1.0 - far;
        [
            (first, near.x * near.y),
            (first + 1, far.x * near.y),
            (first + self.columns, near.x * far.y),
            (first + self.columns + 1, far.x * far.y),
        ]
    }
}
