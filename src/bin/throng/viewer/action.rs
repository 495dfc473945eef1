//! All that a user can do. Keys, the mouse and the panel make these, and only the model carries them out.

use std::path::PathBuf;

use throng::{Directions, Heuristic, Metric, Vec2};

use super::engine::Colouring;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    Play,
    AStar,
    Wavefront,
    Compare,
}

impl Mode {
    pub const ALL: [Self; 4] = [Self::Play, Self::AStar, Self::Wavefront, Self::Compare];

    pub fn is_lesson(self) -> bool {
        matches!(self, Self::AStar | Self::Wavefront)
    }

    /// The first is the one that it starts with.
    pub fn tools(self) -> &'static [Tool] {
        use Tool::*;
        match self {
            Self::Play => &[Target, Select, Follow, Pan, Add, Remove, Wall, Terrain, Erase],
            Self::AStar => &[Target, Start, Wall, Terrain, Erase],
            Self::Wavefront => &[Target, Wall, Terrain, Erase],
            Self::Compare => &[Target, Pan],
        }
    }
}

/// What the left button does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tool {
    Target,
    Start,
    Select,
    Follow,
    Pan,
    Add,
    Remove,
    Wall,
    Terrain,
    Erase,
}

/// What colours the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Overlay {
    Plain,
    Cost,
    Distance,
    Density,
    Clearance,
}

impl Overlay {
    pub const ALL: [Self; 5] =
        [Self::Plain, Self::Cost, Self::Distance, Self::Density, Self::Clearance];
}

/// Positions are in points from the top left corner of the map's pane.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// `None` if the cursor is not over the map.
    Hover(Option<Vec2>),
    Press(Vec2),
    Drag(Vec2),
    Release,
    Pan(Vec2),
    Zoom {
        factor: f32,
        about: Vec2,
    },
    Fit,

    TogglePause,
    Forward,
    Back,
    /// Goes to this step of a lesson.
    Seek(usize),
    /// An index of the speeds.
    Speed(usize),
    Faster,
    Slower,
    Reset,

    Enter(Mode),
    Use(Tool),
    /// In cells.
    Brush(i32),
    GrowBrush,
    ShrinkBrush,
    TerrainCost(u8),
    Undo,
    Redo,
    /// The factors on the count, speed and radius. They take effect on the next reset.
    Scale([f64; 3]),
    Rivals(usize),

    Show(Overlay),
    NextOverlay,
    ToggleArrows,
    ToggleSectors,
    Colour(Colouring),
    NextColouring,
    Crowd(usize),
    NextCrowd,

    Measure(Metric),
    Estimate(Heuristic),
    Direct(Directions),

    Open(PathBuf),
    AskToOpen,
    AskToSave,
    /// The file name that is typed into a dialog so far.
    Name(String),
    Confirm,
    /// Closes the dialog or the notice, or else drops the selection.
    Cancel,
    ToggleHelp,
    Screenshot,
    Quit,
}
