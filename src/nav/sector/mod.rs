//! Large maps: sectors joined by portals, and fields that cover only the way that is needed.
//!
//! A sector is one tile of a field. A search over the portals finds the way roughly; the wavefront,
//! confined to the tiles along it, then finds it exactly, and knows nothing of portals.

mod corridor;
mod graph;
mod inspect;
mod landmarks;
mod portals;
mod search;
mod segments;
mod vista;

pub(crate) use graph::Changes;
pub use graph::Sectors;
pub(crate) use segments::Segments;
