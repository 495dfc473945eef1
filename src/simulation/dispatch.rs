//! Binds units to the destinations by which they carry out their orders.

use std::collections::HashMap;

use super::Simulation;
use super::approach::Approach;
use super::destinations::Home;
use super::types::{Event, UnitState};
use crate::crowd::fixed::{self, QUANTA_PER_CELL};
use crate::map::{Cell, Region};
use crate::nav::{Destination, Navigation};

/// An order's number, and a size class.
type Kind = (usize, u16);

/// One round of sending units to goals.
#[derive(Default)]
pub(super) struct Dispatch {
    /// Each with the destination for every region that has units in it.
    approaches: Vec<(Approach, HashMap<Region, usize>)>,
    by_kind: HashMap<Kind, usize>,
    /// Most units are like the one before, which spares them both look-ups.
    last_kind: Option<(Kind, usize)>,
    last_region: Option<((usize, Region), usize)>,
    /// The destinations that units have left, and their radii in cells.
    left: Vec<(usize, f32)>,
}

impl Simulation {
    /// After walls have moved, some units may have been cut off from their goal, or have got a way to it.
    pub(super) fn reconsider_orders(&mut self) {
        if self.destinations.has_doubts() {
            let doubts = self.destinations.take_doubts(&self.map);
            let is_in_doubt =
                |&index: &usize| self.crowd.destination(index).is_some_and(|bound| doubts[bound]);
            self.reconsider(self.crowd.indices().filter(is_in_doubt).collect());
        }
    }

    pub(super) fn reconsider(&mut self, indices: Vec<usize>) {
        let mut dispatch = Dispatch::default();
        for index in indices {
            let Some(old) = self.crowd.destination(index) else { continue };
            if self.state_at(index) == UnitState::Arrived {
                // Nobody has looked at where it is.
                *self.destinations.home(old) = Home::Several;
                continue;
            }
            let order = self.destinations.order_of(old);
            let destination = self.destination_for(index, order, &mut dispatch);
            if destination != old {
                self.bind(index, destination, &mut dispatch);
                if self.destinations.orders.get(order).goal.navigation == Navigation::Path {
                    self.routing.restart(self.crowd.slot(index));
                }
            }
        }
        self.finish_dispatch(dispatch);
    }

    pub(super) fn destination_for(
        &mut self,
        index: usize,
        order: usize,
        dispatch: &mut Dispatch,
    ) -> usize {
        let body = self.crowd.body(index);
        let radius = body.radius / QUANTA_PER_CELL * self.map.cell_size();
        let kind = (order, self.map.size_class(radius));
        let known = remember(&mut dispatch.last_kind, kind, || {
            *dispatch.by_kind.entry(kind).or_insert_with(|| {
                let approach =
                    Approach::new(&self.map, self.destinations.orders.get(order).clone(), radius);
                dispatch.approaches.push((approach, HashMap::new()));
                dispatch.approaches.len() - 1
            })
        });
        let (approach, routes) = &mut dispatch.approaches[known];
        let cell = if body.radius > fixed::WIDE {
            approach.start_of(
                &self.map,
                fixed::to_cells(body.position),
                body.radius / QUANTA_PER_CELL,
            )
        } else {
            fixed::cell_of(body.position)
        };
        let region = approach.region_at(cell);
        remember(&mut dispatch.last_region, (known, region), || {
            *routes.entry(region).or_insert_with(|| self.destination_from(cell, approach, order))
        })
    }

    fn destination_from(&mut self, cell: Cell, approach: &Approach, order: usize) -> usize {
        let region = approach.region_at(cell);
        let (key, target) = approach.target(&self.map, order, Some(region));
        let destination = self.destinations.find_or_add(key, |sectors| {
            Destination::new(&self.map, &target, approach.radius, self.settings.simd, sectors)
        });
        let home = self.destinations.home(destination);
        *home = match *home {
            Home::Unknown => Home::Region(cell),
            Home::Region(other) if approach.region_at(other) == region => Home::Region(cell),
            _ => Home::Several,
        };
        destination
    }

    pub(super) fn bind(&mut self, index: usize, destination: usize, dispatch: &mut Dispatch) {
        let radius = self.crowd.body(index).radius / QUANTA_PER_CELL;
        self.destinations.join(destination, radius);
        dispatch.left.extend(self.stop_walking(index).map(|old| (old, radius)));
        self.crowd.send(index, destination);
        if self.destinations.is_cut_off(destination) {
            self.coming_events.push(Event::Unreachable(self.unit_at(index)));
        }
    }

    /// Destinations are left last, so that one that stays in use is not dropped on the way.
    pub(super) fn finish_dispatch(&mut self, dispatch: Dispatch) {
        dispatch.left.into_iter().for_each(|(old, radius)| self.destinations.leave(old, radius));
    }
}

fn remember<K: Copy + PartialEq>(
    last: &mut Option<(K, usize)>,
    key: K,
    find: impl FnOnce() -> usize,
) -> usize {
    let value = last.filter(|last| last.0 == key).map_or_else(find, |last| last.1);
    *last = Some((key, value));
    value
}
