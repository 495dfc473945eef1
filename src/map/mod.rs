//! The ground: terrain costs, walls, and what follows from them.

mod bit_grid;
mod bodies;
mod clearance;
mod footing;
mod geometry;
mod grading;
mod journal;
mod regions;
pub(crate) mod sight;
pub(crate) mod stored;
#[cfg(test)]
mod tests;

use std::fmt;
use std::sync::{Arc, Mutex, OnceLock};

use glam::Vec2;

pub(crate) use bit_grid::{BitGrid, WINDOW};
use clearance::Clearance;
pub(crate) use clearance::reach_of;
pub(crate) use footing::Footing;
pub use geometry::{Cell, CellRect, Rect};
pub(crate) use grading::{Band, Share};
pub(crate) use journal::{Edit, Journal, Revision};
pub(crate) use regions::{Region, Regions};

/// Why a map could not be made.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum MapError {
    /// A side is 0 or longer than [`Map::MAX_SIDE`].
    #[error("a map is 1 to {max} cells a side, not {0}×{1}", max = Map::MAX_SIDE)]
    Size(u64, u64),
    /// The costs do not fill the grid.
    #[error("the map has {expected} cells, but {found} costs were given")]
    CostCount {
        /// Width times height.
        expected: usize,
        /// How many were given.
        found: usize,
    },
    /// The cell size is out of range.
    #[error("the cell size must be a number from 0.0001 to 1000000, not {0}")]
    CellSize(f32),
}

/// A grid of terrain costs. A cost of 0 is a wall, and so is everything off the map.
///
/// Costs from 1 to 255 say how much routes avoid a cell. They do not slow a unit that crosses it.
///
/// ```
/// use throng::{Cell, CellRect, Map};
///
/// let mut map = Map::new(64, 36)?.with_cell_size(0.5)?;
/// map.fill(CellRect::new(Cell::new(30, 0), Cell::new(30, 29)), Map::WALL);
/// assert!(!map.is_open(map.cell_at(throng::Vec2::new(15.2, 3.0))));
/// # Ok::<(), throng::MapError>(())
/// ```
pub struct Map {
    width: usize,
    cell_size: f32,
    /// Clones share them until one is edited.
    costs: Arc<Vec<u8>>,
    /// The cost that counts as one cell of plain ground.
    grade: u8,
    /// How many cells have each cost.
    census: Box<[u32; 256]>,
    /// The footing of any body that is no wider than a cell.
    open: Arc<Footing>,
    /// Measured when the first wider body asks.
    clearance: OnceLock<Arc<Vec<Clearance>>>,
    wide_footings: Mutex<Vec<Arc<Footing>>>,
    journal: Journal,
}

impl Map {
    /// The cost of a cell that nothing can enter.
    pub const WALL: u8 = 0;
    /// The cost of plain ground.
    pub const OPEN: u8 = 1;
    /// The most cells that a side can have.
    pub const MAX_SIDE: u32 = 16_384;
    /// The largest radius that a body can have, in cells.
    pub const MAX_RADIUS_IN_CELLS: f32 = 32.0;

    /// A map of plain ground, with cells one world unit wide.
    pub fn new(width: u32, height: u32) -> Result<Self, MapError> {
        let cells = Self::check_size(width.into(), height.into())?;
        Self::from_costs(width, height, vec![Self::OPEN; cells])
    }

    /// A map with these costs, given row by row from the top.
    pub fn from_costs(width: u32, height: u32, costs: Vec<u8>) -> Result<Self, MapError> {
        let expected = Self::check_size(width.into(), height.into())?;
        if costs.len() != expected {
            let found = costs.len();
            return Err(MapError::CostCount { expected, found });
        }
        let open = BitGrid::from_values(width as usize, &costs, |cost| cost != Self::WALL);
        Ok(Self {
            width: width as usize,
            cell_size: 1.0,
            grade: 1,
            census: take_census(&costs),
            journal: Journal::starting_with(width, &costs),
            costs: Arc::new(costs),
            open: Arc::new(Footing::new(1, open)),
            clearance: OnceLock::new(),
            wide_footings: Mutex::default(),
        })
    }

    /// A map whose costs come from a function, such as a look into a game's own tiles.
    ///
    /// ```
    /// use throng::{Cell, Map};
    ///
    /// let tiles = [b"..T.", b"..T~"];
    /// let map = Map::from_fn(4, 2, |cell| match tiles[cell.y as usize][cell.x as usize] {
    ///     b'T' => Map::WALL,
    ///     b'~' => 5,
    ///     _ => Map::OPEN,
    /// })?.with_cell_size(32.0)?;
    /// assert_eq!(map.cost(Cell::new(3, 1)), 5);
    /// # Ok::<(), throng::MapError>(())
    /// ```
    pub fn from_fn(
        width: u32,
        height: u32,
        cost_of: impl FnMut(Cell) -> u8,
    ) -> Result<Self, MapError> {
        Self::check_size(width.into(), height.into())?;
        let cells = CellRect::new(Cell::default(), Cell::new(width as i32 - 1, height as i32 - 1));
        Self::from_costs(width, height, cells.cells().map(cost_of).collect())
    }

    /// The number of cells, if the size is legal.
    pub(crate) fn check_size(width: u64, height: u64) -> Result<usize, MapError> {
        let legal = 1..=u64::from(Self::MAX_SIDE);
        if legal.contains(&width) && legal.contains(&height) {
            Ok((width * height) as usize)
        } else {
            Err(MapError::Size(width, height))
        }
    }

    /// The same map with cells this wide, in the world's units: metres, pixels or any other.
    pub fn with_cell_size(self, cell_size: f32) -> Result<Self, MapError> {
        if (1e-4..=1e6).contains(&cell_size) {
            Ok(Self { cell_size, ..self })
        } else {
            Err(MapError::CellSize(cell_size))
        }
    }

    /// The number of columns.
    pub fn width(&self) -> u32 {
        self.width as u32
    }

    /// The number of rows.
    pub fn height(&self) -> u32 {
        self.walkable().height() as u32
    }

    /// The width of a cell in world units.
    pub fn cell_size(&self) -> f32 {
        self.cell_size
    }

    /// The map's width and height in world units.
    pub fn world_size(&self) -> Vec2 {
        Vec2::new(self.width() as f32, self.height() as f32) * self.cell_size
    }

    /// All of the map's cells.
    pub fn bounds(&self) -> CellRect {
        let last = Cell::new(self.width() as i32 - 1, self.height() as i32 - 1);
        CellRect::new(Cell::default(), last)
    }

    /// Every cell's cost, row by row from the top.
    pub fn costs(&self) -> &[u8] {
        &self.costs
    }

    /// The cost of `cell`.
    #[inline]
    pub fn cost(&self, cell: Cell) -> u8 {
        if self.bounds().contains(cell) { self.costs[self.index(cell)] } else { Self::WALL }
    }

    /// Whether `cell` is on the map and not a wall.
    pub fn is_open(&self, cell: Cell) -> bool {
        self.walkable().get(cell)
    }

    /// The cell that holds a world position.
    pub fn cell_at(&self, position: Vec2) -> Cell {
        Cell::containing(position / self.cell_size)
    }

    /// The world position of a cell's centre.
    pub fn centre_of(&self, cell: Cell) -> Vec2 {
        cell.centre() * self.cell_size
    }

    /// Whether a body of `radius` can move straight between two world positions and touch no wall.
    pub fn is_line_clear(&self, from: Vec2, to: Vec2, radius: f32) -> bool {
        let world = Rect::from_size(self.world_size());
        let [from_cells, to_cells] = [from, to].map(|end| end / self.cell_size);
        world.contains(from)
            && world.contains(to)
            && radius <= world.max.min_element()
            && sight::is_clear(
                self.walkable(),
                from_cells,
                to_cells,
                radius.max(0.0) / self.cell_size,
            )
    }

    /// Where a line from one world position to another first meets a wall, or leaves the map.
    pub fn cast_ray(&self, from: Vec2, to: Vec2) -> Option<Vec2> {
        let [start, end] = [from, to].map(|end| end.as_dvec2() / f64::from(self.cell_size));
        let share = sight::first_wall(self.walkable(), start, end)?;
        Some(from.as_dvec2().lerp(to.as_dvec2(), share).as_vec2())
    }

    /// Gives `cost` to a cell or a block of cells. The part that is off the map is ignored.
    pub fn fill(&mut self, area: impl Into<CellRect>, cost: u8) {
        let Some(area) = area.into().intersection(self.bounds()) else {
            return;
        };
        let (mut edit, mut differs) = (Edit { area, eases: false, moves_walls: false }, false);
        let costs = Arc::make_mut(&mut self.costs);
        for cell in area.cells() {
            let index = cell.y as usize * self.width + cell.x as usize;
            let old = std::mem::replace(&mut costs[index], cost);
            self.census[usize::from(cost)] += 1;
            self.census[usize::from(old)] -= 1;
            differs |= old != cost;
            // Subtracting one makes a wall the highest of all.
            edit.eases |= cost.wrapping_sub(1) < old.wrapping_sub(1);
            edit.moves_walls |= (old == Self::WALL) != (cost == Self::WALL);
        }
        if edit.moves_walls {
            let fits = std::iter::repeat(cost != Self::WALL);
            Arc::make_mut(&mut self.open).redraw(area, fits);
            self.remeasure_clearance_near(area);
        }
        if differs {
            self.journal.record(edit, cost);
        }
    }

    pub(crate) fn journal(&self) -> &Journal {
        &self.journal
    }

    /// The part of a world rectangle that is on the map, measured in cells.
    pub(crate) fn in_cells(&self, area: Rect) -> Rect {
        let whole = Rect::from_size(Vec2::new(self.width() as f32, self.height() as f32));
        let [min, max] = [area.min, area.max].map(|corner| whole.clamp(corner / self.cell_size));
        Rect { min, max }
    }

    /// The cells that a rectangle, measured in cells, overlaps. One on the map's edge gets the cell
    /// inside.
    pub(crate) fn cells_under(&self, area: Rect) -> CellRect {
        let first = Cell::containing(area.min);
        let last = Cell::containing(area.max.ceil()).offset(-1, -1);
        let last = Cell::new(last.x.max(first.x), last.y.max(first.y));
        CellRect { min: self.bounds().clamp(first), max: self.bounds().clamp(last) }
    }

    /// The cells that are not walls.
    #[inline]
    pub(crate) fn walkable(&self) -> &BitGrid {
        &self.open.cells
    }

    /// The lowest cost of any open cell.
    pub(crate) fn cheapest(&self) -> u8 {
        (1..=u8::MAX).find(|&cost| self.census[usize::from(cost)] > 0).unwrap_or(Self::OPEN)
    }

    /// The highest cost of any open cell.
    pub(crate) fn costliest(&self) -> u8 {
        (1..=u8::MAX).rfind(|&cost| self.census[usize::from(cost)] > 0).unwrap_or(Self::OPEN)
    }

    /// Whether all open cells cost the same.
    pub(crate) fn is_even(&self) -> bool {
        let open = self.costs.len() as u32 - self.census[usize::from(Self::WALL)];
        self.census[usize::from(self.cheapest())] == open
    }

    /// `cell` must be on the map.
    #[inline]
    pub(crate) fn index(&self, cell: Cell) -> usize {
        cell.y as usize * self.width + cell.x as usize
    }
}

fn take_census(costs: &[u8]) -> Box<[u32; 256]> {
    let mut census = Box::new([0; 256]);
    for run in costs.chunk_by(|a, b| a == b) {
        census[usize::from(run[0])] += run.len() as u32;
    }
    census
}

impl Clone for Map {
    fn clone(&self) -> Self {
        Self {
            costs: self.costs.clone(),
            census: self.census.clone(),
            open: Arc::clone(&self.open),
            clearance: self.clearance.clone(),
            wide_footings: Mutex::new(self.wide_footings().clone()),
            journal: self.journal.clone(),
            ..*self
        }
    }
}

impl PartialEq for Map {
    fn eq(&self, other: &Self) -> bool {
        (self.width, self.cell_size, &self.costs) == (other.width, other.cell_size, &other.costs)
    }
}

impl fmt::Debug for Map {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Map({}×{} cells of {})", self.width(), self.height(), self.cell_size)
    }
}
