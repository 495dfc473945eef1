//! Every key, in one table that the controller, the help and the buttons' hints all read.

use super::action::{Action, Mode, Tool};

/// The characters that are typed, or a key with Ctrl, or a key's name.
#[derive(Clone, Copy, PartialEq)]
pub enum Chord {
    Typed(&'static str),
    Ctrl(char),
    Named(&'static str),
}

pub struct Binding(pub Chord, pub Action, pub &'static str);

use Chord::{Ctrl, Named, Typed};

pub const GROUPS: [(&str, &[Binding]); 4] = [
    (
        "Time and modes",
        &[
            Binding(Named("Space"), Action::TogglePause, "Pause or play"),
            Binding(Typed("."), Action::Forward, "One tick, or one step on"),
            Binding(Typed(","), Action::Back, "One step back in a lesson"),
            Binding(Typed("+="), Action::Faster, "Faster"),
            Binding(Typed("-"), Action::Slower, "Slower"),
            Binding(Typed("R"), Action::Reset, "Reset"),
            Binding(Typed("1"), Action::Enter(Mode::Play), "Play the scene"),
            Binding(Typed("2"), Action::Enter(Mode::AStar), "The A* lesson"),
            Binding(Typed("3"), Action::Enter(Mode::Wavefront), "The wavefront lesson"),
            Binding(Typed("4"), Action::Enter(Mode::Compare), "Compare A* with a field"),
        ],
    ),
    (
        "Tools",
        &[
            Binding(Typed("T"), Action::Use(Tool::Target), "Click or drag the target"),
            Binding(Typed("G"), Action::Use(Tool::Start), "Place the start of A*"),
            Binding(Typed("B"), Action::Use(Tool::Select), "Box units, to order just those"),
            Binding(Typed("F"), Action::Use(Tool::Follow), "Click a unit to follow it"),
            Binding(Typed("J"), Action::Use(Tool::Pan), "Drag the map"),
            Binding(Typed("U"), Action::Use(Tool::Add), "Brush units in"),
            Binding(Typed("X"), Action::Use(Tool::Remove), "Brush units away"),
            Binding(Typed("Q"), Action::Use(Tool::Wall), "Paint walls"),
            Binding(Typed("M"), Action::Use(Tool::Terrain), "Paint costly terrain"),
            Binding(Typed("E"), Action::Use(Tool::Erase), "Paint plain ground"),
            Binding(Typed("["), Action::ShrinkBrush, "Smaller brush"),
            Binding(Typed("]"), Action::GrowBrush, "Larger brush"),
        ],
    ),
    (
        "Seeing",
        &[
            Binding(Typed("0"), Action::Fit, "Fit the map"),
            Binding(Typed("O"), Action::NextOverlay, "Next overlay"),
            Binding(Typed("V"), Action::ToggleArrows, "Direction arrows"),
            Binding(Typed("K"), Action::ToggleSectors, "Sectors and portals"),
            Binding(Typed("C"), Action::NextColouring, "Next colouring of units"),
            Binding(Typed("N"), Action::NextCrowd, "Next crowd's field"),
        ],
    ),
    (
        "Files",
        &[
            Binding(Ctrl('O'), Action::AskToOpen, "Open a scene or a map"),
            Binding(Ctrl('S'), Action::AskToSave, "Save the scene"),
            Binding(Ctrl('Z'), Action::Undo, "Undo a stroke"),
            Binding(Ctrl('Y'), Action::Redo, "Redo it"),
            Binding(Typed("P"), Action::Screenshot, "Save a screenshot"),
            Binding(Typed("H?"), Action::ToggleHelp, "This help"),
            Binding(Named("Escape"), Action::Cancel, "Close, deselect, stop following"),
            Binding(Ctrl('Q'), Action::Quit, "Quit"),
        ],
    ),
];

/// What is held or moved, and so has no one action.
pub const GESTURES: [(&str, &str); 4] = [
    ("Wheel", "Zoom to the cursor"),
    ("Right drag", "Pan"),
    ("Arrows, WASD", "Pan"),
    ("Drop a file", "Open it"),
];

pub fn bindings() -> impl Iterator<Item = &'static Binding> {
    GROUPS.iter().flat_map(|(_, bindings)| *bindings)
}

/// What an action does and its key, if it has one.
pub fn hint(action: &Action) -> Option<String> {
    let Binding(chord, _, meaning) = bindings().find(|binding| binding.1 == *action)?;
    Some(format!("{meaning} ({})", chord.label()))
}

impl Chord {
    pub fn label(self) -> String {
        match self {
            Typed(characters) => {
                characters.chars().map(String::from).collect::<Vec<_>>().join(" or ")
            }
            Ctrl(letter) => format!("Ctrl+{letter}"),
            Named(name) => name.to_owned(),
        }
    }
}
