//! A crowd that a game keeps changing, beside the same one left alone; and what sleepers and giants cost.

use std::hint::black_box;
use std::time::Instant;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use throng::*;

const UNITS: usize = 100_000;
const TICKS: usize = 600;
/// The two take turns of this many ticks, so that both meet the same machine.
const TURN: usize = 50;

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
    let (mut quiet, mut busy, mut queries) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..TICKS / TURN {
        quiet.extend((0..TURN).map(|_| milliseconds(|| alone.step())));
        busy.extend((0..TURN).map(|_| milliseconds(|| game.frame().expect("valid calls"))));
        let centres: Vec<Vec2> = (0..1000).map(|_| game.place()).collect();
        let found = centres.iter().flat_map(|&centre| alone.units_in_circle(centre, 10.0));
        queries.push(milliseconds(|| found.for_each(|unit| _ = black_box(unit))));
    }
    let (quiet, median, worst) =
        (percentile(&mut quiet, 0.5), percentile(&mut busy, 0.5), percentile(&mut busy, 0.99));
    println!(
        "  left alone {quiet:.2} ms; changed {median:.2} ms, p99 {worst:.2} ms, {:.2}×",
        worst / quiet
    );
    println!("  1,000 circles of 10 m {:.2} ms", percentile(&mut queries, 0.5));
    let (mut bytes, copy) = (Vec::new(), milliseconds(|| drop(black_box(alone.clone()))));
    let save = milliseconds(|| bytes = alone.save());
    let load = milliseconds(|| drop(black_box(Simulation::load(&bytes))));
    println!(
        "  copy {copy:.1} ms; save {save:.0} ms, {:.0} MB; load {load:.0} ms",
        bytes.len() as f64 / 1e6
    );
}

fn nanoseconds_a_unit(more: &str) -> f64 {
    let mut simulation = under_way(&format!(
        "map.size = [600, 400]\n[[crowd]]\ncount = {UNITS}\narea = [50, 40, 366, 356]\n{more}"
    ));
    milliseconds(|| (0..200).for_each(|_| simulation.step())) * 1e6 / (200 * UNITS) as f64
}

fn main() {
    rayon::scope(|_| {
        for (name, map) in [("City", "generate = 'city'"), ("Open ground", "")] {
            println!("{name}, with {} threads", rayon::current_num_threads());
            live(map);
        }
        let goal = "goal = [599, 0, 600, 400]\non_arrival = 'leave'\n";
        let crowd = |keys: &str| format!("[[crowd]]\narea = [40, 30, 376, 366]\n{keys}\n{goal}");
        println!("Nanoseconds a unit in a tick, at 1/m²");
        for (name, more) in [
            ("walking", goal.to_owned()),
            ("with 20 giants", goal.to_owned() + &crowd("count = 20\nradius = 2")),
            ("asleep", String::new()),
            ("asleep, with 20 walkers", crowd("count = 20")),
        ] {
            println!("  {name}: {:.1}", nanoseconds_a_unit(&more));
        }
    });
}
