//! Reading and writing files.

mod alphabet;

mod error;
mod format;
mod grid;
mod lines;
mod map_file;
mod moving_ai;
mod options;
#[cfg(feature = "png")]
mod plan;
mod queries;
mod source;
mod table;
#[cfg(feature = "tiled")]
mod tmx;
mod trajectory;

pub use error::LoadError;
pub(crate) use error::quoted;
pub use format::MapFormat;
pub use map_file::{MapFile, MapObject, Role};
pub use options::MapOptions;
pub use queries::Query;
pub(crate) use source::read_text;
pub use trajectory::TrajectoryWriter;
