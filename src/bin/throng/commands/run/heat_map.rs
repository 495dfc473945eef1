//! Where the crowd was dense, on average over a run.

use std::io;

use throng::{Cell, CellRect, Map, Scene, Study, Vec2};

use crate::picture::palette::{self, Colour, mix};
use crate::picture::plan::{self, Legend};
use crate::picture::plot::{Axis, round_number};
use crate::picture::svg::Svg;

/// A square is about this many radii wide, unless that makes too many along a side.
const SQUARE_IN_RADII: f32 = 2.4;
const MOST_SQUARES: f32 = 600.0;

pub struct HeatMap {
    side: f32,
    columns: usize,
    /// How often a unit's centre was seen in each square.
    sightings: Vec<u64>,
    samples: u64,
    /// In seconds.
    start: f64,
}

impl HeatMap {
    pub fn new(scene: &Scene, study: &Study) -> Self {
        let world = scene.map().world_size();
        let radius = scene.crowds().map(|(unit, _)| unit.radius).reduce(f32::min).unwrap_or(0.0);
        let least = (SQUARE_IN_RADII * radius).max(world.max_element() / MOST_SQUARES);
        let side = round_number(least.into()) as f32;
        let [columns, rows] = (world / side).to_array().map(|count| count as usize + 1);
        Self {
            side,
            columns,
            sightings: vec![0; columns * rows],
            samples: 0,
            start: study.seconds(),
        }
    }

    pub fn sample(&mut self, study: &Study) {
        self.samples += 1;
        for unit in study.simulation().units() {
            let square = self.square_at(unit.position);
            self.sightings[square] += 1;
        }
    }

    pub fn draw(&self, study: &Study) -> io::Result<Svg> {
        let map = study.simulation().map();
        let densities: Vec<f64> =
            (0..self.sightings.len()).map(|at| self.density(map, at)).collect();
        let highest = densities.iter().copied().fold(0.0, f64::max);
        let axis = Axis::covering(if highest > 0.0 { highest } else { 1.0 }, 0.0);

        let (camera, mut canvas) = plan::canvas_for(map);
        canvas.shade(|pixel| {
            let at = camera.to_world(pixel).min(map.world_size());
            if map.is_open(map.cell_at(at)) {
                colour(axis.share(densities[self.square_at(at)]) as f32)
            } else {
                palette::WALL
            }
        });
        let period = plan::period(self.start, study);
        let remark = format!("The mean {period}, in squares of {} m", self.side);
        let legend = Legend::Scale { name: "units/m²", axis: &axis, colour };
        plan::page(study, &canvas, ["Density", &remark], &legend)
    }

    fn square_at(&self, position: Vec2) -> usize {
        let square = position / self.side;
        square.y as usize * self.columns + square.x as usize
    }

    /// Over the open part of a square. A sliver counts as a quarter, lest one unit make it glare.
    fn density(&self, map: &Map, square: usize) -> f64 {
        if self.sightings[square] == 0 {
            return 0.0;
        }
        let corner = Vec2::new((square % self.columns) as f32, (square / self.columns) as f32);
        let probes = CellRect::new(Cell::new(0, 0), Cell::new(7, 7)).cells();
        let probes = probes.map(|probe| (Vec2::new(probe.x as f32, probe.y as f32) + 0.5) / 8.0);
        let open = probes.filter(|&probe| map.is_open(map.cell_at((corner + probe) * self.side)));
        let ground = (open.count() as f64 / 64.0).max(0.25) * f64::from(self.side).powi(2);
        self.sightings[square] as f64 / self.samples as f64 / ground
    }
}

/// It fades into the ground where hardly anyone has been.
fn colour(share: f32) -> Colour {
    mix(palette::GROUND, palette::heat(1.0 - share), (share * 25.0).min(1.0))
}
