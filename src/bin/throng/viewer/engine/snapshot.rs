//! What the window gets to see of a world. Only what it asks for is made, and only when it has changed.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use throng::{Map, Unit, Vec2};

use super::insight::{Atlas, Insight};
use super::{Density, World};
use crate::picture::palette::{self, Colour};
use crate::picture::swarm::{self, Body, Swarm};

/// Jams change a field all the time, so it is copied again after this long.
const INSIGHT_LASTS: Duration = Duration::from_millis(500);
/// After a command it is copied on each of this many ticks, while the new field is built.
const TICKS_TO_SETTLE: u64 = 4;
/// Up to this many cells, clearance is so quickly measured that hovering always tells it.
const SMALL_MAP: usize = 1 << 20;
const SELECTED: u8 = u8::MAX;
/// The phase that builds fields and searches for routes.
const PLANNING: &str = "planning";

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Colouring {
    #[default]
    Crowd,
    Speed,
    Density,
}

impl Colouring {
    pub const ALL: [Self; 3] = [Self::Crowd, Self::Speed, Self::Density];

    /// From the lowest value to the highest.
    pub fn ramp(self) -> &'static [Colour] {
        match self {
            Self::Crowd => &palette::CROWDS,
            Self::Speed => &[[255, 84, 104], [255, 200, 90], [110, 235, 200]],
            Self::Density => &[[80, 160, 255], [130, 230, 170], [255, 214, 90], [255, 76, 96]],
        }
    }
}

/// What the window shows.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Interest {
    pub colouring: Colouring,
    /// Whose field is shown, and whom new units join.
    pub crowd: usize,
    pub field: bool,
    pub sectors: bool,
    pub density: bool,
    pub clearance: bool,
    /// The point under the cursor, and how near to it a unit counts as hovered.
    pub cursor: Option<(Vec2, f32)>,
}

#[derive(Clone, Default)]
pub struct Timings {
    pub phases: Vec<&'static str>,
    /// The milliseconds of each phase in the latest ticks.
    pub history: VecDeque<Vec<f32>>,
    pub planning: Duration,
    stepping: Duration,
    unit_ticks: u64,
}

impl Timings {
    pub const HISTORY: usize = 80;

    pub(super) fn after_order(planning: Duration) -> Self {
        Self { planning, stepping: planning, ..Self::default() }
    }

    pub(super) fn record(&mut self, phases: &[(&'static str, Duration)], units: usize) {
        if self.history.len() == Self::HISTORY {
            self.history.pop_front();
        }
        self.phases = phases.iter().map(|phase| phase.0).collect();
        self.history.push_back(phases.iter().map(|phase| phase.1.as_secs_f32() * 1e3).collect());
        for &(name, time) in phases {
            self.stepping += time;
            self.planning += if name == PLANNING { time } else { Duration::ZERO };
        }
        self.unit_ticks += units as u64;
    }

    /// The mean milliseconds of a phase, by its number.
    pub fn mean(&self, phase: usize) -> f32 {
        self.history.iter().map(|tick| tick[phase]).sum::<f32>() / self.history.len() as f32
    }

    pub fn mean_tick(&self) -> f32 {
        (0..self.phases.len()).fold(0.0, |sum, phase| sum + self.mean(phase))
    }

    pub fn unit_ticks_per_second(&self) -> f64 {
        self.unit_ticks as f64 / self.stepping.as_secs_f64().max(1e-9)
    }
}

/// A unit that the user points at or follows.
pub struct Dossier {
    pub unit: Unit,
    pub distance_left: Option<f32>,
    pub route: Vec<Vec2>,
}

pub struct Snapshot {
    /// What it was made for.
    pub interest: Interest,
    pub map: Arc<Map>,
    /// Whether the map's clearance is measured, so that asking for it is quick.
    pub has_clearance: bool,
    pub swarm: Arc<Swarm>,
    pub density: Option<Arc<Density>>,
    pub insight: Arc<Insight>,
    pub hovered: Option<Dossier>,
    pub followed: Option<Dossier>,
    pub target: Option<Vec2>,
    pub selection_target: Option<Vec2>,
    /// The speed and the density that get the last colour.
    pub top_speed: f32,
    pub top_density: f32,

    pub tick: f32,
    pub ticks: u64,
    pub units: usize,
    pub arrived: usize,
    pub selected: usize,
    pub cut_off: usize,
    pub timings: Timings,
}

/// A value that is made again only when what it depends on has changed.
struct Memo<Key, Value>(Option<(Key, Arc<Value>)>);

impl<Key, Value> Default for Memo<Key, Value> {
    fn default() -> Self {
        Self(None)
    }
}

impl<Key: PartialEq, Value> Memo<Key, Value> {
    fn get(&mut self, key: Key, make: impl FnOnce() -> Value) -> Arc<Value> {
        self.0.take_if(|(known, _)| *known != key);
        Arc::clone(&self.0.get_or_insert_with(|| (key, Arc::new(make()))).1)
    }
}

/// The ticks taken, and the commands obeyed.
type Moment = (u64, u64);

#[derive(Default)]
pub struct Observer {
    map: Memo<(usize, bool), Map>,
    density: Memo<Moment, Density>,
    swarm: Memo<(Moment, Colouring), Swarm>,
    insight: Memo<(Moment, [bool; 2], usize), Insight>,
    /// The moment that the insight is of, when that was, and the tick of the last command.
    insight_age: Option<(Moment, Instant, u64)>,
    atlas: Atlas,
}

impl Observer {
    pub fn look(&mut self, world: &mut World, interest: Interest, is_paused: bool) -> Snapshot {
        world.forget_those_gone();
        let moment = (world.simulation().ticks(), world.commands);
        let insight = self.insight(world, moment, interest, is_paused);
        let (simulation, kinds) = (world.simulation(), world.kinds.iter().map(|kind| kind.0));
        let radius = kinds.clone().map(|unit| unit.radius).fold(f32::MAX, f32::min);
        let top_speed = kinds.map(|unit| unit.speed).fold(0.0, f32::max);
        let top_density = Density::crush(radius);

        let has_clearance = interest.clearance || simulation.map().costs().len() <= SMALL_MAP;
        let map = self.map.get((world.map_revision(), has_clearance), || {
            let map = simulation.map();
            // Asking once measures all cells, and the copy keeps that.
            _ = has_clearance.then(|| map.clearance(map.bounds().min));
            map.clone()
        });
        let density = (interest.density || interest.colouring == Colouring::Density)
            .then(|| self.density.get(moment, || Density::of(simulation, radius)));
        let swarm = self.swarm.get((moment, interest.colouring), || {
            let share = |body: &Body| match (interest.colouring, &density) {
                (Colouring::Density, Some(density)) => density.at(body.position) / top_density,
                _ => body.velocity.length() / top_speed,
            };
            colour_units(world, interest.colouring, share)
        });

        let dossier = |unit: Unit| Dossier {
            unit,
            distance_left: simulation.remaining_distance(unit.id),
            route: simulation.route_of(unit.id).collect(),
        };
        let hovered = interest.cursor.and_then(|(point, reach)| {
            let units = simulation.units_in_circle(point, reach);
            units.min_by(|a, b| a.position.distance(point).total_cmp(&b.position.distance(point)))
        });
        Snapshot {
            interest,
            map,
            has_clearance,
            swarm,
            density,
            insight,
            hovered: hovered.map(dossier),
            followed: world.followed.and_then(|id| simulation.unit(id)).map(dossier),
            target: world.target,
            selection_target: world.selection_target,
            top_speed,
            top_density,
            tick: simulation.settings().tick,
            ticks: simulation.ticks(),
            units: simulation.len(),
            arrived: world.arrived(),
            selected: world.selection.len(),
            cut_off: world.cut_off,
            timings: world.timings.clone(),
        }
    }

    fn insight(
        &mut self,
        world: &mut World,
        now: Moment,
        interest: Interest,
        is_paused: bool,
    ) -> Arc<Insight> {
        let (moment, since, commanded_at) =
            self.insight_age.get_or_insert((now, Instant::now(), 0));
        if moment.1 != now.1 {
            *commanded_at = now.0;
        }
        if is_paused || now.0 <= *commanded_at + TICKS_TO_SETTLE || since.elapsed() >= INSIGHT_LASTS
        {
            (*moment, *since) = (now, Instant::now());
        }
        let wanted = [interest.field, interest.sectors];
        let key = (if wanted.contains(&true) { *moment } else { (0, 0) }, wanted, interest.crowd);
        self.insight.get(key, || {
            if !wanted.contains(&true) {
                return Insight::default();
            }
            // No tick is coming to do it.
            if is_paused && *commanded_at == now.0 {
                world.simulation_mut().finish_planning();
            }
            Insight::of(world, interest, &mut self.atlas)
        })
    }
}

fn colour_units(world: &World, colouring: Colouring, share: impl Fn(&Body) -> f32) -> Swarm {
    let mut colours = match colouring {
        Colouring::Crowd => swarm::crowd_tints(),
        _ => std::array::from_fn(|tint| palette::ramp(colouring.ramp(), tint as f32 / 255.0)),
    };
    colours[usize::from(SELECTED)] = palette::GOAL;
    let selected = world.selection.iter().map(|id| id.index());
    let mut is_selected = vec![false; selected.clone().max().map_or(0, |last| last + 1)];
    selected.for_each(|index| is_selected[index] = true);
    let units = swarm::bodies(world.simulation()).map(|(body, index, crowd)| match colouring {
        _ if is_selected.get(index) == Some(&true) => (body, SELECTED),
        Colouring::Crowd => (body, swarm::crowd_tint(crowd)),
        _ => (body, ((share(&body) * 255.0) as u8).min(SELECTED - 1)),
    });
    Swarm::new(colours, units)
}
