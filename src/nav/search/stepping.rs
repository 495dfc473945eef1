//! A search that is watched, one expansion at a time.

use super::{Engine, PathError, PathOptions, Route, Setting};
use crate::map::{Cell, CellRect, Map, Revision};

/// What a search knows of a cell that it has reached. Costs count in cells of plain ground.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Node {
    /// The cost of the best way from the start so far.
    pub g: f32,
    /// The estimate of the cost that is left.
    pub h: f32,
    /// g + h.
    pub f: f32,
    /// The cell that this way comes from; `None` at the start.
    pub parent: Option<Cell>,
    /// Whether it has been expanded. If not, it is in the open set.
    pub is_closed: bool,
}

/// The search that a new [`Pathfinder`](crate::Pathfinder) makes, stopped after each expansion.
/// For [`Method::Sectors`](crate::Method::Sectors) it is a plain A*.
///
/// ```
/// use throng::{AStar, Cell, Map, Method, PathOptions, Search};
///
/// let map = Map::new(8, 3)?;
/// let options = PathOptions { method: Method::AStar(AStar::default()), ..PathOptions::default() };
/// let mut search = Search::start(&map, Cell::new(0, 1), Cell::new(7, 1), &options)?;
/// assert_eq!(search.step(&map)?, Some(Cell::new(0, 1)));
/// assert_eq!(search.nodes().filter(|(_, node)| !node.is_closed).count(), 5);
/// while search.step(&map)?.is_some() {}
/// assert_eq!(search.route().unwrap().cost, 7.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Search {
    engine: Engine,
    options: PathOptions,
    ends: [Cell; 2],
    /// The map that it runs on.
    revision: Revision,
    cell_size: f32,
    bounds: CellRect,
    route: Option<Route>,
}

impl Search {
    /// A search with only its start in the open set.
    pub fn start(
        map: &Map,
        from: Cell,
        to: Cell,
        options: &PathOptions,
    ) -> Result<Self, PathError> {
        options.check(map, [from, to])?;
        let mut engine = Engine::default();
        engine.begin(
            Setting { map, footing: &map.footing(options.radius), landmarks: None },
            options,
            from,
            to,
        );
        let revision = map.journal().revision();
        Ok(Self {
            engine,
            options: *options,
            ends: [from, to],
            revision,
            cell_size: map.cell_size(),
            bounds: map.bounds(),
            route: None,
        })
    }

    /// Expands the best open cell and returns it, or `None` once the search is over. If the map has
    /// changed, the search starts again.
    pub fn step(&mut self, map: &Map) -> Result<Option<Cell>, PathError> {
        if self.revision != map.journal().revision() || self.cell_size != map.cell_size() {
            *self = Self::start(map, self.ends[0], self.ends[1], &self.options)?;
        }
        self.options.check(map, [])?;
        if !self.engine.is_searching() {
            return Ok(None);
        }
        self.engine
            .run(Setting { map, footing: &map.footing(self.options.radius), landmarks: None }, 1);
        self.route = self.engine.route(map);
        Ok(Some(self.engine.last_expanded))
    }

    /// What it knows of `cell`, if it has reached it.
    pub fn node(&self, cell: Cell) -> Option<Node> {
        let record = self.bounds.contains(cell).then(|| self.engine.nodes.get(cell))??;
        let (g, h) = (record.cost_so_far(), self.engine.estimate.at(cell));
        let [g, h, f] = [g, h, g + h]
            .map(|cost| (cost as f64 / f64::from(self.options.grid_metric().unit())) as f32);
        Some(Node { g, h, f, parent: self.engine.came_from(cell), is_closed: record.is_closed() })
    }

    /// The open and the closed cells, in reading order.
    pub fn nodes(&self) -> impl Iterator<Item = (Cell, Node)> {
        self.bounds.cells().filter_map(|cell| Some((cell, self.node(cell)?)))
    }

    /// The route, once the goal has been expanded.
    pub fn route(&self) -> Option<&Route> {
        self.route.as_ref()
    }
}
