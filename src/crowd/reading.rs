//! Reads the fields under a packet, each of whose units may follow another.

use fearless_simd::{f32x8, i32x8, prelude::*};

use super::column::Xy;
use super::fixed::{CELL, CELL_BITS, QUANTA_PER_CELL};
use super::units::notice;
use crate::map::Cell;
use crate::nav::Destination;
use crate::nav::field::{Places, Probes, Signposts};
use crate::nav::lanes::Vec2x8;
use crate::simd::LANES;

/// How many tiles a reader keeps at hand. A power of two.
const AT_HAND: usize = 64;

/// What the walking units of a packet learn from their destinations.
#[derive(Clone, Copy)]
pub(super) struct Reading {
    pub probes: Probes,
    pub gathering_cost: [f32; LANES],
    pub notices: [i32; LANES],
}

impl Reading {
    pub const NONE: Self =
        Self { probes: Probes::EMPTY, gathering_cost: [-1.0; _], notices: [0; _] };
}

/// One tile of one destination's field.
#[derive(Clone, Copy)]
struct Sheet<'a> {
    destination: i32,
    tile: i32,
    posts: &'a Signposts,
    gathering_cost: f32,
    notices: i32,
}

/// Neighbours mostly stand on the same few tiles, so it remembers where those are.
pub(super) struct Reader<'a> {
    destinations: &'a [Option<Destination>],
    sheets: [Sheet<'a>; AT_HAND],
}

impl<'a> Reader<'a> {
    const BLANK: Sheet<'static> = Sheet {
        destination: -1,
        tile: -1,
        posts: &Signposts::BLANK,
        gathering_cost: -1.0,
        notices: 0,
    };

    pub fn new(destinations: &'a [Option<Destination>]) -> Self {
        Self { destinations, sheets: [Self::BLANK; _] }
    }

    /// A lane whose destination is -1 reads nothing.
    #[inline(always)]
    pub fn read<S: Simd>(
        &mut self,
        position: Xy<i32x8<S>>,
        destinations: i32x8<S>,
        out: &mut Reading,
    ) {
        let (simd, to_half_cells) = (destinations.simd, CELL_BITS as u32 - 1);
        let places = Places::new(position.x >> to_half_cells, position.y >> to_half_cells);
        let [columns, rows] =
            [i32x8::load_array(simd, places.tiles[0]), i32x8::load_array(simd, places.tiles[1])];
        let (tiles, shelves) = (*(rows << 16 | columns), *(destinations * 11 + rows * 5 + columns));
        for (lane, destination) in destinations.into_iter().enumerate() {
            let sheet = &mut self.sheets[shelves[lane] as usize % AT_HAND];
            if (sheet.destination, sheet.tile) != (destination, tiles[lane]) {
                let tile = Cell::new(places.tiles[0][lane], places.tiles[1][lane]);
                *sheet = Sheet {
                    destination,
                    tile: tiles[lane],
                    ..Self::find(self.destinations, destination, tile)
                };
            }
            out.probes.read(lane, sheet.posts, &places);
            (out.gathering_cost[lane], out.notices[lane]) = (sheet.gathering_cost, sheet.notices);
        }
    }

    #[cold]
    fn find(destinations: &'a [Option<Destination>], number: i32, tile: Cell) -> Sheet<'a> {
        let Some(Some(destination)) = destinations.get(number as u32 as usize) else {
            return Self::BLANK;
        };
        destination.ready_field().map_or(Self::BLANK, |field| Sheet {
            posts: field.signposts_in(tile),
            gathering_cost: destination.gathering_cost,
            notices: i32::from(destination.is_rerouted) * notice::REROUTED,
            ..Self::BLANK
        })
    }
}

/// How far each point is from the centre of its cell, in cells.
#[inline(always)]
pub(super) fn from_centres<S: Simd>(position: Xy<i32x8<S>>) -> Vec2x8<S> {
    let (x, y) = ((position.x & (CELL - 1)) - CELL / 2, (position.y & (CELL - 1)) - CELL / 2);
    Vec2x8 { x: x.to_float(), y: y.to_float() } * f32x8::splat(x.simd, 1.0 / QUANTA_PER_CELL)
}
