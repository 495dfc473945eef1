//! A place that units of one size are sent to, with the field that leads there if they use one.

use std::sync::Arc;

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::field::{FieldGoal, FieldOptions, FlowField};
use super::gathering::{self, Gathering};
use super::sector::{Sectors, Segments};
use crate::map::{CellRect, Footing, Map, Rect, reach_of};
use crate::simd::SimdLevel;

/// A unit that stops must come this near to its goal, as a share of its radius.
const STOPS_WITHIN: f32 = 0.25;
/// A unit that leaves must come this near: enough to reach a goal in the very corner of a room.
const LEAVES_WITHIN: f32 = 1.5;

/// Those who flee stop in the outermost cells of their field, so it reaches this much farther.
const RIM: f32 = 2.0;
/// One that follows another has caught up with it within this many times the sum of their radii.
const CAUGHT_UP_WITHIN: f32 = 1.3;

/// What a unit does when it reaches its goal.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
#[serde(rename_all = "lowercase")]
pub enum OnArrival {
    /// It comes to rest there. Those that follow gather round it.
    #[default]
    Stop,
    /// It is removed from the simulation.
    Leave,
    /// It has arrived as soon as it enters. Sent on before the next step, it keeps its pace.
    Pass,
}

/// How units find their way to a goal.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
#[serde(rename_all = "lowercase")]
pub enum Navigation {
    /// All who have the same goal share one flow field, which also leads round jams.
    #[default]
    Field,
    /// Each unit searches for a route of its own: the cheaper way if few share a goal.
    Path,
}

/// One of the places that count as a goal.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Area {
    /// Measured in cells.
    pub rect: Rect,
    pub cells: CellRect,
}

/// What a destination is for. Lengths are in cells.
#[derive(Clone, Debug)]
pub(crate) struct Target {
    pub areas: Vec<Rect>,
    pub on_arrival: OnArrival,
    pub navigation: Navigation,
    /// An area that only stands in for the goal is already as far from it as is allowed.
    pub stands_in: bool,
    /// The radius of the unit that is the goal, if one is.
    pub leader_radius: Option<f32>,
    /// The units make away from the areas, until they are this far.
    pub flight: Option<f32>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Destination {
    /// The cheapest to reach wins.
    pub areas: Vec<Area>,
    pub on_arrival: OnArrival,
    /// How near a unit must come, as a share of its radius.
    pub tolerance: f32,
    /// And this much more, in cells.
    pub standoff: f32,
    /// The radius that the field is for, in cells.
    pub radius: f32,

    /// `None` if each unit has a route of its own, and before the first segmented one is built.
    pub field: Option<Box<FlowField>>,
    /// If the field is segmented: which tiles it needs, and the one that is being built over those.
    pub segments: Option<Box<Segments>>,
    next_field: Option<Box<FlowField>>,
    /// Whether units may follow the field yet.
    pub is_ready: bool,
    /// The field changed in this tick, so earlier costs no longer compare with its.
    pub is_rerouted: bool,
    /// Counts down the ticks after its goal has moved. Until then, being near it is not arriving.
    pub unrest: u8,
    /// Its field is for an earlier place of the goal.
    pub is_outdated: bool,
    options: FieldOptions,
    /// The cost below which there is just room for everyone who stops here.
    pub gathering_cost: f32,
    /// The distance within which there is. Over traffic, costs alone would let a gathering sprawl.
    gathering_reach: f32,
    /// The area of those bodies, in cells, when these were measured.
    measured_area: f64,
}

impl Destination {
    /// `radius` is in world units.
    pub fn new(
        map: &Map,
        target: &Target,
        radius: f32,
        simd: SimdLevel,
        sectors: Option<&Sectors>,
    ) -> Self {
        let (flee, cost_limit) =
            (target.flight.is_some(), target.flight.map(|distance| distance + RIM));
        let mut destination = Self {
            areas: Vec::new(),
            on_arrival: target.on_arrival,
            tolerance: 0.0,
            standoff: 0.0,
            radius: radius / map.cell_size(),
            field: None,
            segments: None,
            next_field: None,
            options: FieldOptions { radius, simd, flee, cost_limit, ..FieldOptions::default() },
            is_rerouted: false,
            unrest: 0,
            is_outdated: false,
            is_ready: false,
            gathering_cost: -1.0,
            gathering_reach: 0.0,
            measured_area: 0.0,
        };
        destination.aim_at(map, target);
        match sectors.filter(|_| !flee) {
            _ if target.navigation == Navigation::Path => {}
            Some(sectors) => {
                destination.segments =
                    Some(Box::new(Segments::new(sectors, field_goals(&destination.areas))))
            }
            None => destination.field = Some(Box::new(destination.start_field(map))),
        }
        destination
    }

    /// Its field leads to the old areas until it is built again.
    pub fn aim_at(&mut self, map: &Map, target: &Target) {
        self.areas.clear();
        self.areas
            .extend(target.areas.iter().map(|&rect| Area { rect, cells: map.cells_under(rect) }));
        self.on_arrival = target.on_arrival;
        let is_exact = target.stands_in || target.on_arrival == OnArrival::Stop;
        (self.tolerance, self.standoff) = match target.leader_radius {
            Some(radius) => (CAUGHT_UP_WITHIN, CAUGHT_UP_WITHIN * radius),
            None => (if is_exact { STOPS_WITHIN } else { LEAVES_WITHIN }, 0.0),
        };
    }

    /// Has a segmented field that is not whole plan for the present areas, and says whether it is one.
    pub fn move_segments(&mut self) -> bool {
        let segments = self.segments.as_mut().filter(|segments| !segments.is_whole());
        segments.map(|segments| segments.move_goals(field_goals(&self.areas))).is_some()
    }

    pub fn footing(&self, map: &Map) -> Arc<Footing> {
        map.footing(self.options.radius)
    }

    pub fn radius_in_world(&self) -> f32 {
        self.options.radius
    }

    pub fn flees(&self) -> bool {
        self.options.flee
    }

    /// Starts another field to the same goal.
    pub fn start_field(&self, map: &Map) -> FlowField {
        let confinement = self.segments.as_ref().and_then(|segments| segments.confinement());
        FlowField::start_within(map, &field_goals(&self.areas), &self.options, confinement)
    }

    /// Works on the field, within a `budget` of visits to tiles. A segmented one is planned over
    /// `sectors`, and built on `traffic`. Once all is done, it says whether the field was replaced.
    pub fn advance(
        &mut self,
        map: &Map,
        traffic: Option<&Map>,
        sectors: Option<&Sectors>,
        budget: &mut usize,
    ) -> Option<bool> {
        let finish = |field: &mut FlowField, budget: &mut usize| {
            *budget = field.run(field.ground_or_traffic(map, traffic), *budget, i64::MAX);
            field.is_complete().then_some(())
        };
        self.field.as_mut().map_or(Some(()), |field| finish(field, budget))?;
        if let (Some(segments), Some(sectors), None) =
            (&mut self.segments, sectors, &self.next_field)
            && segments.plan(sectors, map, self.field.as_deref(), budget)?
        {
            self.next_field = Some(Box::new(self.start_field(traffic.unwrap_or(map))));
        }
        self.next_field.as_mut().map_or(Some(()), |field| finish(field, budget))?;
        self.is_ready = true;
        Some(self.next_field.take().map(|next| self.field = Some(next)).is_some())
    }

    /// Starts again on the plain ground, if its field was built on traffic. Says whether it was.
    pub fn forget_traffic(&mut self, map: &Map) -> bool {
        let is_stale = self.fields().any(|field| !field.suits(map));
        if is_stale {
            (self.field, self.next_field, self.is_ready) =
                (Some(Box::new(self.start_field(map))), None, false);
        }
        is_stale
    }

    /// Whether a field over other tiles is on its way.
    pub fn is_moving_on(&self) -> bool {
        self.next_field.is_some()
    }

    /// Returns whether there is a field to repair.
    pub fn note_edit(&mut self, map: &Map, area: CellRect) -> bool {
        let reach = reach_of(self.radius);
        self.segments.iter_mut().for_each(|segments| segments.note_edit(area.grown(reach)));
        let mut is_affected = false;
        for field in self.fields() {
            field.note_edit(map, area).expect("the map keeps its size");
            is_affected |= !field.is_complete();
        }
        is_affected
    }

    pub fn fields(&mut self) -> impl Iterator<Item = &mut FlowField> {
        self.field.as_deref_mut().into_iter().chain(self.next_field.as_deref_mut())
    }

    pub fn memory(&self) -> usize {
        let fields = self.field.iter().chain(&self.next_field).map(|field| field.memory());
        fields.chain(self.segments.as_ref().map(|segments| segments.memory())).sum()
    }

    #[inline(always)]
    pub fn ready_field(&self) -> Option<&FlowField> {
        self.field.as_deref().filter(|_| self.is_ready)
    }

    /// The field has been replaced or repaired.
    pub fn reroute(&mut self) {
        (self.is_rerouted, self.measured_area) = (true, 0.0);
    }

    /// Keeps the gathering in step with the area of the bodies that come, in cells. Any field must be
    /// complete. Since all may come to the same one of several areas, each leaves room for all.
    pub fn update_gathering(&mut self, map: &Map, body_area: f64) {
        let has_drifted = (body_area - self.measured_area).abs() > 0.02 * self.measured_area;
        if self.on_arrival == OnArrival::Stop && has_drifted && !self.flees() {
            (self.measured_area, self.gathering_cost, self.gathering_reach) = (body_area, 0.0, 0.0);
            let taken = body_area + f64::from(std::f32::consts::PI * self.standoff * self.standoff);
            for &area in &self.areas {
                let Gathering { cost, reach } =
                    gathering::measure(map, self.field.as_deref(), &self.options, area, taken);
                self.gathering_cost = self.gathering_cost.max(cost);
                self.gathering_reach = self.gathering_reach.max(reach);
            }
        } else if self.on_arrival != OnArrival::Stop {
            self.gathering_cost = -1.0;
        }
    }

    pub fn is_within_gathering_reach(&self, position: Vec2) -> bool {
        self.areas
            .iter()
            .any(|area| position.distance(area.rect.centre()) <= self.gathering_reach + 1.0)
    }

    /// The area that is nearest in a straight line.
    pub fn nearest_area(&self, position: Vec2) -> Area {
        let distance = |area: &Area| area.rect.clamp(position).distance_squared(position);
        *self
            .areas
            .iter()
            .min_by(|a, b| distance(a).total_cmp(&distance(b)))
            .expect("a goal has an area")
    }

    /// The point that a unit at `position` makes for once it is near.
    pub fn aim_from(&self, area: Rect, position: Vec2) -> Vec2 {
        match self.on_arrival {
            // Those who stopped at an area's edge would shut out the rest.
            OnArrival::Stop => area.centre(),
            OnArrival::Leave | OnArrival::Pass => area.clamp(position),
        }
    }
}

fn field_goals(areas: &[Area]) -> Vec<FieldGoal> {
    areas.iter().map(|area| area.cells.into()).collect()
}
