//! All of the viewer's state. It knows nothing of the window.

use std::time::{Duration, Instant};

use throng::{Event, FlowField, Goal, LoadError, Scene, Simulation, Study, Vec2};

use crate::picture::Camera;

/// Times real time. The viewer starts at 1.
const SPEEDS: [f32; 7] = [0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0];
/// A frame stops taking ticks after this long, so that the window keeps answering.
const STEPPING_PER_FRAME: Duration = Duration::from_millis(25);
/// The closest view shows a cell, or a metre if that is smaller, this many pixels wide.
const CLOSEST_ZOOM: f32 = 400.0;

/// Positions are in pixels.
#[derive(Clone, Copy, Debug)]
pub enum Action {
    SendCrowd(Vec2),
    Pan(Vec2),
    Zoom { factor: f32, about: Vec2 },
    Fit,
    TogglePause,
    SingleTick,
    Faster,
    Slower,
    NextField,
    Restart,
    Quit,
}

pub struct Model {
    start: Study,
    pub study: Study,
    pub camera: Camera,
    pub screen: Vec2,
    /// Until the user moves the camera, it follows the window's size.
    is_fitted: bool,
    pub target: Option<Vec2>,
    /// How many units have no route to their goal.
    pub cut_off: usize,
    /// The crowd whose field is shown.
    pub field_of_crowd: Option<u64>,

    pub is_paused: bool,
    speed: usize,
    /// Simulated seconds that are due but not stepped yet.
    owed: f32,
    pub is_behind: bool,
    /// Smoothed, in seconds.
    pub tick_time: f32,
    pub frame_time: f32,
    pub has_quit: bool,
}

impl Model {
    pub fn new(scene: Scene) -> Result<Self, LoadError> {
        let start = scene.study()?;
        Ok(Self {
            study: start.clone(),
            start,
            camera: Camera { origin: Vec2::ZERO, scale: 1.0 },
            screen: Vec2::ONE,
            is_fitted: true,
            target: None,
            cut_off: 0,
            field_of_crowd: None,
            is_paused: false,
            speed: SPEEDS.partition_point(|&speed| speed < 1.0),
            owed: 0.0,
            is_behind: false,
            tick_time: 0.0,
            frame_time: 0.0,
            has_quit: false,
        })
    }

    pub fn simulation(&self) -> &Simulation {
        self.study.simulation()
    }

    pub fn speed(&self) -> f32 {
        SPEEDS[self.speed]
    }

    /// How many seconds the picture lags the last tick, so that units glide between ticks.
    pub fn lag(&self) -> f32 {
        (self.simulation().settings().tick - self.owed).max(0.0)
    }

    pub fn shown_field(&self) -> Option<&FlowField> {
        let crowd = self.field_of_crowd?;
        let mut members = self.simulation().units().filter(|unit| unit.user_data == crowd);
        members.find_map(|unit| self.simulation().field_of(unit.id))
    }

    pub fn resize(&mut self, screen: Vec2) {
        self.screen = screen.max(Vec2::ONE);
        if self.is_fitted {
            self.camera = self.fitted();
        }
    }

    pub fn apply(&mut self, action: Action) {
        match action {
            Action::SendCrowd(pixel) => self.send_crowd(pixel),
            Action::Pan(pixels) => self.look(self.camera.to_world(-pixels), self.camera.scale),
            Action::Zoom { factor, about } => {
                let farthest = self.fitted().scale / 2.0;
                let closest = CLOSEST_ZOOM / self.simulation().map().cell_size().min(1.0);
                let scale = (self.camera.scale * factor).min(closest).max(farthest);
                self.look(self.camera.to_world(about) - about / scale, scale);
            }
            Action::Fit => (self.camera, self.is_fitted) = (self.fitted(), true),
            Action::TogglePause => self.is_paused = !self.is_paused,
            Action::SingleTick => {
                self.is_paused = true;
                self.tick();
            }
            Action::Faster => self.speed = (self.speed + 1).min(SPEEDS.len() - 1),
            Action::Slower => self.speed = self.speed.saturating_sub(1),
            Action::NextField => {
                // After a click, all crowds share the one target.
                let is_later = |&crowd: &u64| {
                    self.field_of_crowd.is_none_or(|shown| crowd > shown && self.target.is_none())
                };
                self.field_of_crowd =
                    self.simulation().units().map(|unit| unit.user_data).filter(is_later).min();
            }
            Action::Restart => {
                self.study = self.start.clone();
                (self.target, self.cut_off) = (None, 0);
            }
            Action::Quit => self.has_quit = true,
        }
    }

    /// Takes the ticks that are due after a frame of this many seconds.
    pub fn advance(&mut self, elapsed: f32) {
        smooth(&mut self.frame_time, elapsed);
        if self.is_paused {
            return;
        }
        let (tick, start) = (self.simulation().settings().tick, Instant::now());
        self.owed += elapsed * self.speed();
        while self.owed >= tick && start.elapsed() < STEPPING_PER_FRAME {
            self.tick();
            self.owed -= tick;
        }
        self.is_behind = self.owed >= tick;
        self.owed = self.owed.min(tick);
    }

    fn tick(&mut self) {
        let start = Instant::now();
        self.study.step();
        smooth(&mut self.tick_time, start.elapsed().as_secs_f32());
        for event in self.study.simulation().events() {
            self.cut_off += usize::from(matches!(event, Event::Unreachable(_)));
        }
    }

    fn send_crowd(&mut self, pixel: Vec2) {
        let target =
            self.camera.to_world(pixel).clamp(Vec2::ZERO, self.simulation().map().world_size());
        let units: Vec<_> = self.simulation().units().map(|unit| unit.id).collect();
        if self.study.send(&units, Goal::stop_at(target)).is_ok() {
            (self.target, self.cut_off) = (Some(target), 0);
        }
    }

    fn fitted(&self) -> Camera {
        let world = self.simulation().map().world_size();
        let scale = (self.screen / world).min_element();
        Camera { origin: (world - self.screen / scale) / 2.0, scale }
    }

    /// Moves the camera, but never so far that the middle of the window leaves the map.
    fn look(&mut self, origin: Vec2, scale: f32) {
        let half = self.screen / scale / 2.0;
        let origin = origin.clamp(-half, self.simulation().map().world_size() - half);
        (self.camera, self.is_fitted) = (Camera { origin, scale }, false);
    }
}

fn smooth(average: &mut f32, sample: f32) {
    *average += (sample - *average) * if *average == 0.0 { 1.0 } else { 0.1 };
}

#[cfg(test)]
mod tests {
    use super::*;

    fn model() -> Model {
        let mut model = Model::new(Scene::built_in("door").unwrap()).unwrap();
        model.resize(Vec2::new(800.0, 600.0));
        model
    }

    #[test]
    fn zooming_keeps_the_point_under_the_cursor() {
        let (mut model, cursor) = (model(), Vec2::new(610.0, 220.0));
        let (point, scale) = (model.camera.to_world(cursor), model.camera.scale);
        model.apply(Action::Zoom { factor: 3.0, about: cursor });
        assert_eq!(model.camera.scale, 3.0 * scale);
        assert!(model.camera.to_world(cursor).distance(point) < 1e-4);
    }

    #[test]
    fn panning_drags_the_map_along_but_not_out_of_sight() {
        let mut model = model();
        let before = model.camera.to_screen(Vec2::ZERO);
        model.apply(Action::Pan(Vec2::new(30.0, -20.0)));
        assert!(
            model.camera.to_screen(Vec2::ZERO).distance(before + Vec2::new(30.0, -20.0)) < 1e-3
        );
        model.apply(Action::Pan(Vec2::splat(1e6)));
        assert!(model.camera.to_screen(Vec2::ZERO).distance(model.screen / 2.0) < 1e-3);
    }

    #[test]
    fn sources_and_events_play_and_restart() {
        let scene = "map.size = [9, 9]
            doors.gate = [0, 0, 1, 1]
            crowd = [{ count = 5, rate = 20 }]
            event = [{ at = 0.1, close = 'gate' }]";
        let mut model = Model::new(Scene::parse(scene).unwrap()).unwrap();
        let state = |model: &Model| (model.simulation().len(), model.simulation().map().costs()[0]);
        (0..3).for_each(|_| model.apply(Action::SingleTick));
        assert_eq!(state(&model), (4, 0));
        model.apply(Action::Restart);
        assert_eq!(state(&model), (1, 1));
    }

    #[test]
    fn time_passes_only_while_not_paused() {
        let mut model = model();
        model.advance(0.06);
        model.apply(Action::TogglePause);
        model.advance(1.0);
        assert_eq!(model.simulation().ticks(), 1);
        model.apply(Action::SingleTick);
        assert_eq!(model.simulation().ticks(), 2);
        model.apply(Action::Restart);
        assert_eq!(model.simulation().ticks(), 0);
    }
}
