//! Where a body of one size can stand.

use std::sync::OnceLock;

use super::clearance::Clearance;
use super::{BitGrid, Regions};

/// The cells at whose centre a body fits. It can walk between any two that share a side.
#[derive(Clone, Debug)]
pub(crate) struct Footing {
    pub(super) needs: Clearance,
    pub cells: BitGrid,
    pub(super) regions: OnceLock<Regions>,
}

impl Footing {
    pub(super) fn new(needs: Clearance, cells: BitGrid) -> Self {
        Self { needs, cells, regions: OnceLock::new() }
    }

    pub fn size_class(&self) -> u16 {
        self.needs
    }

    pub fn regions(&self) -> &Regions {
        self.regions.get_or_init(|| Regions::label(&self.cells))
    }
}
