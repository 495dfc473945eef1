//! What is known of each unit by its id. A tick touches this only when something happens to one.

use std::sync::OnceLock;

use super::types::{UnitId, UnitState};
use crate::crowd::Crowd;

#[derive(Clone, Copy, Debug)]
pub(super) struct Record {
    /// Rises when the unit goes, so that its id stops matching.
    generation: u32,
    pub state: UnitState,
    /// It walks to a stand-in for a goal that it cannot reach.
    pub is_cut_off: bool,
    pub user_data: u64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Roster {
    records: Vec<Record>,
    free_slots: Vec<u32>,
    /// Each slot's index in the crowd. Every sort changes them, so they are found only on demand.
    indices: OnceLock<Vec<u32>>,
}

impl Roster {
    pub fn len(&self) -> usize {
        self.records.len() - self.free_slots.len()
    }

    pub fn reserve(&mut self, more: usize) {
        self.records.reserve(more.saturating_sub(self.free_slots.len()));
    }

    pub fn enrol(&mut self, user_data: u64) -> UnitId {
        let fresh = Record { generation: 0, state: UnitState::Idle, is_cut_off: false, user_data };
        let slot = self.free_slots.pop().unwrap_or_else(|| {
            self.records.push(fresh);
            self.records.len() as u32 - 1
        });
        let record = &mut self.records[slot as usize];
        *record = Record { generation: record.generation, ..fresh };
        self.id(slot)
    }

    pub fn strike(&mut self, slot: u32) {
        let record = &mut self.records[slot as usize];
        record.generation = record.generation.wrapping_add(1);
        self.free_slots.push(slot);
    }

    pub fn id(&self, slot: u32) -> UnitId {
        UnitId { slot, generation: self.record(slot).generation }
    }

    pub fn record(&self, slot: u32) -> &Record {
        &self.records[slot as usize]
    }

    pub fn set_state(&mut self, slot: u32, state: UnitState) {
        self.records[slot as usize].state = state;
    }

    pub fn set_cut_off(&mut self, slot: u32, is_cut_off: bool) {
        self.records[slot as usize].is_cut_off = is_cut_off;
    }

    /// Where the unit is in the crowd's columns, unless it is gone.
    pub fn index_of(&self, id: UnitId, crowd: &Crowd) -> Option<usize> {
        self.records.get(id.index()).filter(|record| record.generation == id.generation)?;
        let indices = self.indices.get_or_init(|| {
            let mut indices = vec![0; self.records.len()];
            crowd.members().for_each(|(index, slot)| indices[slot as usize] = index as u32);
            indices
        });
        // No unit has index 0, so an id from another simulation finds nothing in a free slot.
        Some(indices[id.index()] as usize)
            .filter(|&index| index > 0 && crowd.slot(index) == id.slot)
    }

    pub fn note_index(&mut self, slot: u32, index: usize) {
        if let Some(indices) = self.indices.get_mut() {
            indices.resize(self.records.len(), 0);
            indices[slot as usize] = index as u32;
        }
    }

    pub fn forget_indices(&mut self) {
        self.indices.take();
    }
}
