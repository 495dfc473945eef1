//! Random crowds on random maps. All must get home in time, under the checker's eye.

mod common;

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use common::run::Run;
use common::trial::{Trial, passage_width};

use throng::*;

/// Crowds that have met in a narrow passage get this many times their deadline to end, one way or the other.
const OVERTIME: f32 = 4.0;
/// Or units are still reported blocked then, and one has got through within this many seconds.
const LONGEST_LULL: f32 = 900.0;

/// Whether the trial was blocked by a head-on meeting in a narrow passage. Any other failure is an error.
fn ends_blocked(seed: u64, maps: &[(String, Map)]) -> Result<bool, String> {
    let Trial { simulation, deadline, description } = Trial::new(seed, maps);
    let (units, mut run) = (simulation.len(), Run::new(simulation));
    let mut narrow_meetings = 0;
    while run.simulation.walking() > 0
        && !run.simulation.is_gridlocked()
        && run.seconds() < deadline * if narrow_meetings > 0 { OVERTIME } else { 1.0 }
    {
        let reported = run.blocked.len();
        run.step();
        narrow_meetings += run.blocked[reported..]
            .iter()
            .filter(|unit| cannot_pass(&run.simulation, unit))
            .count();
    }
    if run.arrivals.len() == units && run.seconds() <= deadline {
        return Ok(false);
    }
    let outcome = format!(
        "seed {seed}: {} of {units} arrived in {} of {deadline} s, on {description}",
        run.arrivals.len(),
        run.seconds()
    );
    println!("{outcome}");
    let last_arrival = run.arrivals.last().map_or(0.0, |arrival| arrival.0);
    let still_trickles =
        run.simulation.blocked() > 0 && run.seconds() < last_arrival + LONGEST_LULL;
    let has_ended = run.arrivals.len() == units || run.simulation.is_gridlocked() || still_trickles;
    if narrow_meetings > 0 && has_ended { Ok(true) } else { Err(outcome) }
}

/// Whether a unit is face to face with one of another crowd, where there is no room for both.
fn cannot_pass(simulation: &Simulation, unit: &Unit) -> bool {
    simulation.units_in_circle(unit.position, 2.0 * unit.radius).any(|other| {
        other.user_data != unit.user_data
            && passage_width(simulation.map(), unit.position) < 2.0 * (unit.radius + other.radius)
    })
}

fn soak(seeds: Range<u64>, maps: &[(String, Map)]) {
    // Each core takes whole trials, in a pool of its own.
    let next = AtomicU64::new(seeds.start);
    let work = || {
        let mine = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
            .take_while(|&seed| seed < seeds.end);
        common::on_threads(1, || mine.map(|seed| ends_blocked(seed, maps)).collect::<Vec<_>>())
    };
    let outcomes: Vec<_> = std::thread::scope(|scope| {
        let workers: Vec<_> =
            (0..rayon::current_num_threads()).map(|_| scope.spawn(work)).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    });
    let (blocked, failures) = (
        outcomes.iter().filter(|&outcome| *outcome == Ok(true)).count(),
        outcomes.iter().filter(|outcome| outcome.is_err()).count(),
    );
    println!(
        "{} runs: {blocked} blocked head-on in a narrow passage, {failures} failed",
        outcomes.len()
    );
    assert_eq!(failures, 0);
    assert!(blocked <= outcomes.len() / 50);
}

#[test]
fn random_crowds_get_home_on_generated_maps() {
    soak(0..9, &[]);
}

/// `THRONG_SOAK=0..1000` gives other seeds.
#[test]
#[ignore = "needs THRONG_MAPS"]
fn random_crowds_get_home_on_real_and_generated_maps() {
    let seeds = std::env::var("THRONG_SOAK").unwrap_or("20..39".into());
    let (first, end) = seeds.split_once("..").expect("a range of seeds, like 0..1000");
    soak(first.parse().unwrap()..end.parse().unwrap(), &common::all_benchmark_maps());
}
