//! Finding the way: flow fields for crowds.

mod destination;
pub(crate) mod field;
pub(crate) mod lanes;
mod metric;

pub(crate) use destination::Destination;
pub use destination::OnArrival;
pub use metric::{Metric, UnknownMetric};
