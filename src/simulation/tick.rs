//! The tick, and the ways to take it.

use std::time::{Duration, Instant};

use super::Simulation;
use super::routing::{self, Client, Maps};
use super::types::Event;
use crate::crowd::Crowd;
use crate::crowd::fixed::{self, QUANTA_PER_CELL};
use crate::nav::OnArrival;

/// Fields can grow by a few megabytes in a tick.
const TICKS_BETWEEN_TRIMS: u64 = 16;
/// Two routes whose lengths differ by fewer cells than this count as the same way.
const SAME_WAY: f32 = 4.0;
/// A longer frame counts as this many seconds. Else a slow one would make the next slower still.
const LONGEST_FRAME: f32 = 0.25;

type Phase = (&'static str, fn(&mut Simulation));

const PHASES: [Phase; 7] = [
    ("planning", Simulation::plan),
    ("sorting", |it| {
        if it.crowd.sort_into_bins() {
            it.roster.forget_indices()
        }
    }),
    ("headings", |it| {
        it.crowd.find_headings(&it.map, it.destinations.all(), it.routing.itineraries())
    }),
    ("jams", |it| it.crowd.undo_jams(&it.map, it.ticks)),
    ("steering", |it| it.crowd.steer(&it.map)),
    ("contacts", |it| it.crowd.resolve_contacts(&it.map)),
    ("arrivals", Simulation::conclude),
];

impl Simulation {
    /// Advances by one tick.
    pub fn step(&mut self) {
        self.begin_frame();
        self.tick();
    }

    /// Like [`step`](Self::step), and gives the name and the time of each of the tick's phases.
    pub fn step_timed(&mut self) -> [(&'static str, Duration); PHASES.len()] {
        self.begin_frame();
        self.in_pool(|it| {
            PHASES.map(|(name, phase)| {
                let start = Instant::now();
                phase(it);
                (name, start.elapsed())
            })
        })
    }

    /// Takes the ticks that are due after a frame of this many seconds, and says how many.
    ///
    /// The time that is left over counts towards the next frame, and places each unit's
    /// [`drawn_position`](crate::Unit::drawn_position). A frame counts for at most a quarter of a
    /// second, or one tick if that is longer. [`events`](Self::events) are those of all its ticks.
    ///
    /// ```
    /// # let mut simulation = throng::Scene::built_in("door").unwrap().simulation().unwrap();
    /// let ticks: u32 = (0..59).map(|_| simulation.advance(1.0 / 60.0)).sum();
    /// assert_eq!(ticks, 20);
    /// ```
    pub fn advance(&mut self, seconds: f32) -> u32 {
        let (tick, mut ticks) = (self.settings.tick, 0);
        self.events.clear();
        self.lead -= if seconds > 0.0 { seconds.min(LONGEST_FRAME.max(tick)) } else { 0.0 };
        while self.lead < 0.0 {
            self.tick();
            (self.lead, ticks) = (self.lead + tick, ticks + 1);
        }
        ticks
    }

    fn begin_frame(&mut self) {
        self.events.clear();
        self.lead = 0.0;
    }

    fn tick(&mut self) {
        self.in_pool(|it| PHASES.into_iter().for_each(|(_, phase)| phase(it)));
    }

    /// From inside the pool, each phase's hand-over costs far less than from outside.
    fn in_pool<T: Send>(&mut self, work: impl FnOnce(&mut Self) -> T + Send) -> T {
        if self.crowd.is_worth_sharing() { rayon::scope(|_| work(self)) } else { work(self) }
    }

    fn plan(&mut self) {
        self.follow_leaders();
        self.reconsider_orders();
        self.destinations.advance(&self.map, &self.crowd);
        self.plan_routes(routing::WORK_PER_TICK);
        if (self.ticks + 1).is_multiple_of(TICKS_BETWEEN_TRIMS) {
            self.destinations.trim_memory(&self.crowd);
        }
    }

    fn conclude(&mut self) {
        self.crowd.advance(&mut self.arrivals);
        self.destinations.forget_rerouting();
        if self.settings.avoids_congestion {
            self.destinations.watch_traffic(&self.map, &self.crowd, self.ticks, self.settings.tick);
        }
        self.crowd.route_news().for_each(|(slot, news)| self.routing.hear(slot, news));
        self.settle_arrivals();
        self.ticks += 1;
        self.stalemate.watch(
            &self.crowd,
            self.destinations.all().len(),
            self.ticks,
            self.settings.tick,
        );
    }

    pub(super) fn plan_routes(&mut self, budget: u64) {
        let Self { map, crowd, roster, destinations, routing, .. } = self;
        if !routing.is_busy() {
            return;
        }
        let find = |crowd: &Crowd, slot: u32| {
            let index = roster.index_in(slot, crowd);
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
            // One that keeps losing and finding much the same way must not seem to gain ground by that.
            let length = itinerary.length_left(fixed::to_cells(crowd.body(index).position));
            if length.zip(crowd.cost(index)).is_none_or(|(new, old)| (new - old).abs() > SAME_WAY) {
                crowd.forget_progress(index);
            }
        });
    }

    fn settle_arrivals(&mut self) {
        self.events.append(&mut self.coming_events);
        for index in self.crowd.newly_blocked() {
            self.events.push(Event::Blocked(self.unit_at(index)));

            // A wide body may have been squeezed through a gap, into a part with no way to its goal.
            if self.crowd.body(index).radius > fixed::WIDE && self.crowd.cost(index).is_none() {
                self.destinations.doubt_all();
            }
        }
        while let Some(index) = self.arrivals.pop() {
            self.stalemate.dismiss();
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
}
