//! The destinations that units are bound for. Units with the same goal and size share one.

mod atlas;
mod census;
mod delays;
mod field_cache;
mod order_book;
mod rebuilding;
mod traffic;
mod upkeep;

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::types::Settings;
use crate::map::{Cell, CellRect, Map};
use crate::nav::{Destination, Target};

use crate::nav::sector::Sectors;
use atlas::Atlas;
use order_book::OrderBook;
pub(super) use order_book::{Order, Purpose};
use rebuilding::Rebuilds;
use traffic::Traffic;

const TICKS_OF_UNREST: u8 = 5;

/// What makes two destinations the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Key {
    pub order: usize,
    /// The place that stands in for that goal, if the goal itself cannot be reached.
    pub stand_in: Option<Cell>,
    /// The stand-in is not even next to the goal.
    pub is_cut_off: bool,
    pub size_class: u16,
}

/// Where the units of a destination are.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) enum Home {
    #[default]
    Unknown,
    /// All in the region of this cell.
    Region(Cell),
    Several,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Account {
    key: Key,
    home: Home,
    /// Its units may have to go elsewhere, since walls or its goal have moved.
    is_in_doubt: bool,
    /// Its goal has moved since its newest field was started.
    has_moved: bool,
    /// What its last whole field took.
    visits_for_a_field: usize,

    /// The units that are bound to the destination, and those of them that still walk.
    members: usize,
    walking: usize,
    /// Of all those bodies, in cells.
    body_area: f64,
    /// The version of the traffic that its newest field was started on.
    traffic_version: u64,
    /// The map has changed under its field.
    is_being_repaired: bool,
    is_queued: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Destinations {
    pub atlas: Atlas,
    pub orders: OrderBook,
    /// Ticks until the crowd is next counted for segmented fields.
    census_in: u32,
    memory_budget: usize,
    places: Vec<Option<Destination>>,
    accounts: Vec<Account>,

    free: Vec<usize>,
    /// The destinations that have work left, oldest first.
    unfinished: VecDeque<usize>,
    walking: usize,

    /// Made when a crowd is first held up.
    traffic: Option<Traffic>,
    rebuilds: Rebuilds,
}

impl Destinations {
    pub fn new(map: &Map, settings: &Settings) -> Self {
        Self {
            atlas: Atlas::new(map, settings),
            orders: OrderBook::default(),
            census_in: 0,
            memory_budget: settings.field_memory,
            places: Vec::new(),
            accounts: Vec::new(),

            free: Vec::new(),
            unfinished: VecDeque::new(),
            walking: 0,
            traffic: None,
            rebuilds: Rebuilds::default(),
        }
    }

    pub fn all(&self) -> &[Option<Destination>] {
        &self.places
    }

    pub fn get(&self, index: usize) -> &Destination {
        self.places[index].as_ref().expect("a unit's destination is kept")
    }

    /// The map with the cost of jams on it, once there has been one.
    pub fn traffic(&self) -> Option<&Map> {
        self.traffic.as_ref().map(|traffic| &traffic.map)
    }

    pub fn walking(&self) -> usize {
        self.walking
    }

    /// The destination with this key. It lasts until the last unit to join it leaves.
    pub fn find_or_add(
        &mut self,
        key: Key,
        make: impl FnOnce(Option<&Sectors>) -> Destination,
    ) -> usize {
        let known = self
            .orders
            .destinations(key.order)
            .iter()
            .find(|&&index| self.accounts[index].key == key);
        let index = known.copied().unwrap_or_else(|| {
            let index = self.free.pop().unwrap_or_else(|| {
                self.places.push(None);
                self.accounts.push(Account::default());
                self.accounts.len() - 1
            });
            self.places[index] = Some(make(self.atlas.get(key.size_class)));
            self.accounts[index] = Account { key, ..Account::default() };
            self.orders.add_destination(key.order, index);
            index
        });
        // Bodies of other sizes gather with these.
        for number in 0..self.orders.destinations(key.order).len() {
            self.enqueue(self.orders.destinations(key.order)[number]);
        }
        self.census_in = 0;
        index
    }

    /// Gives a destination the goal that its order now has.
    pub fn move_goal(&mut self, index: usize, key: Key, target: &Target, map: &Map) {
        (self.accounts[index].key, self.accounts[index].has_moved) = (key, true);
        if let Some(place) = &mut self.places[index] {
            place.aim_at(map, target);
            (place.unrest, place.is_outdated) = (TICKS_OF_UNREST, true);
        }
        self.rebuilds.detour.take_if(|detour| detour.destination == index);
    }

    pub fn home(&mut self, index: usize) -> &mut Home {
        &mut self.accounts[index].home
    }

    pub fn doubt(&mut self, index: usize) {
        self.accounts[index].is_in_doubt = true;
    }

    pub fn doubt_all(&mut self) {
        self.accounts.iter_mut().for_each(|account| account.is_in_doubt = true);
    }

    pub fn has_doubts(&self) -> bool {
        self.accounts.iter().any(|account| account.is_in_doubt)
    }

    /// For each destination, whether it was in doubt. Its units' regions are about to be looked at
    /// again, and are labelled now for every size of body.
    pub fn take_doubts(&mut self, map: &Map) -> Vec<bool> {
        self.label_regions(map);
        let take = |account: &mut Account| {
            if account.is_in_doubt {
                account.home = Home::Unknown;
            }
            std::mem::take(&mut account.is_in_doubt)
        };
        self.accounts.iter_mut().map(take).collect()
    }

    pub fn knows_regions(&self, map: &Map) -> bool {
        self.places.iter().flatten().all(|place| place.footing(map).knows_regions())
    }

    pub fn label_regions(&self, map: &Map) {
        self.places.iter().flatten().for_each(|place| _ = place.footing(map).regions());
    }

    /// How many units carry out an order, and how many of those still walk.
    pub fn members_of(&self, order: usize) -> (usize, usize) {
        let accounts = self.orders.destinations(order).iter().map(|&index| &self.accounts[index]);
        accounts.fold((0, 0), |sum, account| (sum.0 + account.members, sum.1 + account.walking))
    }

    fn enqueue(&mut self, index: usize) {
        if !std::mem::replace(&mut self.accounts[index].is_queued, true) {
            self.unfinished.push_back(index);
        }
    }

    pub fn order_of(&self, index: usize) -> usize {
        self.accounts[index].key.order
    }

    pub fn is_cut_off(&self, index: usize) -> bool {
        self.accounts[index].key.is_cut_off
    }

    /// Fits a destination's gathering to the bodies of every size that are bound for its place.
    fn update_gathering(&mut self, index: usize, map: &Map) {
        let key = self.accounts[index].key;
        let fellows =
            self.orders.destinations(key.order).iter().map(|&index| &self.accounts[index]);
        let here = fellows.filter(|fellow| fellow.key.stand_in.is_none() || key.stand_in.is_some());
        let body_area = here.map(|fellow| fellow.body_area).sum();
        self.places[index].iter_mut().for_each(|place| place.update_gathering(map, body_area));
    }

    /// The cells of `area` have been given `cost`. Units follow the old fields while those are repaired.
    pub fn note_edit(&mut self, map: &Map, area: CellRect, cost: u8) {
        let is_traffic_lost =
            self.traffic.take_if(|traffic| !traffic.fill(map, area, cost)).is_some();
        if is_traffic_lost && let Some(chase) = std::mem::take(&mut self.rebuilds).chase {
            self.accounts[chase.destination].has_moved = true;
        }
        self.rebuilds
            .fields()
            .for_each(|field| field.note_edit(map, area).expect("the map keeps its size"));
        // A field that is about to be replaced is not worth a repair.
        for index in 0..self.places.len() {
            let Some(place) =
                self.places[index].as_mut().filter(|_| !self.rebuilds.is_chasing(index))
            else {
                continue;
            };
            if (is_traffic_lost && place.forget_traffic(map)) | place.note_edit(map, area) {
                self.accounts[index].is_being_repaired = true;
                self.enqueue(index);
            }
        }
    }

    /// Walls have moved in `area`. Doubts the destinations for which that can change where a unit should go.
    pub fn doubt_near(&mut self, map: &Map, area: CellRect) {
        for (place, account) in self.places.iter().zip(&mut self.accounts) {
            let Some(place) = place else { continue };
            let touches =
                |cells: CellRect| area.grown(place.radius as i32 + 1).intersection(cells).is_some();
            // Only ground that is nearer to the goal can take the place of a stand-in.
            let outdoes = |spot: Cell| {
                self.orders.get(account.key.order).goal.areas.iter().any(|&goal| {
                    let cells = map.cells_under(goal);
                    touches(
                        cells.grown(spot.distance_squared(cells.clamp(spot)).isqrt() as i32 + 2),
                    )
                })
            };
            account.is_in_doubt |= !place.footing(map).knows_regions()
                || account.key.stand_in.is_some_and(outdoes)
                || place.areas.iter().any(|goal| touches(goal.cells));
        }
    }

    pub fn memory(&self) -> usize {
        field_cache::held_by(&self.places) + self.rebuilds.memory()
    }

    /// Binds a walking unit to a destination. `radius` is in cells.
    pub fn join(&mut self, index: usize, radius: f32) {
        self.accounts[index].members += 1;
        self.start_walking(index);
        self.accounts[index].body_area += area_of(radius);
    }

    pub fn start_walking(&mut self, index: usize) {
        self.accounts[index].walking += 1;
        self.walking += 1;
    }

    pub fn stop_walking(&mut self, index: usize) {
        self.accounts[index].walking -= 1;
        self.walking -= 1;
    }

    /// Unbinds a unit that no longer counts as walking there.
    pub fn leave(&mut self, index: usize, radius: f32) {
        let account = &mut self.accounts[index];
        account.members -= 1;
        account.body_area -= area_of(radius);
        if account.members == 0 {
            self.orders.remove_destination(account.key.order, index);
            self.places[index] = None;
            self.free.push(index);
            self.rebuilds.drop_for(index);
        }
    }
}

fn area_of(radius: f32) -> f64 {
    std::f64::consts::PI * f64::from(radius) * f64::from(radius)
}
