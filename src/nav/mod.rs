//! Finding the way: flow fields for crowds, and routes for single agents.

mod destination;
pub(crate) mod field;
mod gathering;
mod itinerary;
pub(crate) mod lanes;
mod metric;
pub(crate) mod search;
pub(crate) mod sector;
pub(crate) mod way_back;

pub(crate) use destination::{Area, Destination, Target};
pub use destination::{Navigation, OnArrival};
pub(crate) use itinerary::{Itinerary, Traveller};
pub use metric::{Metric, UnknownMetric};
