//! What is known of each unit by its id. A tick touches this only when something happens to one.

use std::sync::{Mutex, OnceLock};

use super::types::UnitId;
use crate::crowd::Crowd;
use crate::storage::Scratchpad;

#[derive(Clone, Debug, Default)]
pub(super) struct Roster {
    /// By slot. It rises when the unit goes, so that its id stops matching.
    generations: Vec<u32>,
    user_data: Vec<u64>,
    free_slots: Vec<u32>,
    /// Each slot's index in the crowd. Every sort changes them, so they are found only on demand.
    indices: Scratchpad<OnceLock<Vec<u32>>>,
    /// The memory of the last ones.
    spare: Scratchpad<Mutex<Vec<u32>>>,
}

impl Roster {
    /// Each slot's generation and user data, and the free slots.
    pub fn to_parts(&self) -> (Vec<(u32, u64)>, Vec<u32>) {
        (
            self.generations.iter().copied().zip(self.user_data.iter().copied()).collect(),
            self.free_slots.clone(),
        )
    }

    pub fn from_parts(slots: &[(u32, u64)], free_slots: Vec<u32>) -> Self {
        let (generations, user_data) = slots.iter().copied().unzip();
        Self { generations, user_data, free_slots, ..Self::default() }
    }

    pub fn len(&self) -> usize {
        self.generations.len() - self.free_slots.len()
    }

    pub fn reserve(&mut self, more: usize) {
        let more = more.saturating_sub(self.free_slots.len());
        self.generations.reserve(more);
        self.user_data.reserve(more);
    }

    pub fn enrol(&mut self, user_data: u64) -> UnitId {
        let slot = self.free_slots.pop().unwrap_or_else(|| {
            self.generations.push(0);
            self.user_data.push(0);
            self.generations.len() as u32 - 1
        });
        self.user_data[slot as usize] = user_data;
        self.id(slot)
    }

    pub fn strike(&mut self, slot: u32) {
        self.generations[slot as usize] = self.generations[slot as usize].wrapping_add(1);
        self.free_slots.push(slot);
    }

    pub fn id(&self, slot: u32) -> UnitId {
        UnitId { slot, generation: self.generations[slot as usize] }
    }

    pub fn all_user_data(&self) -> &[u64] {
        &self.user_data
    }

    pub fn user_data(&self, slot: u32) -> u64 {
        self.user_data[slot as usize]
    }

    /// Where the unit is in the crowd's columns, unless it is gone.
    pub fn index_of(&self, id: UnitId, crowd: &Crowd) -> Option<usize> {
        self.generations.get(id.index()).filter(|&&generation| generation == id.generation)?;
        let indices = self.indices.get_or_init(|| {
            let mut indices =
                self.spare.lock().map(|mut spare| std::mem::take(&mut *spare)).unwrap_or_default();
            indices.clear();
            indices.resize(self.generations.len(), 0);
            crowd.members().for_each(|(index, slot)| indices[slot as usize] = index as u32);
            indices
        });
        // No unit has index 0, so an id from another simulation finds nothing in a free slot.
        Some(indices[id.index()] as usize)
            .filter(|&index| index > 0 && crowd.slot(index) == id.slot)
    }

    /// The same for a slot that is in use.
    pub fn index_in(&self, slot: u32, crowd: &Crowd) -> usize {
        self.index_of(self.id(slot), crowd).expect("the slot has a unit")
    }

    pub fn note_index(&mut self, slot: u32, index: usize) {
        if let Some(indices) = self.indices.get_mut() {
            indices.resize(self.generations.len(), 0);
            indices[slot as usize] = index as u32;
        }
    }

    pub fn forget_indices(&mut self) {
        if let Some(indices) = self.indices.take() {
            *self.spare = Mutex::new(indices);
        }
    }
}
