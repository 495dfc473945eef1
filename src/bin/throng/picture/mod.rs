//! Drawing on the processor, into plain pixels or an SVG page. The same code fills the window and
//! picture files.

mod camera;
pub mod canvas;
pub mod heat;
pub mod layers;
pub mod palette;
pub mod plan;
pub mod plot;
mod search;
pub mod svg;
pub mod swarm;

pub use camera::Camera;
pub use canvas::Canvas;
pub use layers::{draw_field, draw_map};
pub use search::{draw_route, draw_search};
