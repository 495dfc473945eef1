//! A scene in play.

mod directing;
mod meters;
mod readings;
mod snapshot;
mod sources;
mod start;

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::placement::Ground;
use super::script::{Crowd, Script};
use crate::simulation::{Simulation, UnitId};
use meters::Meters;
pub use readings::{CountingLine, MeasuringArea, Reading};

/// A [`Simulation`] that plays a [`Scene`](crate::Scene): it lets units in from the sources, sends
/// them on from goal to goal, fires the timed events, and keeps count on the lines and areas.
///
/// ```
/// let mut study = throng::Scene::parse("
///     map.size = [20, 4]
///     lines.halfway = [10, 0, 10, 4]
///
///     [[crowd]]
///     count = 30
///     rate = 2
///     area = [0, 0, 1, 4]
///     goal = [19, 0, 20, 4]
///     on_arrival = 'leave'
/// ")?.study()?;
/// while study.ending().is_none() {
///     study.step();
/// }
/// assert_eq!(study.line("halfway").unwrap().count(), 30);
/// # Ok::<(), throng::LoadError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Study {
    simulation: Simulation,
    script: Arc<Script>,
    /// Of its scene.
    fingerprint: u64,
    /// For each crowd that is a source, where its units appear.
    grounds: Arc<[Option<Ground>]>,
    progress: Progress,
}

/// All that changes beside the simulation. The rest follows from the scene and the seed.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Progress {
    seed: u64,
    next_event: usize,
    crowds: Vec<CrowdProgress>,
    /// By [`UnitId::index`].
    members: Vec<Option<Member>>,
    /// The tick on which a unit last reached its last goal.
    last_arrival: u64,
    meters: Meters,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct CrowdProgress {
    /// The one that it follows now.
    order: usize,
    entered: u32,
    arrived: u32,
    /// For how many ticks units have been due, and none has found room.
    stalled: u32,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Member {
    generation: u32,
    number: u32,
    leg: Leg,
}

impl Member {
    fn find(members: &[Option<Self>], id: UnitId) -> Option<Self> {
        members.get(id.index())?.filter(|member| member.generation == id.generation)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Leg {
    /// It passes through this goal of its crowd's order, and then goes on.
    Via(u32),
    Last,
    Done,
}

/// Why a [`Study`] can go no further.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// No unit walks, and none is still to come.
    Finished,
    /// The units that still have a way to go are all blocked.
    Gridlock,
    /// No unit walks, and those that stand on a source leave no room for the rest.
    SourceBlocked,
}

impl Study {
    /// Advances by one tick.
    pub fn step(&mut self) {
        self.step_by(Simulation::step);
    }

    /// Like [`Simulation::step_timed`].
    pub fn step_timed(&mut self) -> [(&'static str, Duration); 7] {
        self.step_by(Simulation::step_timed)
    }

    fn step_by<T>(&mut self, step: impl FnOnce(&mut Simulation) -> T) -> T {
        self.fire_events();
        let outcome = step(&mut self.simulation);
        self.measure();
        self.follow_arrivals();
        self.admit_from_sources();
        outcome
    }

    /// Why nothing more will happen, once that is so.
    pub fn ending(&self) -> Option<Ending> {
        let (is_at_rest, are_all_in) = (self.simulation.walking() == 0, self.to_come() == 0);
        let has_events = self.progress.next_event < self.script.events.len();
        if are_all_in && self.simulation.is_empty() {
            Some(Ending::Finished)
        } else if has_events || !self.are_sources_spent_or_blocked() {
            None
        } else if is_at_rest {
            Some(if are_all_in { Ending::Finished } else { Ending::SourceBlocked })
        } else {
            self.simulation.is_gridlocked().then_some(Ending::Gridlock)
        }
    }

    /// The map and the units as they are now.
    pub fn simulation(&self) -> &Simulation {
        &self.simulation
    }

    /// For orders and edits between its steps. Units that are spawned here are no part of the scene.
    pub fn simulation_mut(&mut self) -> &mut Simulation {
        &mut self.simulation
    }

    /// The simulation alone, which plays no more of the scene.
    pub(super) fn into_simulation(self) -> Simulation {
        self.simulation
    }

    /// A living unit's number. They count from 0 through the crowds in the order of the scene, and
    /// no two units ever have the same. One that is no part of the scene has none.
    pub fn number_of(&self, id: UnitId) -> Option<u32> {
        Member::find(&self.progress.members, id).map(|member| member.number)
    }

    /// How many units the scene has in all: here, gone, and still to come.
    pub fn units(&self) -> usize {
        self.script.crowds.last().map_or(0, |crowd| crowd.numbers.end as usize)
    }

    /// How many units have not yet come out of their source.
    pub fn to_come(&self) -> usize {
        self.units()
            - self.progress.crowds.iter().map(|crowd| crowd.entered as usize).sum::<usize>()
    }

    /// How many units have reached their last goal, and have been sent nowhere since.
    pub fn arrived(&self) -> usize {
        self.progress.crowds.iter().map(|crowd| crowd.arrived as usize).sum()
    }

    /// When the last unit reached its last goal, once all that have a goal have done so.
    pub fn time_to_empty(&self) -> Option<f64> {
        let is_home = |(crowd, progress): (&Crowd, &CrowdProgress)| {
            progress.arrived as usize == crowd.numbers.len()
                || self.script.orders[progress.order].goals().is_empty()
        };
        let are_all_home = self.script.crowds.iter().zip(&self.progress.crowds).all(is_home);
        (are_all_home && self.arrived() > 0 && self.simulation.walking() == 0)
            .then(|| self.clock().seconds(self.progress.last_arrival))
    }

    /// How many of the timed events have taken place.
    pub fn events_fired(&self) -> usize {
        self.progress.next_event
    }

    /// The simulated time so far.
    pub fn seconds(&self) -> f64 {
        self.clock().seconds(self.simulation.ticks())
    }

    fn clock(&self) -> Clock {
        Clock((f64::from(self.simulation.settings().tick) * 1e7).round())
    }
}

/// A tick in ten-millionths of a second, so that 200 ticks of 0.05 s make exactly 10 s.
#[derive(Clone, Copy, Debug)]
struct Clock(f64);

impl Clock {
    fn seconds(self, ticks: u64) -> f64 {
        ticks as f64 * self.0 / 1e7
    }
}
