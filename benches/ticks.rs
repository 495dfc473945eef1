//! What a unit costs in each phase of a tick, in crowds of every kind.
//!
//! `cargo bench --bench ticks -- jam fast` runs only those cases.

#[path = "../tests/common/overlap.rs"]
mod overlap;

use std::hint::black_box;
use std::time::Instant;

use rayon::prelude::*;
use throng::{Scene, Settings, SimdLevel, Simulation};

/// Ticks before the timing starts, unless queues have to form.
const WARM_UP: u32 = 100;
/// A case is timed for about this many unit-ticks, in turns of so many ticks.
const UNIT_TICKS: usize = 14_000_000;
const TURN: usize = 20;

struct Case {
    name: String,
    scene: String,
    warm_up: u32,
    simd: SimdLevel,
}

fn case(name: &str, scene: String) -> Case {
    Case { name: name.into(), scene, warm_up: WARM_UP, simd: SimdLevel::default() }
}

fn crowd(count: u32, area: [u32; 4], goal: [u32; 4], more: &str) -> String {
    format!(
        "[[crowd]]\ncount = {count}\narea = {area:?}\ngoal = {goal:?}\non_arrival = 'leave'\n{more}\n"
    )
}

/// A square crowd at one unit to the square metre, with room to walk. `rest` gets its area and its goal.
fn block(units: u32, map: &str, rest: impl Fn([u32; 4], [u32; 4]) -> String) -> String {
    let (end, side) = (20 + units.isqrt(), 40 + units.isqrt());
    let crowds = rest([20, 20, end, end], [side + 399, 0, side + 400, side]);
    format!("[map]\nsize = [{}, {side}]\n{map}\n{crowds}", side + 400)
}

fn walking(units: u32, more: &str) -> String {
    block(units, "", |area, goal| crowd(units, area, goal, more))
}

fn idle(units: u32, area: [u32; 4]) -> String {
    format!("[[crowd]]\ncount = {units}\narea = {area:?}\n")
}

fn cases() -> Vec<Case> {
    const UNITS: u32 = 100_000;
    let with = |name: &str, count: u32, more: &str| {
        case(
            name,
            block(UNITS, "", |area, goal| {
                crowd(count, area, goal, more) + &crowd(UNITS, area, goal, "")
            }),
        )
    };
    let mut cases = vec![case("walking", walking(UNITS, ""))];
    cases.extend(
        [100, 1000, 3200, 10_000, 1_000_000, 10_000_000]
            .map(|units| case(&format!("walking/{units}"), walking(units, ""))),
    );
    let own_goals = (0..1000).map(|n| {
        crowd(
            100,
            [20, 20, 336, 336],
            [n * 97 % 355, n * 61 % 353, n * 97 % 355 + 1, n * 61 % 353 + 1],
            "",
        )
    });
    let swamps = (0..356).map(|y| {
        (0..756).map(|x| (b'1' + ((x / 7 * 5 + y / 5 * 3) % 9) as u8) as char).collect::<String>()
            + "\n"
    });
    cases.extend([
        case(
            "counterflow",
            block(UNITS, "", |area, goal| {
                crowd(UNITS / 2, area, goal, "") + &crowd(UNITS / 2, area, [0, 0, 1, goal[3]], "")
            }),
        ),
        case(
            "scattered",
            "map.size = [8192, 8192]\n".to_owned()
                + &crowd(10_000, [0, 0, 8192, 8192], [4096, 4096, 4100, 4100], ""),
        ),
        case(
            "on-a-wide-map",
            "map.size = [8192, 8192]\n".to_owned()
                + &crowd(UNITS, [20, 20, 336, 336], [755, 0, 756, 356], ""),
        ),
        case(
            "jam",
            "map.size = [600, 520]\n".to_owned()
                + &crowd(1_000_000, [0, 0, 510, 520], [512, 259, 514, 261], ""),
        ),
        case("asleep", block(1_000_000, "", |area, _| idle(1_000_000, area))),
        case(
            "asleep-with-walkers",
            block(UNITS, "", |area, goal| idle(UNITS, area) + &crowd(20, area, goal, "")),
        ),
        case("own-goals", "map.size = [356, 356]\n".to_owned() + &own_goals.collect::<String>()),
        case("mixed-radii", walking(UNITS, "radius = { min = 0.1, max = 0.4 }")),
        with("giants", 20, "radius = 2"),
        case("horde", walking(UNITS, "preset = 'horde'")),
        case("fast", walking(UNITS, "speed = 12")),
        case(
            "weighted",
            format!(
                "map.rows = '''\n{}'''\n{}",
                swamps.collect::<String>(),
                crowd(UNITS, [20, 20, 336, 336], [755, 0, 756, 356], "")
            ),
        ),
        case(
            "long-map",
            "map.size = [16, 16384]\n".to_owned()
                + &crowd(UNITS, [0, 0, 16, 6250], [0, 16383, 16, 16384], ""),
        ),
        case("city", include_str!("../scenes/city.toml").into()),
        Case { warm_up: 1200, ..case("million", include_str!("../scenes/million.toml").into()) },
    ]);
    // They count down from the widest, which the other cases use.
    let narrower = SimdLevel::available().into_iter().rev().zip(0..).skip(1);
    cases.extend(narrower.map(|(simd, steps)| Case {
        simd,
        ..case(&format!("narrower/{steps}"), walking(UNITS, ""))
    }));
    cases
}

/// The seconds that each phase takes in a tick, as a mean over one turn.
fn turn(simulation: &mut Simulation) -> Vec<f64> {
    let ticks: Vec<_> = (0..TURN).map(|_| simulation.step_timed()).collect();
    let phase = |phase: usize| {
        ticks.iter().map(|tick| tick[phase].1.as_secs_f64()).sum::<f64>() / TURN as f64
    };
    (0..ticks[0].len()).map(phase).collect()
}

/// The seconds for some pure arithmetic, which shows what a second core is worth just now.
fn control() -> f64 {
    let start = Instant::now();
    (0..256_u64).into_par_iter().for_each(|seed| {
        black_box((0..200_000).fold(seed, |state, n| black_box(state).wrapping_mul(state | 1) ^ n));
    });
    start.elapsed().as_secs_f64()
}

fn median<T: Clone>(mut samples: Vec<T>, key: impl Fn(&T) -> f64) -> T {
    samples.sort_by(|a, b| key(a).total_cmp(&key(b)));
    samples[samples.len() / 2].clone()
}

fn measure(Case { name, scene, warm_up, simd }: Case, one: &rayon::ThreadPool) {
    let mut scene = Scene::parse(&scene).expect("a valid scene");
    scene.settings = Settings { simd, ..scene.settings };
    let mut simulation = scene.simulation().expect("a valid scene");
    (0..warm_up).for_each(|_| simulation.step());
    let units = simulation.len();
    let moving = |phases: &Vec<f64>| phases[1..].iter().sum::<f64>();
    let (mut alone, mut shared, mut controls) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..(UNIT_TICKS / TURN / units).clamp(3, 9) {
        alone.push(one.install(|| turn(&mut simulation)));
        shared.push(turn(&mut simulation));
        controls.push(one.install(control) / control());
    }
    let (alone, shared) = (median(alone, moving), median(shared, moving));
    let each = |seconds: f64| seconds * 1e9 / units as f64;
    print!("{name:20}{units:9}");
    alone[1..].iter().for_each(|&seconds| print!("{:9.1}", each(seconds)));
    let overlap = 100.0
        * overlap::deepest(
            &simulation.units().map(|unit| (unit.position, unit.radius)).collect::<Vec<_>>(),
        );
    let (gain, control) = (moving(&alone) / moving(&shared), median(controls, |&gain| gain));
    let (planning, tick) = (shared[0] * 1e3, shared.iter().sum::<f64>() * 1e3);
    println!(
        "{:9.1}{gain:8.2}×{control:8.2}×{planning:9.2}{tick:9.2}{overlap:8.0}%",
        each(moving(&alone))
    );
    print!("{:>29}", "gain");
    alone.iter().zip(&shared).skip(1).for_each(|(alone, shared)| print!("{:8.1}×", alone / shared));
    println!();
}

fn main() {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let one = rayon::ThreadPoolBuilder::new().num_threads(1).build().expect("a thread");
    println!(
        "Nanoseconds a unit on one thread; the gain on {} threads; milliseconds a tick on those",
        rayon::current_num_threads()
    );
    print!("{:20}", "");
    let titles = "units sorting headings jams steering contacts arrivals all gain control planning tick overlap";
    titles.split(' ').for_each(|title| print!("{title:>9}"));
    println!();
    let is_wanted = |case: &Case| words.is_empty() || words.contains(&case.name);
    cases().into_iter().filter(is_wanted).for_each(|case| measure(case, &one));
}
