//! Strokes of the brush, which can be undone.

use throng::{Cell, CellRect, Map};

/// A block of cells and their cost.
pub type Patch = (CellRect, u8);

#[derive(Default)]
pub struct Painting {
    /// In the order in which they were laid.
    patches: Vec<Patch>,
    /// Where in `patches` each stroke begins.
    strokes: Vec<usize>,
    undone: Vec<Vec<Patch>>,
    /// Where the brush is, and whether this stroke has laid anything yet.
    brush: Option<(Cell, bool)>,
}

/// The cells under a square brush that is `width` cells wide.
pub fn under_brush(centre: Cell, width: i32) -> CellRect {
    let min = centre.offset(-(width - 1) / 2, -(width - 1) / 2);
    CellRect::new(min, min.offset(width - 1, width - 1))
}

impl Painting {
    pub fn patches(&self) -> &[Patch] {
        &self.patches
    }

    pub fn can_undo(&self) -> bool {
        !self.strokes.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.undone.is_empty()
    }

    /// Moves the brush to `cell` with no gap, or sets it down there. Returns the new patches.
    pub fn stroke_to(&mut self, cell: Cell, width: i32, cost: u8, bounds: CellRect) -> Vec<Patch> {
        let (mut at, has_begun) = self.brush.unwrap_or((cell, false));
        if self.brush.is_some() && at == cell {
            return Vec::new();
        }
        let mut blocks = vec![under_brush(at, width)];
        let (from, span) = (at, (cell.x - at.x, cell.y - at.y));
        // One axis at a time, so that a thin line of erased wall can be walked along.
        while at != cell {
            let done = ((at.x - from.x).abs(), (at.y - from.y).abs());
            let is_across = (2 * done.0 + 1) * span.1.abs() < (2 * done.1 + 1) * span.0.abs();
            at = if is_across {
                at.offset(span.0.signum(), 0)
            } else {
                at.offset(0, span.1.signum())
            };
            let (block, last) = (under_brush(at, width), blocks.len() - 1);
            match joined(blocks[last], block) {
                Some(both) => blocks[last] = both,
                None => blocks.push(block),
            }
        }
        let on_map = blocks.into_iter().filter_map(|block| block.intersection(bounds));
        let patches: Vec<_> = on_map.map(|block| (block, cost)).collect();
        if !has_begun && !patches.is_empty() {
            self.strokes.push(self.patches.len());
            self.undone.clear();
        }
        self.brush = Some((cell, has_begun || !patches.is_empty()));
        patches.iter().for_each(|&patch| self.lay(patch));
        patches
    }

    pub fn lift(&mut self) {
        self.brush = None;
    }

    /// Takes back the last stroke. Returns the patches that restore the map, which began as `base`.
    pub fn undo(&mut self, base: &Map) -> Vec<Patch> {
        self.lift();
        let Some(start) = self.strokes.pop() else { return Vec::new() };
        let (stroke, mut repairs) = (self.patches.split_off(start), Vec::new());
        for &(area, _) in &stroke {
            let cells: Vec<_> = area.cells().collect();
            let runs = cells.chunk_by(|&a, &b| a.y == b.y && base.cost(a) == base.cost(b));
            repairs.extend(
                runs.map(|run| (CellRect::new(run[0], run[run.len() - 1]), base.cost(run[0]))),
            );
            let older = self.patches.iter();
            repairs
                .extend(older.filter_map(|&(cells, cost)| Some((cells.intersection(area)?, cost))));
        }
        self.undone.push(stroke);
        repairs
    }

    /// Returns the patches to lay again.
    pub fn redo(&mut self) -> Vec<Patch> {
        self.lift();
        let Some(stroke) = self.undone.pop() else { return Vec::new() };
        self.strokes.push(self.patches.len());
        self.patches.extend(&stroke);
        stroke
    }

    /// A straight part of a stroke is kept as one patch.
    fn lay(&mut self, (block, cost): Patch) {
        let start = self.strokes[self.strokes.len() - 1];
        let last = self.patches[start..].last_mut().filter(|last| last.1 == cost);
        match last.and_then(|last| Some((joined(last.0, block)?, last))) {
            Some((both, last)) => last.0 = both,
            None => self.patches.push((block, cost)),
        }
    }
}

/// The block that two make together, if they are in line. They must touch.
fn joined(a: CellRect, b: CellRect) -> Option<CellRect> {
    let is_in_line =
        (a.min.x, a.max.x) == (b.min.x, b.max.x) || (a.min.y, a.max.y) == (b.min.y, b.max.y);
    is_in_line.then(|| CellRect {
        min: Cell::new(a.min.x.min(b.min.x), a.min.y.min(b.min.y)),
        max: Cell::new(a.max.x.max(b.max.x), a.max.y.max(b.max.y)),
    })
}
