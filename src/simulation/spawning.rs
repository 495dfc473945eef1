//! Adding and removing units.

use std::ops::Range;

use glam::Vec2;

use super::Simulation;
use super::types::{SimulationError, UnitDef, UnitId, check_range};
use crate::crowd::fixed::{self, QUANTA_PER_CELL};
use crate::crowd::{Body, HIGHEST_PRIORITY, Habits};
use crate::map::{Cell, CellRect, Rect, sight};

/// In cells. Below these, rounding to quanta would show.
const LEAST_RADIUS: f32 = 0.01;
const SHORTEST_STEP: f32 = 0.0005;
/// In cells. With the largest radius, this is as far as a unit can look for walls.
pub(super) const LONGEST_STEP: f32 = 16.0;
/// In seconds. With a longer start, a unit could seem blocked before it had gained any ground.
const STARTING_TIMES: [f32; 2] = [1e-6, 60.0];
const LONGEST_TIME_GAP: f32 = 5.0;

impl Simulation {
    /// Adds an idle unit. If its body would be in a wall, it goes on the nearest free ground.
    pub fn spawn(&mut self, position: Vec2, def: &UnitDef) -> Result<UnitId, SimulationError> {
        Ok(self.spawn_many([(position, *def)])?[0])
    }

    /// Adds many units as [`spawn`](Self::spawn) does. If one is refused, none is added.
    pub fn spawn_many(
        &mut self,
        units: impl IntoIterator<Item = (Vec2, UnitDef)>,
    ) -> Result<Vec<UnitId>, SimulationError> {
        let mut bodies = Vec::new();
        for (position, def) in units {
            if self.len() + bodies.len() == Self::MAX_UNITS {
                return Err(SimulationError::TooManyUnits);
            }
            bodies.push((self.body_at(position, &def)?, def));
        }
        self.roster.reserve(bodies.len());
        let enrol = |(body, def): (Body, UnitDef)| {
            (self.roster.enrol(def.user_data).slot, body, habits_of(&def))
        };
        let bodies: Vec<_> = bodies.into_iter().map(enrol).collect();
        self.add_bodies(&bodies);
        Ok(bodies.iter().map(|&(slot, ..)| self.roster.id(slot)).collect())
    }

    /// Each comes with its slot. Returns their indices.
    pub(super) fn add_bodies(&mut self, bodies: &[(u32, Body, Habits)]) -> Range<usize> {
        for same_size in bodies.chunk_by(|a, b| a.1.radius == b.1.radius) {
            self.destinations.atlas.survey_for(
                &self.map,
                same_size[0].1.radius / QUANTA_PER_CELL * self.map.cell_size(),
            );
        }
        let indices = self.crowd.add(bodies.iter().copied());
        bodies
            .iter()
            .zip(indices.clone())
            .for_each(|(body, index)| self.roster.note_index(body.0, index));
        indices
    }

    /// Takes a unit out of the simulation.
    pub fn remove(&mut self, id: UnitId) -> Result<(), SimulationError> {
        self.remove_at(self.index_of(id)?);
        Ok(())
    }

    /// Takes many out. If one no longer exists, none is removed.
    pub fn remove_many(&mut self, units: &[UnitId]) -> Result<(), SimulationError> {
        self.indices_of(units)?.into_iter().for_each(|index| self.remove_at(index));
        Ok(())
    }

    pub(super) fn remove_at(&mut self, index: usize) {
        self.release(index);
        self.roster.strike(self.crowd.slot(index));
        self.crowd.remove(index);
    }

    /// Ends a unit's order, if it has one.
    pub(super) fn release(&mut self, index: usize) {
        if let Some(destination) = self.stop_walking(index) {
            self.destinations.leave(destination, self.crowd.body(index).radius / QUANTA_PER_CELL);
        }
        self.routing.assign(self.crowd.slot(index), None);
        self.note_change();
    }

    /// Counts a unit out of those who walk, and returns the destination that it is bound to.
    pub(super) fn stop_walking(&mut self, index: usize) -> Option<usize> {
        let destination = self.crowd.destination(index)?;
        if self.crowd.rest(index) {
            self.destinations.stop_walking(destination);
        }
        Some(destination)
    }

    pub(super) fn check_radius(&self, radius: f32) -> Result<(), SimulationError> {
        check_range(
            "radius",
            radius,
            LEAST_RADIUS * self.map.cell_size(),
            self.map.largest_radius(),
        )
    }

    pub(crate) fn check_unit(&self, def: &UnitDef) -> Result<(), SimulationError> {
        let cell_a_tick = self.map.cell_size() / self.settings.tick;
        self.check_radius(def.radius)?;
        check_range("speed", def.speed, SHORTEST_STEP * cell_a_tick, LONGEST_STEP * cell_a_tick)?;
        let [most, least] = STARTING_TIMES.map(|seconds| def.speed / seconds);
        def.acceleration.map_or(Ok(()), |value| check_range("acceleration", value, least, most))?;
        check_range("time gap", def.time_gap, 0.0, LONGEST_TIME_GAP)?;
        check_range("priority", def.priority.into(), 0.0, HIGHEST_PRIORITY.into())
    }

    /// Refuses a point or an area that has no part on the map.
    pub(crate) fn check_on_map(&self, area: Rect) -> Result<(), SimulationError> {
        let size = self.map.world_size();
        if area.is_valid() && area.max.cmpge(Vec2::ZERO).all() && area.min.cmple(size).all() {
            Ok(())
        } else {
            let place = if area.max.is_finite() { area.min } else { area.max };
            Err(SimulationError::OffMap { place, size })
        }
    }

    fn body_at(&self, position: Vec2, def: &UnitDef) -> Result<Body, SimulationError> {
        self.check_unit(def)?;
        self.check_on_map(position.into())?;
        let cell = self.map.cell_size();
        let position = self.free_ground_near(position / cell, def.radius)?;
        Ok(Body {
            position: fixed::from_cells(position),
            radius: def.radius / cell * QUANTA_PER_CELL,
            speed: def.speed / cell * self.settings.tick * QUANTA_PER_CELL,
        })
    }

    /// `point` and the answer are in cells.
    pub(super) fn free_ground_near(
        &self,
        point: Vec2,
        radius: f32,
    ) -> Result<Vec2, SimulationError> {
        let radius_in_cells = radius / self.map.cell_size();
        let (footing, own) = (self.map.footing(radius), Cell::containing(point));
        let is_clear = |to: Vec2, share: f32| {
            sight::is_clear(self.map.walkable(), point, to, share * radius_in_cells)
        };
        // A wide body may fit a gap in which it fits no cell's centre. No route would lead it out.
        let has_footing = |cell: Cell| footing.cells.get(cell) && is_clear(cell.centre(), 0.5);
        if is_clear(point, 0.999)
            && (footing.cells.get(own) || CellRect::from(own).grown(1).cells().any(has_footing))
        {
            return Ok(point);
        }
        let centre = footing
            .regions()
            .nearest(own, |_| true)
            .ok_or(SimulationError::NoRoom(radius))?
            .centre();
        let leeway = (0.5 - radius_in_cells).max(0.0);
        Ok(point.clamp(centre - leeway, centre + leeway))
    }
}

fn habits_of(&UnitDef { speed, acceleration, time_gap, priority, .. }: &UnitDef) -> Habits {
    Habits { starting_time: acceleration.map(|rate| speed / rate), time_gap, priority }
}
