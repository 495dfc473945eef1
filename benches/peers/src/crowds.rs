//! Two interleaved crowds walk against each other at one unit to the square metre.

use std::time::Duration;

use dodgy_2d::Agent;
use throng::{Scene, Simulation, Vec2};

use crate::dodgy::DodgyCrowd;
use crate::{on_threads, timed};

const RADIUS: f32 = 0.25;
const SPEED: f32 = 1.34;
const TICK: f32 = 0.05;
/// Open ground round the crowds, so that no unit reaches its goal during the run.
const MARGIN: f32 = 25.0;
/// The two sides take turns of this many ticks, so that both meet the same machine.
const TURN: usize = 20;
const TURNS: usize = 15;

/// What one side achieved.
#[derive(Default)]
struct Score {
    time: Duration,
    worst_overlap: f32,
    /// The sum over turns of the mean speed towards the goal.
    speeds: f32,
}

impl Score {
    /// Each body is a position and its speed towards its goal.
    fn judge(&mut self, bodies: impl Iterator<Item = (Vec2, f32)>) {
        let (mut positions, speeds): (Vec<Vec2>, Vec<f32>) = bodies.unzip();
        self.speeds +=
            (speeds.iter().map(|&s| f64::from(s)).sum::<f64>() / speeds.len() as f64) as f32;
        positions.sort_unstable_by(|a, b| a.x.total_cmp(&b.x));
        for (index, a) in positions.iter().enumerate() {
            let near = positions[index + 1..].iter().take_while(|b| b.x - a.x < 2.0 * RADIUS);
            let nearest = near.map(|b| a.distance_squared(*b)).fold(f32::MAX, f32::min).sqrt();
            self.worst_overlap = self.worst_overlap.max(1.0 - nearest / (2.0 * RADIUS));
        }
    }

    fn describe(&self, units: usize) -> String {
        let rate = (units * TURN * TURNS) as f64 / self.time.as_secs_f64() / 1e6;
        let (overlap, speed) = (100.0 * self.worst_overlap, self.speeds / TURNS as f32);
        format!("{rate:6.2} M/s {overlap:3.0}% {speed:4.2} m/s")
    }
}

fn towards_goal(crowd: u64) -> f32 {
    if crowd == 0 { 1.0 } else { -1.0 }
}

fn counterflow(units: usize) -> Simulation {
    let end = MARGIN + (units as f32).sqrt();
    let side = (end + MARGIN).ceil();
    let crowd = |goal: f32| {
        format!(
            "[[crowd]]\ncount = {}\narea = [{MARGIN}, {MARGIN}, {end}, {end}]\n\
             goal = [{goal}, 0, {}, {side}]\non_arrival = 'leave'\nradius = {RADIUS}\n",
            units / 2,
            goal + 1.0
        )
    };
    let text = format!("[map]\nsize = [{side}, {side}]\n{}{}", crowd(side - 1.0), crowd(0.0));
    Scene::parse(&text).and_then(|scene| scene.simulation()).expect("a valid scene")
}

fn race(units: usize) -> (Score, Score) {
    let mut ours = counterflow(units);
    let agents = ours.units().map(|unit| {
        let agent = Agent {
            position: unit.position.to_array().into(),
            velocity: dodgy_2d::Vec2::ZERO,
            radius: RADIUS,
            avoidance_responsibility: 1.0,
        };
        (agent, dodgy_2d::Vec2::X * SPEED * towards_goal(unit.user_data))
    });
    let mut theirs = DodgyCrowd::new(agents.collect(), ours.map().world_size().x);

    let (mut our_score, mut their_score) = (Score::default(), Score::default());
    for _ in 0..TURNS {
        our_score.time += timed(|| (0..TURN).for_each(|_| ours.step())).0;
        their_score.time += timed(|| (0..TURN).for_each(|_| theirs.step(TICK))).0;
        our_score
            .judge(ours.units().map(|u| (u.position, u.velocity.x * towards_goal(u.user_data))));
        their_score.judge(theirs.agents.iter().map(|(agent, preferred)| {
            (agent.position.to_array().into(), agent.velocity.x * preferred.x.signum())
        }));
    }
    assert_eq!(ours.walking(), units, "no unit may arrive and so lighten the load");
    (our_score, their_score)
}

pub fn run(unit_counts: &[usize], thread_counts: &[usize]) {
    println!("Unit-steps a second, worst overlap, and mean speed towards the goal");
    println!("{:>9} {:>7}  {:<26}{:<26}ratio", "units", "threads", "throng", "dodgy_2d");
    for &units in unit_counts {
        for &threads in thread_counts {
            let (ours, theirs) = on_threads(threads, || race(units));
            let ratio = theirs.time.as_secs_f64() / ours.time.as_secs_f64();
            let (ours, theirs) = (ours.describe(units), theirs.describe(units));
            println!("{units:>9} {threads:>7}  {ours:<26}{theirs:<26}{ratio:.1}×");
        }
    }
}
