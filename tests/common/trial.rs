//! Random crowds with random goals, on any map, and the time that they may take.

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use throng::*;

use super::{random_cell, random_map};

/// A trial may take this many times what walking and queueing alone would, and this long to settle.
const SLACK: f32 = 4.0;
const SETTLING: f32 = 60.0;

pub struct Trial {
    pub simulation: Simulation,
    pub deadline: f32,
    pub description: String,
}

/// One crowd of a trial.
struct Party {
    def: UnitDef,
    goal: Goal,
    starts: Vec<Vec2>,
    /// The seconds for the longest walk, and for all to file through the narrowest passage.
    walk: f32,
    queue: f32,
}

impl Trial {
    /// Every tenth seed has over 5,000 units. Every other one is on one of `maps`, if there are any.
    pub fn new(seed: u64, maps: &[(String, Map)]) -> Self {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let units = if seed % 10 == 9 {
            rng.random_range(5001..7000)
        } else {
            (50.0 * 16_f32.powf(rng.random())) as usize
        };
        loop {
            let (name, map) = maps
                .choose(&mut rng)
                .filter(|_| (seed + seed / 10) % 2 == 1)
                .cloned()
                .unwrap_or_else(|| generated(&mut rng));
            if let Some(trial) = Self::on(&name, map, units, &mut rng) {
                return trial;
            }
        }
    }

    /// `None` if the place that is picked has no room for the crowds.
    fn on(name: &str, map: Map, units: usize, rng: &mut Xoshiro256PlusPlus) -> Option<Self> {
        let cell =
            *[0.5, 1.0, 1.0, 2.0].choose(rng).unwrap() * if units > 5000 { 2.0 } else { 1.0 };
        let map = map.with_cell_size(cell).unwrap();
        // The goals are near each other, so that the crowds have to meet.
        let centre = (0..50).map(|_| random_cell(&map, rng)).find(|&cell| map.is_open(cell))?;
        let around = nearest_cells(
            &map,
            centre.into(),
            0.0,
            ((units as f32 * rng.random_range(3.0..12.0)) / (cell * cell)) as usize,
        )
        .1;

        let mut simulation = Simulation::new(map.clone(), Settings::default()).unwrap();
        let crowds = rng.random_range(1..=4);
        let mut defs: Vec<(UnitDef, usize)> =
            (0..crowds).map(|_| (random_def(rng), units.div_ceil(crowds))).collect();
        if rng.random_bool(0.2) {
            defs.push((
                UnitDef { radius: rng.random_range(0.6..2.0), ..random_def(rng) },
                rng.random_range(1..6),
            ));
        }
        defs.sort_by(|a, b| b.0.radius.total_cmp(&a.0.radius));
        let (mut walk, mut queue, mut description) =
            (0.0_f32, 0.0, format!("{name} at {centre}, cells of {cell} m"));
        let mut placed = Vec::new();
        for ((def, count), user_data) in defs.into_iter().zip(0..) {
            let party = Party::new(
                &map,
                UnitDef { user_data, ..def },
                count,
                *around.choose(rng)?,
                &mut placed,
                rng,
            )?;
            description += &format!("\n  {count} of {:?} to {:?}", party.def, party.goal);
            let ids =
                simulation.spawn_many(party.starts.iter().map(|&at| (at, party.def))).unwrap();
            simulation.send(&ids, party.goal).unwrap();
            (walk, queue) = (walk.max(party.walk), queue + party.queue);
        }
        Some(Self { simulation, deadline: SLACK * (walk + queue) + SETTLING, description })
    }
}

impl Party {
    fn new(
        map: &Map,
        def: UnitDef,
        count: usize,
        target: Cell,
        placed: &mut Vec<(Vec2, f32)>,
        rng: &mut Xoshiro256PlusPlus,
    ) -> Option<Self> {
        let half =
            if count > 1000 { rng.random_range(2..8) } else { *[0, 0, 1, 3].choose(rng).unwrap() };
        let cells = CellRect::new(target.offset(-half, -half), target.offset(half, half))
            .intersection(map.bounds())?;
        let corner = if half == 0 { 0.0 } else { 0.5 * map.cell_size() };
        let area =
            Rect { min: map.centre_of(cells.min) - corner, max: map.centre_of(cells.max) + corner };
        let goal = if rng.random() { Goal::stop_at(area) } else { Goal::leave_at(area) };
        let goal = if count < 200 && rng.random_bool(0.15) { goal.by_path() } else { goal };

        // They start on the ground that is nearest to the goal, or in a band some way from it.
        let ground = count as f32 * def.radius * def.radius * rng.random_range(25.0..120.0)
            / map.cell_size().powi(2)
            + 20.0;
        let (field, near) =
            nearest_cells(map, cells, def.radius, (ground * rng.random_range(1.0..3.0)) as usize);
        let band = &near[near.len().saturating_sub(ground as usize)..];
        let first = placed.len();
        for _ in 0..10 * count {
            let at = map.centre_of(*band.choose(rng)?)
                + (Vec2::new(rng.random(), rng.random()) - 0.5) * map.cell_size();
            let is_free = |&(centre, radius): &(Vec2, f32)| {
                centre.distance_squared(at) > (radius + def.radius).powi(2)
            };
            if placed.len() - first < count
                && map.is_line_clear(at, at, def.radius)
                && placed.iter().all(is_free)
            {
                placed.push((at, def.radius));
            }
        }
        let mut starts: Vec<Vec2> =
            placed.get(first..first + count)?.iter().map(|body| body.0).collect();
        starts.shuffle(rng);

        let routes: Vec<(f32, f32)> =
            starts.iter().take(30).map(|&start| length_and_width(map, &field, start)).collect();
        let narrowest = routes.iter().map(|route| route.1).fold(area.max.x - area.min.x, f32::min);
        let abreast = (narrowest / (2.0 * def.radius)).floor().max(1.0);
        let walk = routes.iter().map(|route| route.0).fold(0.0, f32::max) / def.speed;
        let queue = count as f32 * (def.time_gap + 2.0 * def.radius / def.speed) / abreast;
        Some(Self { def, goal, starts, walk, queue })
    }
}

fn generated(rng: &mut Xoshiro256PlusPlus) -> (String, Map) {
    let Some(kind) = *[Some("city"), Some("maze"), None, None].choose(rng).unwrap() else {
        return ("a random map".into(), random_map(rng.random(), 200).0);
    };
    let (seed, size) = (rng.random::<u32>(), [(); 2].map(|()| rng.random_range(40..250)));
    let scene =
        Scene::parse(&format!("seed = {seed}\n[map]\ngenerate = '{kind}'\nsize = {size:?}"));
    (format!("a {kind}"), scene.unwrap().map().clone())
}

fn random_def(rng: &mut Xoshiro256PlusPlus) -> UnitDef {
    let priority = *[0, 0, 0, 1, 7].choose(rng).unwrap();
    match rng.random_range(0..4) {
        0 => UnitDef { priority, ..UnitDef::HORDE },
        1 => UnitDef { priority, ..UnitDef::PEDESTRIAN },
        _ => UnitDef {
            radius: rng.random_range(0.12..0.45),
            speed: rng.random_range(1.0..5.0),
            time_gap: rng.random_range(0.2..1.0),
            priority,
            ..UnitDef::PEDESTRIAN
        },
    }
}

/// The field to a goal, and up to `count` cells that it reaches, the nearest first.
fn nearest_cells(map: &Map, goal: CellRect, radius: f32, count: usize) -> (FlowField, Vec<Cell>) {
    let field =
        FlowField::build(map, &[goal.into()], &FieldOptions { radius, ..FieldOptions::default() })
            .unwrap();
    let mut cells: Vec<(u32, Cell)> = field
        .to_costs()
        .into_iter()
        .zip(map.bounds().cells())
        .filter(|cell| cell.0.is_finite())
        .map(|(cost, cell)| (cost.to_bits(), cell))
        .collect();
    if count < cells.len() {
        cells.select_nth_unstable(count);
        cells.truncate(count);
    }
    cells.sort_unstable();
    (field, cells.into_iter().map(|cell| cell.1).collect())
}

/// Of the route from `at`, and of the narrowest passage on it.
fn length_and_width(map: &Map, field: &FlowField, mut at: Vec2) -> (f32, f32) {
    let (mut length, mut width, step) = (0.0, f32::MAX, 0.25 * map.cell_size());
    while field.direction_at(at) != Vec2::ZERO {
        (length, width) = (length + step, width.min(passage_width(map, at)));
        at += field.direction_at(at) * step;
    }
    (length, width)
}

/// The shortest line from wall to wall through a point's cell, along a row, a column or a diagonal.
pub fn passage_width(map: &Map, at: Vec2) -> f32 {
    let cell = map.cell_at(at);
    let open =
        |dx: i32, dy: i32| (1..20).take_while(|n| map.is_open(cell.offset(n * dx, n * dy))).count();
    let across = |(dx, dy): (i32, i32)| {
        (1 + open(dx, dy) + open(-dx, -dy)) as f32 * (dx as f32).hypot(dy as f32)
    };
    [(1, 0), (0, 1), (1, 1), (1, -1)].map(across).into_iter().fold(f32::MAX, f32::min)
        * map.cell_size()
}
