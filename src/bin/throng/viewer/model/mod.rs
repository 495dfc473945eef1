//! All of the viewer's state. It knows nothing of the window.

mod document;
mod jobs;
pub mod lesson;
pub mod painting;
#[cfg(test)]
mod tests;
mod tools;
mod viewport;

use std::path::Path;

use throng::{Map, Scene, Vec2};

use super::action::{Action, Mode, Overlay, Tool};
use super::engine::{Colouring, Command, Engine, Frame, Interest, World};
use document::Document;
pub use jobs::Dialog;
use jobs::{Job, Successor};
use lesson::Lessons;
use painting::Painting;
use tools::Grip;
pub use viewport::Viewport;

/// Times real time. The viewer starts at 1.
pub const SPEEDS: [f32; 8] = [0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, f32::INFINITY];
pub const WIDEST_BRUSH: i32 = 128;
/// A unit this many points from the cursor counts as hovered.
const HOVER_REACH: f32 = 3.0;
const SECONDS_OF_NEWS: f32 = 5.0;

pub struct Notice {
    pub text: String,
    /// An error stays until it is dismissed.
    pub is_error: bool,
    age: f32,
}

impl Notice {
    pub fn news(text: impl ToString) -> Self {
        Self { text: text.to_string(), is_error: false, age: 0.0 }
    }

    pub fn error(text: impl ToString) -> Self {
        Self { is_error: true, ..Self::news(text) }
    }
}

pub struct Model {
    pub mode: Mode,
    pub document: Document,
    engine: Engine,
    rivals: Option<Engine>,
    pub rival_count: usize,
    pub lessons: Lessons,
    scene_view: Viewport,
    board_view: Viewport,

    pub is_paused: bool,
    /// An index of [`SPEEDS`].
    pub speed: usize,

    pub tool: Tool,
    pub brush: i32,
    pub terrain_cost: u8,
    pub cursor: Option<Vec2>,
    pub grip: Option<Grip>,

    pub overlay: Overlay,
    pub shows_arrows: bool,
    pub shows_sectors: bool,
    pub colouring: Colouring,
    /// Whose field is shown, and whom new units join.
    pub crowd: usize,

    pub jobs: Vec<Job>,
    pub dialog: Option<Dialog>,
    /// What the user was about to do before choosing to save first.
    after_saving: Option<Successor>,
    pub notice: Option<Notice>,
    pub wants_screenshot: bool,
    is_quitting: bool,
    /// Smoothed, in seconds.
    pub frame_time: f32,
}

impl Model {
    pub fn new(name: &Path, scene: Scene) -> Result<Self, String> {
        let lessons = Lessons::new();
        Ok(Self {
            mode: Mode::Play,
            engine: Engine::start(vec![World::playing(&scene)?]),
            rivals: None,
            rival_count: 2000,
            scene_view: Viewport::of(scene.map()),
            board_view: Viewport::of(&lessons.map),
            document: Document::new(name, scene),
            lessons,
            is_paused: false,
            speed: SPEEDS.partition_point(|&speed| speed < 1.0),
            tool: Tool::Target,
            brush: 4,
            terrain_cost: 5,
            cursor: None,
            grip: None,
            overlay: Overlay::Plain,
            shows_arrows: false,
            shows_sectors: false,
            colouring: Colouring::Crowd,
            crowd: 0,
            jobs: Vec::new(),
            dialog: None,
            after_saving: None,
            notice: None,
            wants_screenshot: false,
            is_quitting: false,
            frame_time: 0.0,
        })
    }

    /// The crowd that is shown. There is none in a lesson, or while a comparison is set up.
    pub fn frame(&self) -> Option<&Frame> {
        self.active_engine().map(|engine| &engine.frame)
    }

    pub fn map(&self) -> &Map {
        if self.mode.is_lesson() { &self.lessons.map } else { &self.engine.frame.snapshots[0].map }
    }

    pub fn viewport(&self) -> &Viewport {
        if self.mode.is_lesson() { &self.board_view } else { &self.scene_view }
    }

    pub fn painting(&self) -> &Painting {
        if self.mode.is_lesson() { &self.lessons.painting } else { &self.document.painting }
    }

    pub fn is_running(&self) -> bool {
        if self.mode.is_lesson() { self.lessons.is_playing } else { !self.is_paused }
    }

    /// What the engine is asked to show.
    pub fn interest(&self) -> Interest {
        let (is_play, camera) = (self.mode == Mode::Play, self.scene_view.camera);
        let shows = |overlay: Overlay| is_play && self.overlay == overlay;
        Interest {
            colouring: if is_play { self.colouring } else { Colouring::Crowd },
            crowd: self.crowd,
            field: shows(Overlay::Distance)
                || is_play && (self.shows_arrows || self.cursor.is_some()),
            sectors: is_play && self.shows_sectors,
            density: shows(Overlay::Density),
            clearance: shows(Overlay::Clearance),
            cursor: (self.cursor.filter(|_| is_play))
                .map(|cursor| (camera.to_world(cursor), HOVER_REACH / camera.scale)),
        }
    }

    /// `pane` is the size of the map's pane, in points.
    pub fn advance(&mut self, elapsed: f32, pane: Vec2) {
        self.frame_time += (elapsed - self.frame_time) * (4.0 * elapsed).min(1.0);
        self.notice.take_if(|notice| {
            notice.age += elapsed;
            !notice.is_error && notice.age > SECONDS_OF_NEWS
        });
        self.finish_jobs();
        self.viewport_mut().resize(pane);
        self.lessons.advance(self.mode, elapsed * SPEEDS[self.speed].min(64.0));

        let (interest, pace) =
            (self.interest(), if self.is_paused { 0.0 } else { SPEEDS[self.speed] });
        let of_scene =
            self.engine.exchange(if self.mode == Mode::Play { pace } else { 0.0 }, interest);
        let of_rivals = self.rivals.as_mut().and_then(|rivals| rivals.exchange(pace, interest));
        if let Some(refusal) = of_scene.or(of_rivals) {
            self.notice = Some(Notice::error(refusal));
        }
        let frame = &self.engine.frame;
        if let Some(followed) =
            frame.snapshots[0].followed.as_ref().filter(|_| self.mode == Mode::Play)
        {
            self.scene_view
                .centre_on(followed.unit.position - followed.unit.velocity * frame.lag());
        }
    }

    pub fn apply(&mut self, action: Action) {
        let (mode, is_lesson) = (self.mode, self.mode.is_lesson());
        match action {
            Action::Hover(cursor) => self.cursor = cursor,
            Action::Press(at) => self.press(at),
            Action::Drag(at) => self.drag(at),
            Action::Release => self.release(),
            Action::Pan(points) => self.steer().pan(points),
            Action::Zoom { factor, about } => self.viewport_mut().zoom(factor, about),
            Action::Fit => self.steer().fit(),

            Action::TogglePause if is_lesson => self.lessons.toggle_play(mode),
            Action::TogglePause => self.is_paused ^= true,
            Action::Forward if is_lesson => self.lessons.seek(mode, self.lessons.step(mode) + 1),
            Action::Forward => {
                self.is_paused = true;
                self.command(Command::Tick);
            }
            Action::Back => self.lessons.seek(mode, self.lessons.step(mode).saturating_sub(1)),
            Action::Seek(step) => self.lessons.seek(mode, step),
            Action::Speed(speed) => self.speed = speed.min(SPEEDS.len() - 1),
            Action::Faster => self.apply(Action::Speed(self.speed + 1)),
            Action::Slower => self.apply(Action::Speed(self.speed.saturating_sub(1))),
            Action::Reset if is_lesson => self.lessons.seek(mode, 0),
            Action::Reset if mode == Mode::Compare => self.compare(),
            Action::Reset => self.restart(),

            Action::Enter(other) if other != mode => self.enter(other),
            Action::Use(tool) if mode.tools().contains(&tool) => {
                self.release();
                self.tool = tool;
            }
            Action::Enter(_) | Action::Use(_) => {}
            Action::Brush(width) => self.brush = width.clamp(1, WIDEST_BRUSH),
            Action::GrowBrush => self.apply(Action::Brush(self.brush * 2)),
            Action::ShrinkBrush => self.apply(Action::Brush(self.brush / 2)),
            Action::TerrainCost(cost) => self.terrain_cost = cost,
            Action::Undo | Action::Redo if mode == Mode::Compare => {}
            Action::Undo => self.undo(),
            Action::Redo => self.redo(),
            Action::Scale(factors) => self.document.scale = factors,
            Action::Rivals(count) => self.rival_count = count,

            Action::Show(overlay) => self.overlay = overlay,
            Action::NextOverlay => self.overlay = after(self.overlay, &Overlay::ALL),
            Action::ToggleArrows => self.shows_arrows ^= true,
            Action::ToggleSectors => self.shows_sectors ^= true,
            Action::Colour(colouring) => self.colouring = colouring,
            Action::NextColouring => self.colouring = after(self.colouring, &Colouring::ALL),
            Action::Crowd(crowd) => self.crowd = crowd,
            Action::NextCrowd => {
                self.crowd = (self.crowd + 1) % self.document.scene.crowds().count().max(1);
            }

            Action::Measure(metric) => self.lessons.measure(mode, metric),
            Action::Estimate(heuristic) => self.lessons.estimate(heuristic),
            Action::Direct(rule) => self.lessons.direct(rule),

            Action::Open(name) => self.open(name),
            Action::AskToOpen => self.dialog = Some(Dialog::Open(String::new())),
            Action::AskToSave => self.ask_to_save(),
            Action::Name(typed) => {
                if let Some(Dialog::Open(name) | Dialog::Save(name)) = &mut self.dialog {
                    *name = typed;
                }
            }
            Action::Confirm => self.confirm(),
            Action::Cancel => self.cancel(),
            Action::ToggleHelp => self.dialog = self.dialog.is_none().then_some(Dialog::Help),
            Action::Screenshot => self.wants_screenshot = true,
            Action::Quit => self.leave_for(None),
        }
    }

    fn enter(&mut self, mode: Mode) {
        self.release();
        (self.mode, self.tool, self.rivals) = (mode, mode.tools()[0], None);
        self.lessons.is_playing = false;
        if mode == Mode::Compare {
            self.compare();
        }
    }

    fn cancel(&mut self) {
        self.after_saving = None;
        if self.dialog.take().is_none() && self.notice.take().is_none() {
            self.command(Command::Select(None));
            self.command(Command::Follow(None));
        }
    }

    fn active_engine(&self) -> Option<&Engine> {
        if self.mode == Mode::Play { Some(&self.engine) } else { self.rivals.as_ref() }
    }

    fn command(&self, command: Command) {
        if let Some(engine) = self.active_engine() {
            engine.command(command);
        }
    }

    /// The viewport, for the user to move. It stops following a unit.
    fn steer(&mut self) -> &mut Viewport {
        if self.engine.frame.snapshots[0].followed.take().is_some() {
            self.engine.command(Command::Follow(None));
        }
        self.viewport_mut()
    }

    fn viewport_mut(&mut self) -> &mut Viewport {
        if self.mode.is_lesson() { &mut self.board_view } else { &mut self.scene_view }
    }

    fn painting_mut(&mut self) -> &mut Painting {
        if self.mode.is_lesson() { &mut self.lessons.painting } else { &mut self.document.painting }
    }
}

fn after<T: Copy + PartialEq>(current: T, all: &[T]) -> T {
    all.iter().copied().skip_while(|&item| item != current).nth(1).unwrap_or(all[0])
}
