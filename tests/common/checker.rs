//! The three rules that hold on every tick, checked from the public state alone.

use throng::{Cell, Map, Simulation, Unit, UnitId, Vec2};

#[derive(Default)]
pub struct Checker {
    /// By unit index.
    pub last: Vec<Option<(UnitId, Vec2)>>,
    /// Until this time, bodies may still overlap as they were placed.
    pub time_to_part: f32,
    /// The deepest overlap seen, as a share of the sum of the radii.
    pub worst_overlap: f32,
    /// In place of the units' own speeds, when the caller pushes them.
    pub top_speed: Option<f32>,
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
            let before =
                self.last[id.index()].replace((id, position)).filter(|before| before.0 == id);
            let from = before.map_or(position, |before| before.1);

            let moved = from.distance(position);
            assert!(
                moved <= self.top_speed.unwrap_or(1.5 * unit.speed) * tick + rounding,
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
    // Moved by one, the corners are positive, and a cast rounds them down.
    let [min, max] = [from.min(to) - range, from.max(to) + range]
        .map(|corner| (corner / map.cell_size() + 1.0).as_ivec2() - 1);
    let distance = |wall: Cell| {
        let [low, high] = [-0.5, 0.5].map(|half| map.centre_of(wall) + half * map.cell_size());
        let at = |share: f32| from.lerp(to, share).clamp(low, high).distance(from.lerp(to, share));
        // No point of the move is nearer than that.
        let surely = (at(0.0) + at(1.0) - from.distance(to)) / 2.0;
        if surely >= 0.9 * range {
            return surely;
        }
        // The distance to a square is convex along a line.
        let (mut start, mut end) = (0.0, 1.0);
        for _ in 0..if from.distance(to) < range { 6 } else { 30 } {
            let third = (end - start) / 3.0;
            if at(start + third) < at(end - third) { end -= third } else { start += third }
        }
        at(0.0).min(at(1.0)).min(at((start + end) / 2.0))
    };
    let mut nearest = range;
    for y in min.y..max.y + 1 {
        for x in (min.x..max.x + 1).filter(|&x| map.cost(Cell::new(x, y)) == Map::WALL) {
            nearest = nearest.min(distance(Cell::new(x, y)));
        }
    }
    nearest
}

pub fn deepest_overlap(units: &[Unit]) -> f32 {
    super::overlap::deepest(
        &units.iter().map(|unit| (unit.position, unit.radius)).collect::<Vec<_>>(),
    )
}
