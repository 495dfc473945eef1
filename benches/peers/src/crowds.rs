//! Two interleaved crowds walk against each other at one unit to the square metre.

use std::time::Duration;

use throng::{Scene, Simulation, Vec2};

use crate::detour::DetourCrowd;
use crate::dodgy::DodgyCrowd;
use crate::{on_threads, overlap, timed};

pub const RADIUS: f32 = 0.25;
pub const SPEED: f32 = 1.34;
pub const TICK: f32 = 0.05;
/// Open ground round the crowds, so that no unit reaches its goal during the run.
const MARGIN: f32 = 25.0;
/// The contenders take turns of this many ticks, so that all meet the same machine.
const TURN: usize = 20;
const TURNS: usize = 15;

pub struct Body {
    pub position: Vec2,
    /// Its speed towards its goal.
    pub pace: f32,
}

pub trait Contender {
    fn step(&mut self);
    fn bodies(&self) -> Vec<Body>;
}

impl Contender for Simulation {
    fn step(&mut self) {
        Simulation::step(self);
    }

    fn bodies(&self) -> Vec<Body> {
        self.units()
            .map(|unit| Body {
                position: unit.position,
                pace: unit.velocity.x * towards_goal(unit.user_data),
            })
            .collect()
    }
}

/// What one contender achieved.
#[derive(Clone, Default)]
struct Score {
    time: Duration,
    worst_overlap: f32,
    mean_pace: f64,
}

impl Score {
    fn take_turn(&mut self, contender: &mut dyn Contender, units: usize) {
        self.time += timed(|| (0..TURN).for_each(|_| contender.step())).0;
        let bodies = contender.bodies();
        assert_eq!(bodies.len(), units, "no unit may arrive and so lighten the load");
        self.mean_pace +=
            bodies.iter().map(|body| f64::from(body.pace)).sum::<f64>() / (units * TURNS) as f64;
        let discs: Vec<_> = bodies.iter().map(|body| (body.position, RADIUS)).collect();
        self.worst_overlap = self.worst_overlap.max(overlap::deepest(&discs));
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

fn race(units: usize, threads: usize) {
    let ours = counterflow(units);
    let agents: Vec<_> =
        ours.units().map(|unit| (unit.position, towards_goal(unit.user_data))).collect();
    let side = ours.map().world_size().x;
    let mut contenders: Vec<(&str, Box<dyn Contender>)> =
        vec![("throng", Box::new(ours)), ("dodgy_2d", Box::new(DodgyCrowd::new(&agents, side)))];
    // It uses one thread, whatever it is given.
    if threads == 1 && units <= DetourCrowd::MOST_AGENTS {
        contenders.push(("DetourCrowd", Box::new(DetourCrowd::new(&agents, side as u16))));
    }

    let mut scores = vec![Score::default(); contenders.len()];
    for _ in 0..TURNS {
        for (score, (_, contender)) in scores.iter_mut().zip(&mut contenders) {
            score.take_turn(&mut **contender, units);
        }
    }
    for (Score { time, worst_overlap, mean_pace }, (name, _)) in scores.iter().zip(&contenders) {
        let (rate, ratio) = (
            (units * TURN * TURNS) as f64 / time.as_secs_f64() / 1e6,
            time.div_duration_f64(scores[0].time),
        );
        println!(
            "{units:9}{threads:9}  {name:12}{rate:7.2}{:8.0}%{mean_pace:7.2}{ratio:7.1}×",
            100.0 * worst_overlap
        );
    }
}

pub fn run(unit_counts: &[usize], thread_counts: &[usize]) {
    println!(
        "Million unit-steps a second, worst overlap, mean speed towards the goal, and time over throng's"
    );
    println!("    units  threads                 rate  overlap    m/s    time");
    for &units in unit_counts {
        for &threads in thread_counts {
            on_threads(threads, || race(units, threads));
        }
    }
}
