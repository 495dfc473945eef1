//! How far round a goal the units that stop there will reach.

use glam::Vec2;

use super::destination::Area;
use super::field::{Confinement, FieldOptions, FlowField, Tiling, tile_of};
use crate::map::{BitGrid, Cell, CellRect, Map};

/// The share of the ground that bodies cover once they have gathered round a goal.
const PACKING: f64 = 0.62;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Gathering {
    /// The cost below which there is just room for everyone.
    pub cost: f32,
    /// The distance within which there is. Over traffic, costs alone would let a gathering sprawl.
    pub reach: f32,
}

/// Looks at ever larger squares round `area`, until one holds the gathering of bodies that cover
/// `body_area` cells. Without a `field` it builds one over each square.
pub(super) fn measure(
    map: &Map,
    field: Option<&FlowField>,
    options: &FieldOptions,
    area: Area,
    body_area: f64,
) -> Gathering {
    let (wanted, centre) = ((body_area / PACKING).ceil() as usize, area.rect.centre());
    if wanted <= 1 {
        return Gathering { cost: 0.0, reach: Cell::containing(centre).centre().distance(centre) };
    }
    let mut half = (wanted as f32 * 0.5).sqrt() as i32 + 2;
    loop {
        let whole = CellRect::from(Cell::containing(centre)).grown(half);
        let square = whole.intersection(map.bounds()).expect("the goal is on the map");
        let own = field.is_none().then(|| field_over(map, square, area.cells, options));
        let mut cells = Vec::new();
        own.as_ref().or(field).iter().for_each(|field| {
            field.for_each_cost_in(square, |cell, cost| cells.push((cost, cell)))
        });

        let cost = nth_lowest(cells.iter().map(|cell| cell.0).collect(), wanted);
        let (is_full, inside) = (cells.len() >= wanted, whole.grown(-1));
        let leaks =
            cells.iter().any(|&(other, cell)| (other < cost || !is_full) && !inside.contains(cell));
        if !leaks && (is_full || square.intersection(area.cells) == Some(area.cells)) {
            // Cells behind a wall may be near, but nobody gathers there.
            let near = cells.iter().filter(|cell| cell.0 <= 2.0 * cost + 2.0);
            let distance = |cell: &(f32, Cell)| Vec2::distance(cell.1.centre(), centre);
            return Gathering { cost, reach: nth_lowest(near.map(distance).collect(), wanted) };
        }
        half *= 2;
    }
}

/// Or the highest, if there are fewer.
fn nth_lowest(mut values: Vec<f32>, n: usize) -> f32 {
    match values.len().min(n) {
        0 => 0.0,
        n => *values.select_nth_unstable_by_key(n - 1, |value| value.to_bits()).1,
    }
}

fn field_over(map: &Map, square: CellRect, goal: CellRect, options: &FieldOptions) -> FlowField {
    let tiling = Tiling::of(map);
    let mut allowed = BitGrid::clear(tiling.columns, tiling.rows);
    CellRect::new(tile_of(square.min), tile_of(square.max))
        .cells()
        .for_each(|tile| allowed.set(tile, true));
    let mut field = FlowField::start_within(
        map,
        &[goal.into()],
        options,
        Some(&Confinement { allowed, exits: Vec::new() }),
    );
    field.run(map, usize::MAX, i64::MAX);
    field
}
