//! The deepest overlap between any two bodies.

use throng::Vec2;

/// As a share of the sum of the two radii. Each body is a centre and a radius.
pub fn deepest(bodies: &[(Vec2, f32)]) -> f32 {
    // Each body is listed in every square that it covers, so two that overlap share one.
    let per_square = bodies.len() as f32 / bodies.iter().map(|body| 6.0 * body.1).sum::<f32>();
    let mut first_in = vec![u32::MAX; (4 * bodies.len()).next_power_of_two()];
    let mut listed: Vec<(Vec2, f32, u32, u32)> = Vec::with_capacity(2 * bodies.len());
    let mut deepest = 0.0_f32;
    for (&(position, radius), number) in bodies.iter().zip(0..) {
        let [min, max] = [-radius, radius].map(|side| ((position + side) * per_square).as_ivec2());
        for y in min.y..max.y + 1 {
            for x in min.x..max.x + 1 {
                let square = (y.wrapping_mul(40_503) + x) as usize & (first_in.len() - 1);
                let mut next = first_in[square];
                while let Some(&(centre, other_radius, other, after)) = listed.get(next as usize) {
                    let (squared, radii) =
                        (position.distance_squared(centre), radius + other_radius);
                    if squared < (radii * (1.0 - deepest)).powi(2) && other != number {
                        deepest = 1.0 - squared.sqrt() / radii;
                    }
                    next = after;
                }
                listed.push((position, radius, number, first_in[square]));
                first_in[square] = listed.len() as u32 - 1;
            }
        }
    }
    deepest
}
