//! Which cells are connected: union-find over the runs of each row.
//!
//! A diagonal step needs both cells beside it open, so four neighbours decide it for every metric.

use super::{BitGrid, Cell, CellRect};

/// A connected part of the open ground. Regions are numbered from 0 in reading order.
pub(crate) type Region = u32;

/// A stretch of open cells in one row.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Run {
    pub first: i32,
    pub last: i32,
    pub region: Region,
}

#[derive(Clone, Debug)]
pub(crate) struct Regions {
    runs: Vec<Run>,
    /// Where each row starts in `runs`, and where the last one ends.
    row_starts: Vec<u32>,
    sizes: Vec<u32>,
}

impl Regions {
    pub fn label(open: &BitGrid) -> Self {
        // Until `number_roots`, a run's `region` is the index of its parent, which is never later.
        let mut runs: Vec<Run> = Vec::new();
        let mut row_starts = vec![0];
        let mut above = 0;
        for y in 0..open.height() {
            let row_start = runs.len();
            for (first, last) in open.runs(y) {
                let this = runs.len();
                runs.push(Run { first, last, region: this as u32 });
                while above < row_start && runs[above].last < first {
                    above += 1;
                }
                for touching in above..row_start {
                    if runs[touching].first > last {
                        break;
                    }
                    let (a, b) = (root(&mut runs, touching), root(&mut runs, this));
                    runs[a.max(b)].region = a.min(b) as u32;
                }
            }
            above = row_start;
            row_starts.push(runs.len() as u32);
        }
        let sizes = number_roots(&mut runs);
        Self { runs, row_starts, sizes }
    }

    /// The region of `cell`, or `None` if it is not open.
    pub fn at(&self, cell: Cell) -> Option<Region> {
        let row = self.row(cell.y);
        let run = row.get(row.partition_point(|run| run.last < cell.x))?;
        (run.first <= cell.x).then_some(run.region)
    }

    /// The open cell nearest to `cell`, and its region.
    pub fn foothold(&self, cell: Cell) -> Option<(Cell, Region)> {
        let with_region = |cell: Cell| Some((cell, self.at(cell)?));
        with_region(cell).or_else(|| with_region(self.nearest(cell, |_| true)?))
    }

    /// The region with the most cells, and how many it has.
    pub fn largest(&self) -> Option<(Region, usize)> {
        (0..).zip(self.sizes.iter().map(|&size| size as usize)).max_by_key(|&(_, size)| size)
    }

    /// How many cells each region has.
    pub fn sizes(&self) -> &[u32] {
        &self.sizes
    }

    pub fn row(&self, y: i32) -> &[Run] {
        match usize::try_from(y).ok().and_then(|y| self.row_starts.get(y..y + 2)) {
            Some(&[start, end]) => &self.runs[start as usize..end as usize],
            _ => &[],
        }
    }

    /// The runs that cross `area`, cut to it, each with its row.
    pub fn runs_in(&self, area: CellRect) -> impl Iterator<Item = (i32, Run)> {
        (area.min.y.max(0)..=area.max.y.min(self.height() - 1)).flat_map(move |y| {
            let row = self.row(y);
            row[row.partition_point(|run| run.last < area.min.x)..]
                .iter()
                .take_while(move |run| run.first <= area.max.x)
                .map(move |&run| {
                    let (first, last) = (run.first.max(area.min.x), run.last.min(area.max.x));
                    (y, Run { first, last, ..run })
                })
        })
    }

    /// The cell nearest to `target` in any region that passes `wanted`.
    pub fn nearest(&self, target: Cell, wanted: impl Fn(Region) -> bool) -> Option<Cell> {
        let middle = target.y.clamp(0, self.height() - 1);
        let mut best = (u64::MAX, None);
        for rows in 0..self.height() {
            if (rows as u64).pow(2) > best.0 {
                break;
            }
            for y in [middle - rows, middle + rows] {
                let row = self.row(y);
                let (left, right) = row.split_at(row.partition_point(|run| run.last < target.x));
                let left = left.iter().rev().find(|run| wanted(run.region));
                let right = right.iter().find(|run| wanted(run.region));
                for run in left.into_iter().chain(right) {
                    let cell = Cell::new(target.x.clamp(run.first, run.last), y);
                    if best.1.is_none() || cell.distance_squared(target) < best.0 {
                        best = (cell.distance_squared(target), Some(cell));
                    }
                }
            }
        }
        best.1
    }

    fn height(&self) -> i32 {
        self.row_starts.len() as i32 - 1
    }
}

fn root(runs: &mut [Run], mut index: usize) -> usize {
    while runs[index].region as usize != index {
        runs[index].region = runs[runs[index].region as usize].region;
        index = runs[index].region as usize;
    }
    index
}

/// Replaces parent links with region numbers, and counts each region's cells.
fn number_roots(runs: &mut [Run]) -> Vec<u32> {
    let mut sizes = Vec::new();
    for index in 0..runs.len() {
        let parent = runs[index].region as usize;
        runs[index].region = if parent == index {
            sizes.push(0);
            sizes.len() as Region - 1
        } else {
            runs[parent].region
        };
        let run = runs[index];
        sizes[run.region as usize] += (run.last - run.first + 1) as u32;
    }
    sizes
}
