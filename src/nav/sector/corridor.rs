//! The tiles along ways over portals.

use super::graph::{Node, Sectors};
use super::search::PortalSearch;
use crate::map::{BitGrid, Cell, CellRect, sight};
use crate::nav::field::{Confinement, TILE_SIDE, tiles_under};

pub(super) struct Corridor<'a> {
    graph: &'a Sectors,
    /// By column and row.
    pub tiles: BitGrid,
}

impl<'a> Corridor<'a> {
    pub fn new(graph: &'a Sectors) -> Self {
        Self { graph, tiles: BitGrid::clear(graph.tiling.columns, graph.tiling.rows) }
    }

    fn add_tiles(&mut self, tiles: CellRect) {
        if let Some(CellRect { min, max }) = tiles.intersection(self.tiles.bounds()) {
            (min.y..=max.y).for_each(|y| _ = self.tiles.fill_row(y, min.x, max.x, true));
        }
    }

    /// Adds the tiles within `margin` cells of `cell`.
    pub fn add_round(&mut self, cell: Cell, margin: i32) {
        self.add_tiles(tiles_round(cell, margin));
    }

    /// Adds those round a way, for so many `sectors` from its `entry`. Returns its last portal there.
    pub fn add_way(
        &mut self,
        search: &PortalSearch,
        entry: Option<Node>,
        sectors: usize,
        margin: i32,
    ) -> Option<Cell> {
        way(self.graph, search, entry, sectors).inspect(|&cell| self.add_round(cell, margin)).last()
    }

    /// Adds the tiles within `margin` cells of a straight line.
    pub fn add_line(&mut self, from: Cell, to: Cell, margin: i32) {
        let [from, to] = [from, to].map(|cell| cell.centre() / TILE_SIDE as f32);
        sight::rows_touched(from, to, margin as f32 / TILE_SIDE as f32)
            .for_each(|row| self.add_tiles(row));
    }

    /// For ways that are in the corridor to their end.
    pub fn closed(self) -> Confinement {
        Confinement { allowed: self.tiles, exits: Vec::new() }
    }

    /// Every portal at which a way leaves the corridor becomes an exit.
    pub fn with_exits(self, search: &PortalSearch) -> Confinement {
        let Self { graph, tiles } = self;
        let mut exits = Vec::new();
        for sector in tiles.set_cells().filter_map(|place| graph.tiling.index(place)) {
            for (number, portal) in graph.sectors[sector].portals.iter().enumerate() {
                let label = search.label(Node::new(sector, number));
                if label.next.is_some_and(|next| !tiles.get(graph.tiling.place(next.sector()))) {
                    exits.push((portal.cell, label.cost));
                }
            }
        }
        Confinement { allowed: tiles, exits }
    }
}

/// The columns and rows of the tiles within `margin` cells of `cell`.
pub(super) fn tiles_round(cell: Cell, margin: i32) -> CellRect {
    tiles_under(CellRect::from(cell).grown(margin))
}

/// The portals of a way, for so many `sectors` from its `entry`. Each sector has two.
pub(super) fn way(
    graph: &Sectors,
    search: &PortalSearch,
    entry: Option<Node>,
    sectors: usize,
) -> impl Iterator<Item = Cell> {
    search.way(entry).take(sectors.saturating_mul(2)).map(|node| graph.portal(node).cell)
}
