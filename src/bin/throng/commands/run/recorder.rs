//! The files that a run writes.

use std::io::{self, Write};

use throng::{Scene, Study, TrajectoryWriter};

use super::Arguments;
use super::counts::Counts;
use super::film::Film;
use super::heat_map::HeatMap;
use super::tracks::Tracks;
use crate::commands::create_output;
use crate::failure::Failure;
use crate::output::{OutputFile, write_failure};
use crate::picture::svg::Svg;

/// The pictures look at the units about this often, in seconds.
const SAMPLED_EVERY: f32 = 0.2;

pub struct Recorder<'a> {
    arguments: &'a Arguments,
    ticks_between_samples: u64,
    trajectory: Option<TrajectoryWriter<OutputFile>>,
    heat_map: Option<(OutputFile, HeatMap)>,
    tracks: Option<(OutputFile, Tracks)>,
    counts: Option<(OutputFile, Counts)>,
    film: Option<Film>,
}

impl<'a> Recorder<'a> {
    pub fn new(arguments: &'a Arguments, scene: &Scene, study: &Study) -> Result<Self, Failure> {
        let tick = scene.settings.tick;
        let [heat_map, tracks, counts] = [&arguments.heat_map, &arguments.tracks, &arguments.chart]
            .map(|path| create_output(path.as_deref(), &["svg"]));
        let (heat_map, tracks, counts) = (heat_map?, tracks?, counts?);
        let trajectory = arguments.trajectory.as_deref().map(OutputFile::create).transpose()?;

        let trajectory = trajectory.zip(arguments.trajectory.as_deref()).map(|(file, path)| {
            let frame_rate = 1.0 / tick / arguments.every.get() as f32;
            TrajectoryWriter::new(file, frame_rate).map_err(|error| write_failure(path, error))
        });
        Ok(Self {
            arguments,
            ticks_between_samples: (SAMPLED_EVERY / tick).round().max(1.0) as u64,
            trajectory: trajectory.transpose()?,
            heat_map: heat_map.map(|file| (file, HeatMap::new(scene, study))),
            tracks: tracks.map(|file| (file, Tracks::new(scene, study))),
            counts: counts.map(|file| (file, Counts::default())),
            film: Film::new(&arguments.film, study)?,
        })
    }

    /// Call at the start, and after each tick.
    pub fn observe(&mut self, study: &Study) -> Result<(), Failure> {
        let ticks = study.simulation().ticks();
        if ticks.is_multiple_of(self.ticks_between_samples) {
            self.heat_map.iter_mut().for_each(|(_, heat_map)| heat_map.sample(study));
            self.tracks.iter_mut().for_each(|(_, tracks)| tracks.sample(study));
        }
        self.tracks.iter_mut().for_each(|(_, tracks)| tracks.note_arrivals(study));
        self.counts.iter_mut().for_each(|(_, counts)| counts.note_arrivals(study));
        self.film.iter_mut().try_for_each(|film| film.observe(study))?;
        match self.trajectory.as_mut().zip(self.arguments.trajectory.as_deref()) {
            Some((writer, path)) if ticks.is_multiple_of(self.arguments.every.get().into()) => {
                writer
                    .write_frame(study.simulation(), |id| study.number_of(id).unwrap_or(u32::MAX))
                    .map_err(|error| write_failure(path, error))
            }
            _ => Ok(()),
        }
    }

    pub fn finish(self, study: &Study, is_whole: bool) -> Result<(), Failure> {
        let finish = if is_whole { OutputFile::finish } else { OutputFile::finish_partial };
        self.trajectory.map_or(Ok(()), |writer| finish(writer.into_inner()))?;
        self.film.map_or(Ok(()), |film| finish(film.end(study)?))?;
        let pages: [Option<(OutputFile, io::Result<Svg>)>; 3] = [
            self.heat_map.map(|(file, heat_map)| (file, heat_map.draw(study))),
            self.tracks.map(|(file, tracks)| (file, tracks.draw(study))),
            self.counts.map(|(file, counts)| (file, Ok(counts.draw(study)))),
        ];
        pages.into_iter().flatten().try_for_each(|(mut file, page)| {
            let written = page.and_then(|page| write!(file, "{page}"));
            written.map_err(|error| write_failure(file.path(), error))?;
            finish(file)
        })
    }
}
