//! The ways that the units took.

use std::collections::HashMap;
use std::io;

use throng::{Event, Scene, Study, Unit, UnitId, Vec2};

use crate::picture::plan::{self, Legend};
use crate::picture::svg::Svg;
use crate::picture::{self, Camera, Canvas, palette};

/// More tracks than this would hide each other.
const MOST_TRACKS: usize = 2000;
const MOST_CROWDS_NAMED: usize = 24;
/// In pixels. Drawing shorter strokes would make a slow unit's track darker than a fast one's.
const SHORTEST_STROKE: f32 = 4.0;

/// They are drawn as the run goes, so a long run takes no more memory than a short one.
pub struct Tracks {
    camera: Camera,
    canvas: Canvas,
    /// One unit in this many is followed.
    stride: u32,
    /// Where each track has got to, on the canvas.
    ends: HashMap<UnitId, Vec2>,
    opacity: f32,
    crowds: Vec<String>,
    /// In seconds.
    start: f64,
}

impl Tracks {
    pub fn new(scene: &Scene, study: &Study) -> Self {
        let (camera, mut canvas) = plan::canvas_for(scene.map());
        picture::draw_map(&mut canvas, camera, scene.map());
        let stride = study.units().div_ceil(MOST_TRACKS).max(1);
        let count = study.units().div_ceil(stride);
        Self {
            camera,
            canvas,
            stride: stride as u32,
            ends: HashMap::new(),
            opacity: (5.0 / (count as f32).sqrt()).min(1.0),
            crowds: scene.crowd_names().take(MOST_CROWDS_NAMED).map(String::from).collect(),
            start: study.seconds(),
        }
    }

    pub fn sample(&mut self, study: &Study) {
        for unit in study.simulation().units() {
            if study.number_of(unit.id).is_some_and(|number| number.is_multiple_of(self.stride)) {
                self.extend(&unit, SHORTEST_STROKE);
            }
        }
    }

    /// Leads the tracks of those who arrived in this tick to their very end.
    pub fn note_arrivals(&mut self, study: &Study) {
        for event in study.simulation().events() {
            if let Event::Arrived(unit) = event
                && self.ends.contains_key(&unit.id)
            {
                self.extend(unit, 0.0);
            }
        }
    }

    fn extend(&mut self, unit: &Unit, shortest: f32) {
        let (at, colour) = (self.camera.to_screen(unit.position), palette::crowd(unit.user_data));
        match self.ends.get(&unit.id) {
            None => self.canvas.disc(at, 2.5, colour),
            Some(end) if end.distance(at) < shortest => return,
            Some(&end) => self.canvas.line(end, at, 1.6, colour, self.opacity),
        }
        self.ends.insert(unit.id, at);
    }

    pub fn draw(&self, study: &Study) -> io::Result<Svg> {
        let who = match self.stride {
            1 => "Every unit".to_owned(),
            stride => format!("One unit in {stride}"),
        };
        let period = plan::period(self.start, study);
        let remark = format!("{who} {period}, from the dot where it started");
        let keys =
            (0..).zip(&self.crowds).map(|(crowd, name)| (palette::crowd(crowd), name.as_str()));
        plan::page(study, &self.canvas, ["Tracks", &remark], &Legend::Keys(keys.collect()))
    }
}
