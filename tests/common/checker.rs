//! The three rules that hold on every tick, checked from the public state alone.

use throng::{Cell, CellRect, Map, Simulation, Unit, Vec2};

#[derive(Default)]
pub struct Checker {
    /// By unit index.
    last: Vec<Option<Unit>>,
    /// Until this time, bodies may still overlap as they were placed.
    pub time_to_part: f32,
    /// The deepest overlap seen, as a share of the sum of the radii.
    pub worst_overlap: f32,
}

impl Checker {
    pub fn new(simulation: &Simulation) -> Self {
        let units: Vec<Unit> = simulation.units().collect();
        let now = simulation.ticks() as f32 * simulation.settings().tick;
        let time_to_part = if deepest_overlap(&units) > 0.1 { now + 10.0 } else { 0.0 };
        let mut checker = Self { time_to_part, ..Self::default() };
        checker.check(simulation);
        checker
    }

    /// Call after every step.
    pub fn check(&mut self, simulation: &Simulation) {
        let (map, tick, now) = (simulation.map(), simulation.settings().tick, simulation.ticks());
        let units: Vec<Unit> = simulation.units().collect();
        // Positions are reported as floats, which are coarser than the engine's own.
        let rounding = 4.0 * f32::EPSILON * map.world_size().max_element();
        for unit in &units {
            let Unit { id, position, radius, .. } = *unit;
            assert!(position.is_finite(), "tick {now}: {unit:?} is nowhere");
            self.last.resize(self.last.len().max(id.index() + 1), None);
            let before = self.last[id.index()].replace(*unit).filter(|before| before.id == id);
            let from = before.map_or(position, |before| before.position);

            let moved = from.distance(position);
            assert!(
                moved <= 1.5 * unit.speed * tick + rounding,
                "tick {now}: {unit:?} moved {moved}"
            );
            let room = distance_to_walls(map, from, position, radius);
            assert!(
                room >= 0.9 * radius,
                "tick {now}: {unit:?} came {room} from a wall, from {from}"
            );
        }
        if now as f32 * tick >= self.time_to_part {
            self.worst_overlap = self.worst_overlap.max(deepest_overlap(&units));
            assert!(
                self.worst_overlap <= 0.1,
                "tick {now}: bodies overlap by {}",
                self.worst_overlap
            );
        }
    }
}

/// How near a move comes to any wall within `range`. A move through a wall, or between two that
/// meet at a corner, comes within 0.
fn distance_to_walls(map: &Map, from: Vec2, to: Vec2, range: f32) -> f32 {
    let near = CellRect::new(map.cell_at(from.min(to) - range), map.cell_at(from.max(to) + range));
    let distance = |wall: Cell| {
        let [low, high] = [-0.5, 0.5].map(|half| map.centre_of(wall) + half * map.cell_size());
        let at = |share: f32| from.lerp(to, share).clamp(low, high).distance(from.lerp(to, share));
        // The distance to a square is convex along a line.
        let (mut start, mut end) = (0.0, 1.0);
        for _ in 0..if from.distance(to) < range { 6 } else { 30 } {
            let third = (end - start) / 3.0;
            if at(start + third) < at(end - third) { end -= third } else { start += third }
        }
        at(0.0).min(at(1.0)).min(at((start + end) / 2.0))
    };
    near.cells().filter(|&cell| map.cost(cell) == Map::WALL).map(distance).fold(range, f32::min)
}

/// As a share of the sum of the two radii.
pub fn deepest_overlap(units: &[Unit]) -> f32 {
    let square = 2.0 * units.iter().map(|unit| unit.radius).fold(0.0, f32::max);
    let key = |at: Vec2| (((at.y / square) as i64) << 32) + (at.x / square) as i64;
    let mut bodies: Vec<_> =
        units.iter().map(|u| (key(u.position), u.position, u.radius)).collect();
    bodies.sort_unstable_by_key(|body| body.0);
    let (mut deepest, mut below) = (0.0_f32, 0);
    for (index, &(key, position, radius)) in bodies.iter().enumerate() {
        let next_row = key + (1 << 32);
        below += bodies[below..].iter().take_while(|other| other.0 < next_row - 1).count();
        let beside = bodies[index + 1..].iter().take_while(|other| other.0 <= key + 1);
        for other in
            beside.chain(bodies[below..].iter().take_while(|other| other.0 <= next_row + 1))
        {
            deepest = deepest.max(1.0 - position.distance(other.1) / (radius + other.2));
        }
    }
    deepest
}
