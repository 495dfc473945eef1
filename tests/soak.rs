//! Random crowds on random maps. All must get home in time, under the checker's eye.

mod common;

use std::ops::Range;

use common::run::Run;
use common::trial::{Trial, passage_width};
use rayon::prelude::*;
use throng::*;

/// Whether the trial was blocked by a head-on meeting in a narrow passage. Any other failure is an error.
fn ends_blocked(seed: u64, maps: &[(String, Map)]) -> Result<bool, String> {
    let Trial { simulation, deadline, description } = Trial::new(seed, maps);
    let (units, mut run) = (simulation.len(), Run::new(simulation));
    let mut narrow_meetings = 0;
    while run.simulation.walking() > 0
        && run.seconds() < deadline
        && !run.simulation.is_gridlocked()
    {
        let reported = run.blocked.len();
        run.step();
        narrow_meetings += run.blocked[reported..]
            .iter()
            .filter(|unit| cannot_pass(&run.simulation, unit))
            .count();
    }
    if run.arrivals.len() == units {
        return Ok(false);
    }
    let outcome = format!(
        "seed {seed}: {} of {units} arrived in {} of {deadline} s, on {description}",
        run.arrivals.len(),
        run.seconds()
    );
    println!("{outcome}");
    if narrow_meetings > 0 && run.simulation.walking() > 0 { Ok(true) } else { Err(outcome) }
}

/// Whether a unit is face to face with one of another crowd, where there is no room for both.
fn cannot_pass(simulation: &Simulation, unit: &Unit) -> bool {
    simulation.units_in_circle(unit.position, 2.0 * unit.radius).any(|other| {
        other.user_data != unit.user_data
            && passage_width(simulation.map(), unit.position) < 2.0 * (unit.radius + other.radius)
    })
}

fn soak(seeds: Range<u64>, maps: &[(String, Map)]) {
    let outcomes: Vec<_> = Vec::from_iter(seeds)
        .into_par_iter()
        .with_max_len(1)
        .map(|seed| common::on_threads(1, || ends_blocked(seed, maps)))
        .collect();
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
