//! A crowd that a game keeps changing, beside the same one left alone.

use std::hint::black_box;
use std::time::Instant;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use throng::*;

const UNITS: usize = 100_000;
const TICKS: usize = 600;
/// The two take turns of this many ticks, so that both meet the same machine.
const TURN: usize = 50;
/// The radii of the queries, which share the threads as a tick does.
const CIRCLES: [f32; 2] = [3.0, 10.0];

fn milliseconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1e3
}

fn percentile(times: &mut [f64], share: f64) -> f64 {
    times.sort_by(f64::total_cmp);
    times[((times.len() as f64 * share).ceil() as usize).max(1) - 1]
}

fn under_way(scene: &str) -> Simulation {
    let mut simulation =
        Scene::parse(scene).and_then(|scene| scene.simulation()).expect("a valid scene");
    (0..100).for_each(|_| simulation.step());
    simulation
}

struct Game {
    simulation: Simulation,
    units: Vec<UnitId>,
    rng: Xoshiro256PlusPlus,
}

impl Game {
    fn place(&mut self) -> Vec2 {
        Vec2::new(self.rng.random(), self.rng.random()) * self.simulation.map().world_size()
    }

    /// The goal moves, 100 units come and 100 go, and every tenth tick a wall is built.
    fn frame(&mut self) -> Result<(), SimulationError> {
        let ticks = self.simulation.ticks();
        let gone: Vec<UnitId> = (0..100)
            .map(|_| self.units.swap_remove(self.rng.random_range(0..self.units.len())))
            .collect();
        self.simulation.remove_many(&gone)?;
        let new: Vec<_> = (0..100).map(|_| (self.place(), UnitDef::default())).collect();
        self.units.extend(self.simulation.spawn_many(new)?);
        if ticks.is_multiple_of(10) {
            let place = self.place();
            let corner = self.simulation.map().cell_at(place);
            self.simulation.fill(CellRect::new(corner, corner.offset(2, 2)), Map::WALL)?;
        }
        let angle = (ticks - 100) as f32 * 0.004;
        self.simulation
            .send_all(Goal::stop_at(Vec2::new(462.0, 512.0) + Vec2::from_angle(angle) * 50.0))?;
        self.simulation.step();
        Ok(())
    }
}

fn live(map: &str) {
    let mut alone = under_way(&format!(
        "[map]\nsize = [1024, 1024]\n{map}\n[[crowd]]\ncount = {UNITS}\ngoal = [512, 512]"
    ));
    let units = alone.units().map(|unit| unit.id).collect();
    let mut game =
        Game { simulation: alone.clone(), units, rng: Xoshiro256PlusPlus::seed_from_u64(1) };
    let (mut quiet, mut busy, mut queries) = (Vec::new(), Vec::new(), CIRCLES.map(|_| Vec::new()));
    for _ in 0..TICKS / TURN {
        quiet.extend((0..TURN).map(|_| milliseconds(|| alone.step())));
        busy.extend((0..TURN).map(|_| milliseconds(|| game.frame().expect("valid calls"))));
        for (times, radius) in queries.iter_mut().zip(CIRCLES) {
            let centres: Vec<Vec2> = (0..1000).map(|_| game.place()).collect();
            let ask = |&centre: &Vec2| {
                alone.units_in_circle(centre, radius).for_each(|unit| _ = black_box(unit))
            };
            times.push(milliseconds(|| centres.par_iter().for_each(ask)));
        }
    }
    let [quiet, busy] =
        [quiet, busy].map(|mut times| [0.5, 0.99].map(|share| percentile(&mut times, share)));
    println!("  left alone: median {:.2} ms, p99 {:.2} ms", quiet[0], quiet[1]);
    println!(
        "  changed: median {:.2} ms, p99 {:.2} ms, {:.2}× the median left alone",
        busy[0],
        busy[1],
        busy[1] / quiet[0]
    );
    for (mut times, radius) in queries.into_iter().zip(CIRCLES) {
        println!("  1,000 circles of {radius} m: {:.2} ms", percentile(&mut times, 0.5));
    }
}

fn main() {
    rayon::scope(|_| {
        for (name, map) in [("City", "generate = 'city'"), ("Open ground", "")] {
            println!("{name}, with {} threads", rayon::current_num_threads());
            live(map);
        }
    });
}
