//! Moving single units by hand.

use glam::Vec2;

use super::Simulation;
use super::spawning::LONGEST_STEP;
use super::types::{SimulationError, UnitId, check_range};
use crate::crowd::fixed::{self, QUANTA_PER_CELL};

impl Simulation {
    /// Puts a unit at a position, or on the nearest free ground. It keeps its order.
    pub fn set_position(&mut self, id: UnitId, position: Vec2) -> Result<(), SimulationError> {
        let (index, cell) = (self.index_of(id)?, self.map.cell_size());
        self.check_on_map(position.into())?;
        let radius = self.crowd.body(index).radius / QUANTA_PER_CELL * cell;
        let position = self.free_ground_near(position / cell, radius)?;
        self.crowd.place(index, fixed::from_cells(position));
        self.reconsider(vec![index]);
        if self.routing.get(id.slot).is_some() {
            self.routing.restart(id.slot);
        }
        self.note_change();
        Ok(())
    }

    /// Adds a velocity to a unit's own, as a blow does. It fades over about a quarter of a second,
    /// and so carries the unit as far as it would in that time. Walls and bodies still stop it.
    pub fn push(&mut self, id: UnitId, velocity: Vec2) -> Result<(), SimulationError> {
        let (index, step) = (self.index_of(id)?, self.step_of(velocity)?);
        let most = (LONGEST_STEP * QUANTA_PER_CELL - self.crowd.body(index).speed).max(0.0);
        self.crowd.change_control(index, |control| {
            control.push = (control.push + step).clamp_length_max(most)
        });
        self.note_change();
        Ok(())
    }

    /// Has a unit walk at this velocity, up to its own speed, until its next order or
    /// [`stop`](Self::stop). It slides along walls, and others of its priority make way for it.
    pub fn drive(&mut self, id: UnitId, velocity: Vec2) -> Result<(), SimulationError> {
        let (index, step) = (self.index_of(id)?, self.step_of(velocity)?);
        if self.crowd.control(index).is_none_or(|control| control.drive.is_none()) {
            self.stop(&[id])?;
        }
        self.crowd.change_control(index, |control| control.drive = Some(step));
        self.note_change();
        Ok(())
    }

    /// A velocity in quanta a tick.
    pub(super) fn step_of(&self, velocity: Vec2) -> Result<Vec2, SimulationError> {
        let cell_a_tick = self.map.cell_size() / self.settings.tick;
        check_range("velocity", velocity.length(), 0.0, LONGEST_STEP * cell_a_tick)?;
        Ok(velocity / cell_a_tick * QUANTA_PER_CELL)
    }
}
