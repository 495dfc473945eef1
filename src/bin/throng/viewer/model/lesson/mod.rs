//! Two lessons on one small board. Each is a row of steps, along which the learner moves freely.

mod astar;
mod wavefront;

use throng::{Cell, Directions, Heuristic, Map, Metric};

use super::painting::{Painting, Patch};
use crate::viewer::action::Mode;
pub use astar::SearchLesson;
pub use wavefront::{Stage, WaveLesson};

const BOARD: &str = "
    ................
    .......#........
    .......#........
    ....####...55...
    .......#..5555..
    .......#..555...
    .......#........
    .......#....##..
    ....####....#...
    ............#...
    ................";
const ENDS: [Cell; 2] = [Cell::new(2, 5), Cell::new(14, 5)];
const STEPS_A_SECOND: f32 = 5.0;

pub struct Lessons {
    /// The board before any painting.
    pub(super) blank: Map,
    pub map: Map,
    pub(super) painting: Painting,
    /// The start and the goal.
    pub ends: [Cell; 2],
    pub search: SearchLesson,
    pub wave: WaveLesson,
    pub is_playing: bool,
    /// The part of a step that has passed.
    owed: f32,
}

impl Lessons {
    pub fn new() -> Self {
        let map = Map::from_rows(BOARD).expect("the board is a map");
        Self {
            search: SearchLesson::new(&map, ENDS, Metric::Octile, Heuristic::Octile, 0),
            wave: WaveLesson::new(&map, ENDS[1], Metric::TenFourteen, Directions::LowestNeighbour),
            blank: map.clone(),
            map,
            painting: Painting::default(),
            ends: ENDS,
            is_playing: false,
            owed: 0.0,
        }
    }

    pub fn step(&self, mode: Mode) -> usize {
        if mode == Mode::AStar { self.search.step } else { self.wave.step }
    }

    pub fn last_step(&self, mode: Mode) -> usize {
        if mode == Mode::AStar { self.search.last_step } else { self.wave.last_step() }
    }

    pub(super) fn seek(&mut self, mode: Mode, step: usize) {
        self.is_playing = false;
        self.go_to(mode, step);
    }

    pub(super) fn toggle_play(&mut self, mode: Mode) {
        if self.step(mode) == self.last_step(mode) {
            self.seek(mode, 0);
        }
        self.is_playing ^= true;
    }

    pub(super) fn advance(&mut self, mode: Mode, seconds: f32) {
        if self.is_playing {
            let due = self.owed + seconds * STEPS_A_SECOND * self.pace(mode);
            self.owed = due.fract();
            if due >= 1.0 {
                self.go_to(mode, self.step(mode) + due as usize);
            }
            self.is_playing = self.step(mode) < self.last_step(mode);
        }
        match mode {
            Mode::AStar => self.search.walk(seconds),
            Mode::Wavefront => self.wave.walk(seconds),
            Mode::Play | Mode::Compare => {}
        }
    }

    /// Moves the start or the goal, but not into a wall.
    pub(super) fn place(&mut self, start: Option<Cell>, goal: Option<Cell>) {
        let open =
            |cell: Option<Cell>, old: Cell| cell.filter(|&at| self.map.is_open(at)).unwrap_or(old);
        let ends = [open(start, self.ends[0]), open(goal, self.ends[1])];
        if std::mem::replace(&mut self.ends, ends) != ends {
            self.rework();
        }
    }

    pub(super) fn fill(&mut self, patches: &[Patch]) {
        patches.iter().for_each(|&(cells, cost)| self.map.fill(cells, cost));
        self.rework();
    }

    pub(super) fn measure(&mut self, mode: Mode, metric: Metric) {
        *if mode == Mode::AStar { &mut self.search.metric } else { &mut self.wave.metric } = metric;
        self.rework();
    }

    pub(super) fn estimate(&mut self, heuristic: Heuristic) {
        self.search.heuristic = heuristic;
        self.rework();
    }

    pub(super) fn direct(&mut self, rule: Directions) {
        self.wave.directions = rule;
        self.rework();
    }

    /// Playing lingers on the steps that change the whole board.
    fn pace(&self, mode: Mode) -> f32 {
        if mode == Mode::Wavefront && self.wave.stage() != Stage::Distances { 0.15 } else { 1.0 }
    }

    fn go_to(&mut self, mode: Mode, step: usize) {
        let SearchLesson { metric, heuristic, .. } = self.search;
        match mode {
            Mode::AStar => {
                self.search = SearchLesson::new(&self.map, self.ends, metric, heuristic, step)
            }
            Mode::Wavefront => self.wave.go_to(step),
            Mode::Play | Mode::Compare => {}
        }
    }

    /// After a change each lesson stays where it was, so that the effect shows at once.
    fn rework(&mut self) {
        let is_over = self.search.step > 0 && self.search.step == self.search.last_step;
        self.go_to(Mode::AStar, if is_over { usize::MAX } else { self.search.step });
        self.wave = self.wave.on(&self.map, self.ends[1]);
    }
}
