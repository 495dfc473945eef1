//! The units that have routes of their own, and the searches that they wait for.
//!
//! A fixed number of desks each work through a queue, with a budget in every tick. A long search
//! goes on in the next tick. So the routes, and when they come, are the same on any number of threads.

use std::collections::VecDeque;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::crowd::RouteNews;
use crate::map::{Cell, Edit, Map, Region, Regions};
use crate::nav::search::{Engine, Landmarks, PathOptions, Route, Setting, route_by_sectors};
use crate::nav::sector::Sectors;
use crate::nav::{Destination, Itinerary, Metric};
use crate::storage::Scratchpad;

const DESKS: usize = 4;
/// For each desk in a tick, in expansions: about a millisecond.
pub(super) const WORK_PER_TICK: u64 = 16_000;
/// What a search costs apart from its expansions, and for each cell of its route, which is smoothed.
const WORK_PER_SEARCH: u64 = 20;
const WORK_PER_CELL: u64 = 2;
/// What a route over sectors costs for each visit to a tile.
const WORK_PER_VISIT: u64 = 150;

/// What a search needs to know of a unit, at the moment when it begins.
pub(super) struct Client<'a> {
    pub cell: Cell,
    /// In world units.
    pub radius: f32,
    pub destination: &'a Destination,
    /// If routes are found over sectors.
    pub sectors: Option<&'a Sectors>,
}

/// Why a unit asks the way.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Reason {
    /// It has a new order, or there may be a shortcut.
    Order,
    /// It is under way and cannot go on, so it stands in the way of others.
    Urgent,
    /// It is stuck in a jam, and the search counts traffic as a cost.
    Jam,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Request {
    slot: u32,
    ticket: u64,
    reason: Reason,
}

/// The map, and the same with the cost of the traffic on it.
#[derive(Clone, Copy)]
pub(super) struct Maps<'a> {
    pub ground: &'a Map,
    pub traffic: &'a Map,
}

impl<'a> Maps<'a> {
    fn for_request(self, request: Request) -> &'a Map {
        if request.reason == Reason::Jam { self.traffic } else { self.ground }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Desk {
    queue: VecDeque<Request>,
    /// The request that is being worked on, its radius, and the search.
    current: Option<(Request, f32, Box<Engine>)>,
    #[serde(skip)]
    idle_engine: Scratchpad<Option<Box<Engine>>>,
    #[serde(skip)]
    answers: Vec<(Request, Option<Route>)>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Routing {
    /// By slot. It grows only as far as the last unit that has had one.
    itineraries: Vec<Option<Box<Itinerary>>>,
    desks: [Desk; DESKS],
    /// Made for the smallest body and no traffic, so that they hold for every search.
    landmarks: Landmarks,
    last_work: u64,
    tickets: u64,
}

impl Routing {
    pub fn itineraries(&self) -> &[Option<Box<Itinerary>>] {
        &self.itineraries
    }

    pub fn get(&self, slot: u32) -> Option<&Itinerary> {
        self.itineraries.get(slot as usize)?.as_deref()
    }

    fn get_mut(&mut self, slot: u32) -> Option<&mut Itinerary> {
        self.itineraries.get_mut(slot as usize)?.as_deref_mut()
    }

    pub fn is_busy(&self) -> bool {
        self.desks.iter().any(|desk| desk.current.is_some() || !desk.queue.is_empty())
    }

    /// Gives a unit an itinerary, for which it asks the way, or takes away the one that it had.
    pub fn assign(&mut self, slot: u32, itinerary: Option<Itinerary>) {
        if itinerary.is_some() && self.itineraries.len() <= slot as usize {
            self.itineraries.resize(slot as usize + 1, None);
        }
        if let Some(place) = self.itineraries.get_mut(slot as usize) {
            *place = itinerary.map(Box::new);
            self.request(slot, Reason::Order);
        }
    }

    /// The unit has another destination for the same order, and keeps any waypoints that are left.
    pub fn restart(&mut self, slot: u32) {
        let itinerary =
            self.get(slot).map_or_else(|| Itinerary::new([].into()), Itinerary::without_route);
        self.assign(slot, Some(itinerary));
    }

    pub fn hear(&mut self, slot: u32, news: RouteNews) {
        let Some(itinerary) = self.get_mut(slot) else { return };
        match news {
            RouteNews::PassedCorner => {
                if itinerary.pass_corner() {
                    self.request(slot, Reason::Urgent);
                }
            }
            _ if itinerary.ticket.is_some() => {}
            RouteNews::Lost => self.request(slot, Reason::Urgent),
            RouteNews::Stuck => self.request(slot, Reason::Jam),
        }
    }

    /// Asks again for the routes that an edit may have blocked, or may have made a detour.
    pub fn note_edit(&mut self, edit: Edit, radius_in_cells: impl Fn(u32) -> f32) {
        for desk in &mut self.desks {
            desk.break_off().into_iter().for_each(|request| desk.queue.push_front(request));
        }
        for slot in 0..self.itineraries.len() as u32 {
            let Some(itinerary) = self.get(slot).filter(|itinerary| itinerary.ticket.is_none())
            else {
                continue;
            };
            let radius = radius_in_cells(slot);
            let is_in_the_way = itinerary.passes(edit.area, radius);
            if is_in_the_way || edit.eases && itinerary.may_gain_from(edit.area, radius) {
                self.request(slot, if is_in_the_way { Reason::Urgent } else { Reason::Order });
            }
        }
    }

    fn request(&mut self, slot: u32, reason: Reason) {
        let ticket = self.tickets;
        let Some(itinerary) = self.get_mut(slot) else { return };
        itinerary.ticket = Some(ticket);
        self.tickets += 1;
        let queue = &mut self.desks[ticket as usize % DESKS].queue;
        queue.insert(
            if reason == Reason::Urgent { 0 } else { queue.len() },
            Request { slot, ticket, reason },
        );
    }

    /// Lets each desk do up to `budget` work. `client` describes the unit in a slot.
    pub fn search<'a>(
        &mut self,
        maps: Maps,
        budget: u64,
        client: impl Fn(u32) -> Client<'a> + Sync,
    ) {
        let options = PathOptions::default();
        self.landmarks.update(maps.ground, &options);
        self.landmarks.earn(self.last_work);
        self.landmarks.advance(maps.ground, &options, self.last_work / 2);
        let Self { desks, itineraries, landmarks, .. } = self;
        let work = |desk: &mut Desk| desk.work(maps, landmarks, itineraries, budget, &client);
        let is_shared =
            desks.iter().filter(|desk| desk.queue.len() > 1 || desk.current.is_some()).count() > 1;
        self.last_work = if is_shared {
            desks.par_iter_mut().map(work).sum()
        } else {
            desks.iter_mut().map(work).sum()
        };
    }

    /// Calls `follow` with each route that was found, and whose it is.
    pub fn deliver(&mut self, mut follow: impl FnMut(u32, &mut Itinerary, &Route)) {
        for (Request { slot, ticket, .. }, route) in
            self.desks.iter_mut().flat_map(|desk| desk.answers.drain(..))
        {
            if let Some(itinerary) = &mut self.itineraries[slot as usize]
                && itinerary.ticket == Some(ticket)
            {
                itinerary.ticket = None;
                route.inspect(|route| follow(slot, itinerary, route));
            }
        }
    }
}

impl Desk {
    fn break_off(&mut self) -> Option<Request> {
        let (request, _, engine) = self.current.take()?;
        *self.idle_engine = Some(engine);
        Some(request)
    }

    /// Returns the work done.
    fn work<'a>(
        &mut self,
        maps: Maps,
        landmarks: &Landmarks,
        itineraries: &[Option<Box<Itinerary>>],
        budget: u64,
        client: impl Fn(u32) -> Client<'a>,
    ) -> u64 {
        let still_wanted = |Request { slot, ticket, .. }: Request| {
            itineraries[slot as usize]
                .as_deref()
                .filter(|itinerary| itinerary.ticket == Some(ticket))
        };
        if self.current.as_ref().is_some_and(|current| still_wanted(current.0).is_none()) {
            self.break_off();
        }
        let mut work = 0;
        while work < budget {
            if let Some((request, radius, ref mut engine)) = self.current {
                let map = maps.for_request(request);
                let setting =
                    Setting { map, footing: &map.footing(radius), landmarks: Some(landmarks) };
                work += engine.run(setting, budget - work);
                if !engine.is_searching() {
                    let route = engine.route(map);
                    work += WORK_PER_CELL
                        * route.as_ref().map_or(0, |route| route.cells().count() as u64);
                    self.answers.push((request, route));
                    self.break_off();
                }
                continue;
            }
            let Some(request) = self.queue.pop_front() else { break };
            let Some(itinerary) = still_wanted(request) else { continue };
            let Client { cell, radius, destination, sectors } = client(request.slot);
            let map = maps.for_request(request);
            let footing = map.footing(radius);
            let (from, to) = ends_of_leg(map, footing.regions(), cell, itinerary, destination);
            let options = PathOptions {
                metric: Metric::AnyAngle,
                radius,
                or_nearest: true,
                ..PathOptions::default()
            };
            if let Some(sectors) = sectors {
                let (route, visits) = route_by_sectors(sectors, map, &options, (from, to));
                work += WORK_PER_SEARCH + WORK_PER_VISIT * visits as u64;
                self.answers.push((request, route));
                continue;
            }
            let mut engine = self.idle_engine.take().unwrap_or_default();
            engine.begin(
                Setting { map, footing: &footing, landmarks: Some(landmarks) },
                &options,
                from,
                to,
            );
            (self.current, work) = (Some((request, radius, engine)), work + WORK_PER_SEARCH);
        }
        work
    }
}

/// Where the unit has a footing, and its next waypoint or else the nearest cell of its goal.
fn ends_of_leg(
    map: &Map,
    regions: &Regions,
    cell: Cell,
    itinerary: &Itinerary,
    destination: &Destination,
) -> (Cell, Cell) {
    let Some((from, region)) = regions.foothold(cell) else { return (cell, cell) };
    if let Some(waypoint) = itinerary.next_waypoint() {
        return (from, map.cells_under(waypoint.into()).min);
    }
    let runs = || destination.areas.iter().flat_map(|area| regions.runs_in(area.cells));
    let leads_there = |region: Region| runs().any(|(_, run)| run.region == region);
    // A wide body may have got onto a scrap of footing between obstacles, and can get off it again.
    let is_near =
        |near: &Cell| near.centre().distance(cell.centre()) <= 2.0 * destination.radius + 3.0;
    let way_off = (!leads_there(region))
        .then(|| regions.nearest(cell, leads_there))
        .flatten()
        .filter(is_near);
    let (from, region) = way_off.and_then(|cell| regions.foothold(cell)).unwrap_or((from, region));
    let in_goal = runs().filter(|(_, run)| run.region == region);
    let nearest = in_goal.map(|(y, run)| Cell::new(from.x.clamp(run.first, run.last), y));
    (
        from,
        nearest
            .min_by_key(|cell| cell.distance_squared(from))
            .unwrap_or(destination.areas[0].cells.min),
    )
}
