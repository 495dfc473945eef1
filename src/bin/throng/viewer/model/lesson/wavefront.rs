//! A flow field, one ring at a time: costs become distances, then arrows, and then a crowd's way.

use throng::{Cell, Directions, FieldOptions, FlowField, Map, Metric, Vec2};

/// In cells a second, and the most that a walker covers before it reads its arrow again.
const WALKING_SPEED: f32 = 2.0;
const STRIDE: f32 = 0.05;
/// Where in each cell its walkers start.
const STARTS: [Vec2; 3] = [Vec2::new(0.27, 0.3), Vec2::new(0.74, 0.42), Vec2::new(0.43, 0.75)];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    Costs,
    Distances,
    Arrows,
    Crowd,
}

pub struct WaveLesson {
    pub metric: Metric,
    pub directions: Directions,
    pub step: usize,
    pub field: FlowField,
    /// From the goal outwards. None is empty.
    pub rings: Vec<Vec<Cell>>,
    /// The positions of those who have not arrived. The board's cells are 1 wide.
    pub walkers: Vec<Vec2>,
}

impl WaveLesson {
    pub fn new(map: &Map, goal: Cell, metric: Metric, directions: Directions) -> Self {
        let options = FieldOptions { metric, directions, ..FieldOptions::default() };
        let mut field =
            FlowField::start(map, &[goal.into()], &options).expect("it is on the board");
        let rings = std::iter::from_fn(|| field.step_ring(map).expect("the board keeps its size"));
        let rings = rings.filter(|ring| !ring.is_empty()).collect();
        Self { metric, directions, step: 0, field, rings, walkers: Vec::new() }
    }

    /// The same lesson, at the same stage, on another board.
    pub(super) fn on(&self, map: &Map, goal: Cell) -> Self {
        let mut lesson = Self::new(map, goal, self.metric, self.directions);
        lesson.go_to(match self.stage() {
            Stage::Costs | Stage::Distances => self.step.min(lesson.rings.len()),
            Stage::Arrows => lesson.last_step() - 1,
            Stage::Crowd => lesson.last_step(),
        });
        lesson
    }

    pub fn last_step(&self) -> usize {
        self.rings.len() + 2
    }

    pub fn stage(&self) -> Stage {
        match self.last_step() - self.step {
            _ if self.step == 0 => Stage::Costs,
            0 => Stage::Crowd,
            1 => Stage::Arrows,
            _ => Stage::Distances,
        }
    }

    /// The rings that the wave has passed.
    pub fn reached(&self) -> &[Vec<Cell>] {
        &self.rings[..self.step.min(self.rings.len())]
    }

    pub fn explanation(&self) -> String {
        match (self.stage(), self.directions) {
            (Stage::Costs, _) => "Each cell has a cost. A step between two cells costs its length \
                                  times the mean of theirs. The wave starts at the goal, with 0."
                .to_owned(),
            (Stage::Distances, _) => {
                let ring = &self.rings[self.step - 1];
                let from = self.field.cost(ring[0]).unwrap_or(0.0).floor();
                format!(
                    "The wave reaches the cells whose distance is from {from} to under {}. Each takes \
                     the least sum of a neighbour's distance and the step from there.",
                    from + 1.0
                )
            }
            (Stage::Arrows, Directions::LowestNeighbour) => {
                "Each arrow points to the neighbour through which the goal is cheapest.".to_owned()
            }
            (Stage::Arrows, _) => "Each arrow points down the slope of the distances round it, so \
                                   it can take any angle."
                .to_owned(),
            (Stage::Crowd, _) => format!(
                "Nobody searches: each walker only reads the arrows under it. {} are on their way.",
                self.walkers.len()
            ),
        }
    }

    pub(super) fn go_to(&mut self, step: usize) {
        self.step = step.min(self.last_step());
        let cells = self.rings.iter().flatten().filter(|_| self.stage() == Stage::Crowd);
        let corners = cells.map(|cell| Vec2::new(cell.x as f32, cell.y as f32));
        self.walkers = corners.flat_map(|corner| STARTS.map(|start| corner + start)).collect();
    }

    pub(super) fn walk(&mut self, seconds: f32) {
        let distance = (seconds * WALKING_SPEED).min(10.0);
        let (strides, field) = ((distance / STRIDE).ceil(), &self.field);
        for _ in 0..strides as usize {
            self.walkers.retain_mut(|at| {
                *at += field.direction_at(*at) * distance / strides;
                field.cost(Cell::new(at.x as i32, at.y as i32)) != Some(0.0)
            });
        }
    }
}
