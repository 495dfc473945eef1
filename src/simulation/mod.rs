//! The facade: a map, the units on it, and their orders.

mod destinations;
mod editing;
mod orders;
mod roster;
mod routing;
mod spawning;
mod types;

use glam::Vec2;

use crate::crowd::fixed::{self, QUANTA_PER_CELL};
use crate::crowd::{BLOCKED_AFTER, Crowd};
use crate::map::Map;
use crate::nav::OnArrival;
use crate::nav::field::FlowField;
use destinations::Destinations;
use roster::Roster;
use routing::{Client, Maps, Routing};
pub use types::{
    Event, FieldMode, Goal, Settings, SimulationError, Unit, UnitDef, UnitId, UnitState,
};

/// Fields can grow by a few megabytes in a tick.
const TICKS_BETWEEN_TRIMS: u64 = 16;
/// When no unit has gained any ground for this many seconds, none is going to.
const HOPELESS_AFTER: f32 = 90.0;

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
    /// Since the orders were last held against the map.
    have_walls_moved: bool,
    ticks: u64,
    /// The tick at which the caller last did something that may free a blocked unit.
    last_change: u64,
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
            have_walls_moved: false,
            ticks: 0,
            last_change: 0,
            events: Vec::new(),
            coming_events: Vec::new(),
            arrivals: Vec::new(),
        })
    }

    /// Advances by one tick.
    pub fn step(&mut self) {
        // From inside the pool, each phase's hand-over costs far less than from outside.
        if self.crowd.is_worth_sharing() {
            rayon::scope(|_| self.tick());
        } else {
            self.tick();
        }
    }

    fn tick(&mut self) {
        self.reconsider_orders();
        self.destinations.advance(&self.map, &self.crowd);
        self.plan_routes(routing::WORK_PER_TICK);
        self.crowd.sort_into_bins();
        self.crowd.find_headings(&self.map, self.destinations.all(), self.routing.itineraries());
        self.crowd.undo_jams(self.ticks);
        self.crowd.steer(&self.map);
        self.crowd.resolve_contacts(&self.map);
        self.crowd.advance(&mut self.arrivals);
        if self.settings.avoids_congestion {
            self.destinations.watch_traffic(&self.map, &self.crowd, self.ticks, self.settings.tick);
        }
        self.crowd.route_news().for_each(|(slot, news)| self.routing.hear(slot, news));
        self.settle_arrivals();
        self.ticks += 1;
        if self.ticks.is_multiple_of(TICKS_BETWEEN_TRIMS) {
            self.destinations.trim_memory(&self.crowd);
        }
    }

    fn plan_routes(&mut self, budget: u64) {
        let Self { map, crowd, roster, destinations, routing, .. } = self;
        if !routing.is_busy() {
            return;
        }
        let find = |crowd: &Crowd, slot: u32| {
            let index =
                roster.index_of(roster.id(slot), crowd).expect("an itinerary goes with its unit");
            (index, destinations.get(crowd.destination(index).expect("it has been sent somewhere")))
        };
        routing.search(
            Maps { ground: map, traffic: destinations.traffic().unwrap_or(map) },
            budget,
            |slot| {
                let (index, destination) = find(crowd, slot);
                let body = crowd.body(index);
                let radius = body.radius / QUANTA_PER_CELL * map.cell_size();
                Client {
                    cell: fixed::cell_of(body.position),
                    radius,
                    destination,
                    sectors: destinations.atlas.get(map.size_class(radius)),
                }
            },
        );
        routing.deliver(|slot, itinerary, route| {
            let (index, destination) = find(crowd, slot);
            let end = route.corners[route.corners.len() - 1].centre();
            itinerary.follow(
                &route.corners,
                destination.nearest_area(end).rect.centre(),
                route.cost,
            );
            crowd.forget_progress(index);
        });
    }

    fn settle_arrivals(&mut self) {
        self.roster.forget_indices();
        self.events.clear();
        self.events.append(&mut self.coming_events);
        for index in self.crowd.newly_blocked() {
            self.events.push(Event::Blocked(self.unit_at(index)));
            // A wide body may have been squeezed through a gap, into a part with no way to its goal.
            self.have_walls_moved |= self.crowd.body(index).radius > QUANTA_PER_CELL / 2.0;
        }
        while let Some(index) = self.arrivals.pop() {
            self.routing.assign(self.crowd.slot(index), None);
            let destination = self.stop_walking(index).expect("it walked there");
            if self.destinations.is_cut_off(destination) {
                continue;
            }
            self.events.push(Event::Arrived(self.unit_at(index)));
            if self.destinations.get(destination).on_arrival == OnArrival::Leave {
                self.remove_at(index);
            }
        }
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
        self.crowd.waits().filter(|&seconds| seconds >= BLOCKED_AFTER).count()
    }

    /// Whether units are on their way, but none has gained ground for 90 s. Only an order or an edit
    /// is then going to change anything.
    pub fn is_gridlocked(&self) -> bool {
        self.walking() > 0
            && (self.ticks - self.last_change) as f32 * self.settings.tick >= HOPELESS_AFTER
            && self.crowd.waits().all(|seconds| seconds >= HOPELESS_AFTER)
    }

    /// The units whose bodies overlap a circle.
    pub fn units_in_circle(&self, centre: Vec2, radius: f32) -> impl Iterator<Item = Unit> {
        self.units().filter(move |unit| unit.position.distance(centre) <= radius + unit.radius)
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

    fn index_of(&self, id: UnitId) -> Result<usize, SimulationError> {
        self.roster.index_of(id, &self.crowd).ok_or(SimulationError::StaleId(id))
    }

    #[inline]
    fn unit_at(&self, index: usize) -> Unit {
        let (body, slot) = (self.crowd.body(index), self.crowd.slot(index));

        let quantum = self.map.cell_size() / QUANTA_PER_CELL;
        let quantum_a_tick = quantum / self.settings.tick;
        Unit {
            id: self.roster.id(slot),
            position: fixed::to_cells(body.position) * self.map.cell_size(),
            velocity: self.crowd.velocity(index) * quantum_a_tick,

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
            None => UnitState::Idle,
            Some(_) if self.crowd.is_blocked(index) => UnitState::Blocked,
            Some(_) if self.crowd.is_walking(index) => UnitState::Walking,
            Some(destination) if self.destinations.is_cut_off(destination) => UnitState::Stranded,
            Some(_) => UnitState::Arrived,
        }
    }
}
