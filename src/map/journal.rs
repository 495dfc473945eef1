//! The latest edits of a map, by which whatever was worked out from it can catch up.

use std::collections::VecDeque;
use std::sync::Arc;

use super::CellRect;

/// Whoever has missed more edits than this starts again.
const MOST_EDITS: usize = 4096;

/// Names one state of a map. Only clones of that state share it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Revision(Arc<()>);

impl PartialEq for Revision {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Edit {
    pub area: CellRect,
    /// Some cell became open or cheaper, so routes may have become shorter.
    pub eases: bool,
    pub moves_walls: bool,
    /// It is known to have joined and parted no regions, for any body.
    pub keeps_regions: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Journal {
    current: Revision,
    /// Each with the revision that it was made to.
    edits: VecDeque<(Revision, Edit)>,
}

impl Journal {
    pub fn revision(&self) -> &Revision {
        &self.current
    }

    pub(super) fn record(&mut self, edit: Edit) {
        if self.edits.len() == MOST_EDITS {
            self.edits.pop_front();
        }
        self.edits.push_back((std::mem::take(&mut self.current), edit));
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
