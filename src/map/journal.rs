//! The latest edits of a map, by which whatever was worked out from it can catch up.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::CellRect;

/// Whoever has missed more edits than this starts again.
const MOST_EDITS: usize = 4096;

/// Names one state of a map: a hash of its first costs, and of its edits since.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Revision(u64);

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Edit {
    pub area: CellRect,
    /// Some cell became open or cheaper, so routes may have become shorter.
    pub eases: bool,
    pub moves_walls: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Journal {
    current: Revision,
    /// Each with the revision that it was made to.
    edits: VecDeque<(Revision, Edit)>,
}

impl Journal {
    pub(super) fn starting_with(width: u32, costs: &[u8]) -> Self {
        Self { current: Revision(xxh3_64_with_seed(costs, width.into())), edits: VecDeque::new() }
    }

    pub fn revision(&self) -> Revision {
        self.current
    }

    pub(super) fn record(&mut self, edit: Edit, cost: u8) {
        if self.edits.len() == MOST_EDITS {
            self.edits.pop_front();
        }
        self.edits.push_back((self.current, edit));
        let CellRect { min, max } = edit.area;
        let words = [min.x, min.y, max.x, max.y, cost.into()].map(i32::to_le_bytes);
        self.current = Revision(xxh3_64_with_seed(words.as_flattened(), self.current.0));
    }

    /// The edits after `revision`, or `None` if that is too old or belongs to another map.
    pub fn since(
        &self,
        revision: &Revision,
    ) -> Option<impl Iterator<Item = Edit> + Clone + use<'_>> {
        let first = if *revision == self.current {
            self.edits.len()
        } else {
            self.edits.iter().rposition(|(before, _)| before == revision)?
        };
        Some(self.edits.range(first..).map(|&(_, edit)| edit))
    }
}
