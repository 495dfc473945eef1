//! Drawing on the processor, into plain pixels. The same code fills the window and picture files.

mod camera;
mod canvas;
mod layers;
pub mod palette;
mod search;

pub use camera::Camera;
pub use canvas::Canvas;
pub use layers::{draw_field, draw_map};
pub use search::{draw_route, draw_search};
