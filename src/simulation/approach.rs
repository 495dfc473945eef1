//! How an order works out for the bodies of one size: where they go from each region of the map.

use std::collections::HashSet;
use std::sync::Arc;

use glam::Vec2;

use super::destinations::{Key, Order, Purpose};
use crate::map::{Cell, Footing, Map, Rect, Region, sight};
use crate::nav::{Navigation, OnArrival, Target, way_back};

/// A region of fewer cells may be only a pocket between gaps that fit a body, but not at a cell's centre.
const SCRAP: u32 = 128;

pub(super) struct Approach {
    order: Order,
    /// In world units.
    pub radius: f32,
    footing: Arc<Footing>,
    goal_regions: HashSet<Region>,
}

impl Approach {
    pub fn new(map: &Map, order: Order, radius: f32) -> Self {
        let footing = map.footing(radius);
        let in_goal = order
            .goal
            .areas
            .iter()
            .flat_map(|&area| footing.regions().runs_in(map.cells_under(area)));
        let goal_regions = in_goal.map(|(_, run)| run.region).collect();
        Self { order, radius, footing, goal_regions }
    }

    /// The region of a body in this cell.
    pub fn region_at(&self, cell: Cell) -> Region {
        self.footing.regions().foothold(cell).map_or(Region::MAX, |(_, region)| region)
    }

    /// The cell whose region counts for a body at `position`. A wide one may stand on a scrap of
    /// footing, or on none, and still squeeze out towards its goal.
    pub fn start_of(&self, map: &Map, position: Vec2, radius: f32) -> Cell {
        let (own, regions) = (Cell::containing(position), self.footing.regions());
        let is_in_pocket = |(foothold, region): (Cell, Region)| {
            !self.goal_regions.contains(&region)
                && (regions.sizes()[region as usize] < SCRAP
                    || !sight::is_clear(map.walkable(), position, foothold.centre(), 0.5 * radius))
        };
        if self.order.goal.navigation == Navigation::Path
            || !regions.foothold(own).is_some_and(is_in_pocket)
        {
            return own;
        }
        let leads_on = |cell: Cell| self.goal_regions.contains(&regions.at(cell)?).then_some(0.0);
        way_back::find(map.walkable(), leads_on, position, radius).map_or(own, |way| way.end)
    }

    /// What the units of a region make for, under the order of this number. With no region given,
    /// that is the goal itself.
    pub fn target(&self, map: &Map, order: usize, region: Option<Region>) -> (Key, Target) {
        let Order { ref goal, purpose } = self.order;
        let mut key = Key { order, size_class: self.footing.size_class(), ..Key::default() };
        let mut target = Target {
            areas: goal.areas.clone(),
            on_arrival: goal.on_arrival,
            navigation: goal.navigation,
            stands_in: false,
            leader_radius: None,
            flight: None,
        };
        match purpose {
            Purpose::Reach => {}
            Purpose::Follow(_, radius) => target.leader_radius = Some(radius),
            Purpose::Flee(distance) => target.flight = Some(distance),
        }
        // A threat that is out of reach is no reason to run, unless it only lies in a wall.
        let is_missed = |region: &Region| match target.flight {
            None => !self.goal_regions.contains(region),
            Some(_) => self.goal_regions.is_empty(),
        };
        if let Some(region) = region.filter(is_missed) {
            let (spot, is_cut_off) = self.stand_in(map, region);
            (key.stand_in, key.is_cut_off) = (Some(spot), is_cut_off && target.flight.is_none());
            (target.areas, target.stands_in) = (vec![spot.centre().into()], true);
            target.on_arrival = if key.is_cut_off { OnArrival::Stop } else { goal.on_arrival };
        }
        (key, target)
    }

    /// Whether a body in a region can get to the goal, or as near as walls allow.
    pub fn reaches_from(&self, map: &Map, region: Region) -> bool {
        !self.target(map, 0, Some(region)).0.is_cut_off
    }

    /// The cell of a region that is nearest to a goal outside it, and whether it is cut off from that.
    fn stand_in(&self, map: &Map, region: Region) -> (Cell, bool) {
        let nearest_to = |cell: Cell| self.footing.regions().nearest(cell, |other| other == region);
        let candidates = self.order.goal.areas.iter().filter_map(|&area| {
            let cells = map.cells_under(area);
            // The nearest to the middle finds the side of an area that faces the region.
            let spot = nearest_to(cells.clamp(nearest_to(Cell::containing(area.centre()))?))?;
            Some((
                !self.can_touch(map, spot.centre(), area),
                spot.distance_squared(cells.clamp(spot)),
                spot,
            ))
        });
        candidates.min().map_or(
            (map.cells_under(self.order.goal.areas[0]).min, true),
            |(is_cut_off, _, spot)| (spot, is_cut_off),
        )
    }

    /// Whether a body at `spot` is as near to a goal as walls let it be: the goal is on a wall's
    /// face, or nearer to one than the body's centre can go.
    fn can_touch(&self, map: &Map, spot: Vec2, goal: Rect) -> bool {
        let nearest = goal.clamp(spot);
        nearest.distance(spot) <= 1.5 * (self.radius / map.cell_size() + 1.0)
            && sight::is_clear(map.walkable(), spot, nearest.move_towards(spot, 0.01), 0.0)
    }
}
