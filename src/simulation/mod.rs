//! The facade: a map, the units on it, and their orders.

mod approach;
mod destinations;
mod dispatch;
mod editing;
mod handling;
mod inspect;
mod orders;
mod preview;
mod pursuit;
mod queries;
mod roster;
mod routing;
pub(crate) mod snapshot;
mod spawning;
mod stalemate;
mod tick;
mod types;

use glam::Vec2;

use crate::crowd::Crowd;
use crate::crowd::fixed;
use crate::map::Map;
use crate::nav::field::FlowField;
use crate::nav::sector::Sectors;
use destinations::Destinations;
pub use preview::Preview;
pub use queries::{Columns, Hit};
use roster::Roster;
use routing::Routing;
pub use snapshot::SnapshotError;
use stalemate::Stalemate;
pub use types::{
    Event, FieldMode, Goal, Settings, SimulationError, Unit, UnitDef, UnitId, UnitState,
};

/// When no unit has gained any ground for this many seconds, none is going to. One that is wedged in
/// a resting crowd can take 100 to work itself free.
const HOPELESS_AFTER: f32 = 240.0;

/// A crowd on a map.
///
/// The same calls give the same bits on any number of threads and at any
/// [`SimdLevel`](crate::SimdLevel). Work runs on the current rayon pool.
#[derive(Clone, Debug)]
pub struct Simulation {
    map: Map,
    settings: Settings,
    crowd: Crowd,
    roster: Roster,
    destinations: Destinations,
    routing: Routing,
    ticks: u64,
    /// The tick at which the caller last did something that may free a blocked unit.
    last_change: u64,
    stalemate: Stalemate,
    /// The seconds by which the last tick is ahead of the time that has passed.
    lead: f32,
    events: Vec<Event>,
    /// What the calls since the last step have caused.
    coming_events: Vec<Event>,
    arrivals: Vec<usize>,
}

impl Simulation {
    /// The most units that a simulation holds.
    pub const MAX_UNITS: usize = 16_000_000;

    /// A simulation with no units.
    pub fn new(map: Map, settings: Settings) -> Result<Self, SimulationError> {
        types::check_range("tick", settings.tick, 0.001, 1.0)?;
        Ok(Self {
            crowd: Crowd::new(&map, settings.tick, settings.simd),
            destinations: Destinations::new(&map, &settings),
            map,
            settings,
            roster: Roster::default(),

            routing: Routing::default(),
            ticks: 0,
            last_change: 0,
            stalemate: Stalemate::default(),
            lead: 0.0,
            events: Vec::with_capacity(16),
            coming_events: Vec::new(),
            arrivals: Vec::with_capacity(16),
        })
    }

    /// What happened in the last step, and in the calls before it.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// The map.
    pub fn map(&self) -> &Map {
        &self.map
    }

    /// The settings that it was made with.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// How many steps it has taken.
    pub fn ticks(&self) -> u64 {
        self.ticks
    }

    /// The number of units.
    pub fn len(&self) -> usize {
        self.roster.len()
    }

    /// Whether there are no units.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// How many units are on their way somewhere.
    pub fn walking(&self) -> usize {
        self.destinations.walking()
    }

    /// How many of those are [`UnitState::Blocked`].
    pub fn blocked(&self) -> usize {
        self.crowd.blocked()
    }

    /// Whether units are on their way, but only an order or an edit is going to change anything: none
    /// has gained ground for four minutes, or some were blocked and no crowd has got any farther for ten.
    pub fn is_gridlocked(&self) -> bool {
        let (ticks, tick) = (self.ticks, self.settings.tick);
        let is_frozen = || {
            (ticks - self.last_change) as f32 * tick >= HOPELESS_AFTER
                && self.crowd.waits().all(|seconds| seconds >= HOPELESS_AFTER)
        };
        self.walking() > 0 && (self.stalemate.is_called(ticks, tick) || is_frozen())
    }

    /// A unit, or `None` if it is gone.
    pub fn unit(&self, id: UnitId) -> Option<Unit> {
        Some(self.unit_at(self.index_of(id).ok()?))
    }

    /// All units. Their order changes from tick to tick, but is the same on every run.
    pub fn units(&self) -> impl Iterator<Item = Unit> {
        self.crowd.members().map(|(index, _)| self.unit_at(index))
    }

    /// The field that leads a unit to its goal, once it is built.
    pub fn field_of(&self, id: UnitId) -> Option<&FlowField> {
        let destination = self.destinations.get(self.crowd.destination(self.index_of(id).ok()?)?);
        destination.ready_field()
    }

    /// The sectors over which a unit's way is found, if [fields are segmented](crate::FieldMode).
    pub fn sectors_of(&self, id: UnitId) -> Option<&Sectors> {
        self.destinations.atlas.get(self.map.size_class(self.unit(id)?.radius))
    }

    /// The corners still ahead of a unit that has a route of its own, up to its next waypoint or its goal.
    pub fn route_of(&self, id: UnitId) -> impl Iterator<Item = Vec2> {
        let itinerary = self.index_of(id).ok().and_then(|_| self.routing.get(id.slot));
        itinerary
            .into_iter()
            .flat_map(|itinerary| itinerary.ahead())
            .map(|corner| corner * self.map.cell_size())
    }

    /// The bytes that all fields hold just now.
    pub fn field_memory(&self) -> usize {
        self.destinations.memory()
    }

    /// A hash of the tick count and every unit's state, for telling whether two runs agree.
    pub fn state_hash(&self) -> u64 {
        // FNV-1a over words, with a rotation that lets the high bits reach the low ones.
        let mut hash = 0xcbf2_9ce4_8422_2325 ^ self.ticks;
        self.crowd.hash(|word| {
            hash = (hash.rotate_left(5) ^ u64::from(word)).wrapping_mul(0x100_0000_01b3)
        });
        hash
    }

    /// The caller has done something that may free a blocked unit.
    fn note_change(&mut self) {
        self.last_change = self.ticks;
        self.stalemate.dismiss();
    }

    fn index_of(&self, id: UnitId) -> Result<usize, SimulationError> {
        self.roster.index_of(id, &self.crowd).ok_or(SimulationError::StaleId(id))
    }

    #[inline]
    fn unit_at(&self, index: usize) -> Unit {
        let (body, slot) = (self.crowd.body(index), self.crowd.slot(index));

        let (quantum, quantum_a_tick) = (self.quantum(), self.quantum() / self.settings.tick);
        let position = fixed::to_cells(body.position) * self.map.cell_size();
        let velocity = self.crowd.velocity(index) * quantum_a_tick;
        Unit {
            id: self.roster.id(slot),
            position,
            drawn_position: position - velocity * self.lead,
            velocity,
            radius: body.radius * quantum,
            speed: body.speed * quantum_a_tick,
            state: self.state_at(index),
            user_data: self.roster.user_data(slot),
        }
    }

    #[inline]
    fn state_at(&self, index: usize) -> UnitState {
        match self.crowd.destination(index) {
            None if self.crowd.is_holding(index) => UnitState::Holding,
            None if self.crowd.control(index).is_some_and(|control| control.drive.is_some()) => {
                UnitState::Driven
            }
            None => UnitState::Idle,
            Some(_) if self.crowd.is_blocked(index) => UnitState::Blocked,
            Some(_) if self.crowd.is_walking(index) => UnitState::Walking,
            Some(destination) if self.destinations.is_cut_off(destination) => UnitState::Stranded,
            Some(_) => UnitState::Arrived,
        }
    }
}
