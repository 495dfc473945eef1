//! Which cells are connected: union-find over the runs of each row.
//!
//! A diagonal step needs both cells beside it open, so four neighbours decide it for every metric.

use std::collections::HashSet;

use super::{BitGrid, Cell, CellRect};

/// A connected part of the open ground. Regions are numbered from 0.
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
    rows: Vec<Vec<Run>>,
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
        Self {
            rows: row_starts
                .array_windows()
                .map(|&[start, end]| runs[start as usize..end as usize].to_vec())
                .collect(),
            sizes,
        }
    }

    /// Follows an edit that joins and parts nothing, and says whether it was one. `window` holds the
    /// edit and some ground round it, of which `before` has the old cells.
    pub fn follow_edit(&mut self, open: &BitGrid, window: CellRect, before: &BitGrid) -> bool {
        let (old, new) = (Self::label(before), Self::label(&open.crop(window)));
        // For each of the window's new parts: the one old part that it overlaps, and its region.
        let mut heirs: Vec<Option<(Region, Region)>> = vec![None; new.sizes.len()];
        for (y, run) in new.runs_in(before.bounds()) {
            for (_, shared) in
                old.runs_in(CellRect::new(Cell::new(run.first, y), Cell::new(run.last, y)))
            {
                let region = self.at(window.min.offset(shared.first, y)).expect("it was open");
                if heirs[run.region as usize].get_or_insert((shared.region, region)).0
                    != shared.region
                {
                    return false;
                }
            }
        }
        let parts: HashSet<Region> = heirs.iter().flatten().map(|&(part, _)| part).collect();
        if parts.len() != new.sizes.len() || parts.len() != old.sizes.len() {
            return false;
        }

        let heirs: Vec<(Region, Region)> = heirs.into_iter().flatten().collect();
        for (&size, &(part, region)) in new.sizes.iter().zip(&heirs) {
            self.sizes[region as usize] =
                self.sizes[region as usize] + size - old.sizes[part as usize];
        }
        for y in window.min.y..=window.max.y {
            let in_window = |x: i32| {
                new.at(Cell::new(x - window.min.x, y - window.min.y))
                    .map(|part| heirs[part as usize].1)
            };
            let (old_row, mut next) = (std::mem::take(&mut self.rows[y as usize]), 0);
            self.rows[y as usize] = (open.runs(y))
                .map(|(first, last)| {
                    next += old_row[next..].iter().take_while(|run| run.last < first).count();
                    Run {
                        first,
                        last,
                        region: in_window(first).unwrap_or_else(|| old_row[next].region),
                    }
                })
                .collect();
        }
        true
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
        self.rows.get(y as usize).map_or(&[], Vec::as_slice)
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
        self.rows.len() as i32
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
