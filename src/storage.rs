//! What the engine's state needs to be copied and saved.

use std::ops::{Deref, DerefMut};

/// Memory that no result depends on. A copy starts without it, and a snapshot leaves it out.
#[derive(Debug, Default)]
pub(crate) struct Scratchpad<T>(T);

impl<T: Default> Clone for Scratchpad<T> {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl<T> Deref for Scratchpad<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Scratchpad<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}
