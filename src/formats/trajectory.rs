//! Tracks in the text format that PedPy loads.

use core::fmt::NumBuffer;
use std::io::{self, Write};

use glam::Vec2;
use rayon::prelude::*;

use crate::simulation::{Simulation, UnitId};

/// Rows that one thread turns into text at a time.
const ROWS_PER_JOB: usize = 4096;

/// Writes frames of positions as `id frame x y` rows, in the order of the ids.
#[derive(Debug)]
pub struct TrajectoryWriter<W> {
    out: W,
    frame: u64,
    rows: Vec<(u32, Vec2)>,
    texts: Vec<Vec<u8>>,
}

impl<W: Write> TrajectoryWriter<W> {
    /// Writes the header, for this many frames to a simulated second.
    pub fn new(mut out: W, frames_per_second: f32) -> io::Result<Self> {
        write!(out, "# framerate: {frames_per_second}\n# id frame x/m y/m\n")?;
        Ok(Self { out, frame: 0, rows: Vec::new(), texts: Vec::new() })
    }

    /// Writes where every unit is now, to a ten-thousandth of a world unit. `id_of` names each unit,
    /// as [`Study::number_of`](crate::Study::number_of) does.
    pub fn write_frame(
        &mut self,
        simulation: &Simulation,
        id_of: impl Fn(UnitId) -> u32,
    ) -> io::Result<()> {
        // By their index, units are in order already unless some have come after others left.
        const GONE: (u32, Vec2) = (0, Vec2::NAN);
        self.rows.fill(GONE);
        for unit in simulation.units() {
            self.rows.resize(self.rows.len().max(unit.id.index() + 1), GONE);
            self.rows[unit.id.index()] = (id_of(unit.id), unit.position);
        }
        self.rows.retain(|(_, position)| !position.is_nan());
        self.rows.par_sort_unstable_by_key(|&(id, _)| id);

        self.texts.resize(self.rows.len().div_ceil(ROWS_PER_JOB), Vec::new());
        self.rows.par_chunks(ROWS_PER_JOB).zip(&mut self.texts).for_each(|(rows, text)| {
            text.clear();
            rows.iter().for_each(|&(id, position)| push_row(text, id, self.frame, position));
        });
        self.frame += 1;
        self.texts.iter().try_for_each(|text| self.out.write_all(text))
    }

    /// Gives back what it wrote to.
    pub fn into_inner(self) -> W {
        self.out
    }
}

/// Formatting whole numbers is several times faster than rounding floats to four places.
fn push_row(text: &mut Vec<u8>, id: u32, frame: u64, position: Vec2) {
    let mut digits = NumBuffer::new();
    text.extend_from_slice(u64::from(id).format_into(&mut digits).as_bytes());
    text.push(b' ');
    text.extend_from_slice(frame.format_into(&mut digits).as_bytes());
    for coordinate in position.to_array() {
        let scaled = (f64::from(coordinate) * 1e4 + 0.5) as u64;
        text.push(b' ');
        text.extend_from_slice((scaled / 10_000).format_into(&mut digits).as_bytes());
        text.push(b'.');
        text.extend_from_slice(
            &(10_000 + scaled % 10_000).format_into(&mut digits).as_bytes()[1..],
        );
    }
    text.push(b'\n');
}
