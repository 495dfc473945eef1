//! Keeps count on the lines and in the areas.

use glam::{DVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::{Member, Progress, Study};
use crate::scene::script::Script;
use crate::simulation::{Event, Simulation, Unit, UnitId};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Meters {
    pub lines: Vec<Crossings>,
    /// For each area, the sums of each second.
    pub areas: Vec<Vec<Sums>>,
    /// Where each unit was a tick ago, by [`UnitId::index`]. It is empty if there are no lines.
    positions: Vec<[f32; 2]>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Crossings {
    /// When each unit first crossed, in order.
    pub ticks: Vec<u64>,
    pub forward: usize,
    /// A bit for each unit's number.
    counted: Vec<u64>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Sums {
    pub ticks: u32,
    pub units: u64,
    pub speed: f64,
    pub velocity: [f64; 2],
}

impl Meters {
    pub fn new(script: &Script) -> Self {
        Self {
            lines: vec![Crossings::default(); script.lines.len()],
            areas: vec![Vec::new(); script.areas.len()],
            positions: Vec::new(),
        }
    }

    /// Notes where new units start.
    pub fn greet(&mut self, simulation: &Simulation, units: &[UnitId]) {
        if self.lines.is_empty() {
            return;
        }
        for unit in units.iter().filter_map(|&id| simulation.unit(id)) {
            self.positions.resize(self.positions.len().max(unit.id.index() + 1), [0.0; 2]);
            self.positions[unit.id.index()] = unit.position.into();
        }
    }
}

impl Crossings {
    fn count(&mut self, number: u32, tick: u64, is_forward: bool) {
        let (word, bit) = (number as usize / 64, 1 << (number % 64));
        self.counted.resize(self.counted.len().max(word + 1), 0);
        if self.counted[word] & bit == 0 {
            self.counted[word] |= bit;
            self.ticks.push(tick);
            self.forward += usize::from(is_forward);
        }
    }
}

impl Study {
    pub(super) fn measure(&mut self) {
        let Script { lines, areas, .. } = &*self.script;
        if lines.is_empty() && areas.is_empty() {
            return;
        }
        let tick = self.simulation.ticks();
        let second = self.clock().seconds(tick - 1) as usize;
        let Progress { members, meters, .. } = &mut self.progress;
        for seconds in &mut meters.areas {
            seconds.resize(second + 1, Sums::default());
            seconds[second].ticks += 1;
        }

        let mut follow = |unit: &Unit| {
            let (Some(last), Some(member)) =
                (meters.positions.get_mut(unit.id.index()), Member::find(members, unit.id))
            else {
                return;
            };
            let from = std::mem::replace(last, unit.position.into()).into();
            for ((_, ends), crossings) in lines.iter().zip(&mut meters.lines) {
                if let Some(is_forward) = crossing(*ends, from, unit.position) {
                    crossings.count(member.number, tick, is_forward);
                }
            }
        };
        for unit in self.simulation.units() {
            follow(&unit);
            for ((_, area), seconds) in areas.iter().zip(&mut meters.areas) {
                if area.contains(unit.position) {
                    let sums = &mut seconds[second];
                    sums.units += 1;
                    sums.speed += f64::from(unit.velocity.length());
                    sums.velocity = (DVec2::from(sums.velocity) + unit.velocity.as_dvec2()).into();
                }
            }
        }
        // A unit may cross a line with the step on which it leaves.
        for event in self.simulation.events() {
            if let Event::Arrived(unit) = event {
                follow(unit);
            }
        }
    }
}

/// Whether a move that crosses a line goes forward. A line that runs down the map has that to the right.
#[inline]
fn crossing([start, end]: [Vec2; 2], from: Vec2, to: Vec2) -> Option<bool> {
    let is_past = |point: Vec2| (point - start).perp_dot(end - start) >= 0.0;
    let is_between_ends = || {
        let [start, end] = [start, end].map(|end| (end - from).perp_dot(to - from));
        start.min(end) <= 0.0 && start.max(end) >= 0.0
    };
    (is_past(from) != is_past(to) && is_between_ends()).then(|| is_past(to))
}
