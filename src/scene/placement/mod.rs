//! Finds places for the crowds that are there from the start.

mod bodies;
mod ground;
mod placer;

use glam::Vec2;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use crate::map::Map;
pub(super) use bodies::Bodies;
pub(super) use ground::{Ground, regions_at};
use placer::Placer;

/// One crowd to place.
pub(super) struct Request<'a> {
    pub ground: &'a Ground,
    /// In world units, from the largest down.
    pub radii: Vec<f32>,
}

/// The request that does not fit, and how many of its bodies do.
pub(super) struct NoRoom {
    pub request: usize,
    pub room: usize,
}

/// World positions for the bodies of each request.
pub(super) fn place(map: &Map, requests: &[Request], seed: u64) -> Result<Vec<Vec<Vec2>>, NoRoom> {
    let largest_of = |&request: &usize| requests[request].radii.first().copied().unwrap_or(0.0);
    // Small bodies fit between large ones, but leave no room for them.
    let mut order: Vec<usize> = (0..requests.len()).collect();
    order.sort_by(|a, b| largest_of(b).total_cmp(&largest_of(a)));
    let largest = order.first().map_or(0.0, largest_of) / map.cell_size();
    let total = requests.iter().map(|request| request.radii.len()).sum();

    let mut has_led = vec![false; requests.len()];
    loop {
        let (mut bodies, mut positions) =
            (Bodies::new(total, largest), vec![Vec::new(); order.len()]);
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let outcome = order.iter().try_for_each(|&request| {
            let (Request { ground, radii }, first) = (&requests[request], bodies.len());
            let mut placer = Placer { map, ground, bodies: &mut bodies, rng: &mut rng };
            placer.place(radii).map_err(|room| NoRoom { request, room })?;
            positions[request].extend(bodies.centres_from(first).map(|at| at * map.cell_size()));
            Ok(())
        });
        let Err(failure @ NoRoom { request, .. }) = outcome else { return Ok(positions) };
        // Others may have taken ground that this crowd needs and they do not, so it gets to go first.
        has_led[order[0]] = true;
        if has_led[request] {
            return Err(failure);
        }
        order.sort_by_key(|&other| other != request);
    }
}
