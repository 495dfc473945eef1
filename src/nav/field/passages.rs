//! Passages one cell wide, along which a cost can run with nothing to choose.

use serde::{Deserialize, Serialize};

use super::cost::Cost;
use super::plane::{LEN, Plane, SIDE, STRIDE, at};

/// For each cell inside a tile's border that has at most two ways out, the sum of the moves to them.
/// Adding the move by which a route came in leaves the move by which it goes on: 0 at a dead end.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Passages(Plane<i8>);

const NO_PASSAGE: i8 = i8::MIN;

impl Passages {
    #[inline(always)]
    pub fn find<C: Cost>(costs: &Plane<C>) -> Box<Self> {
        const LINE: i8 = STRIDE as i8;
        let mut open = [0_i8; LEN];
        open.iter_mut().zip(&costs.0).for_each(|(open, &cost)| *open = i8::from(cost != C::WALL));
        let mut passages = Box::new(Self(Plane([NO_PASSAGE; LEN])));
        for y in 1..SIDE - 1 {
            for x in 0..SIDE {
                let open = |dx: i32, dy: i32| open[at(x + dx, y + dy)];
                let (west, east, north, south) = (open(-1, 0), open(1, 0), open(0, -1), open(0, 1));
                let diagonals = north & (west & open(-1, -1) | east & open(1, -1))
                    | south & (west & open(-1, 1) | east & open(1, 1));
                let is_passage = (west + east + north + south <= 2) & (diagonals == 0);
                let sum = east - west + (-south & LINE) - (-north & LINE);
                passages.0[(x, y)] = if is_passage { sum } else { NO_PASSAGE };
            }
            (passages.0[(0, y)], passages.0[(SIDE - 1, y)]) = (NO_PASSAGE, NO_PASSAGE);
        }
        passages
    }

    /// Carries the cost of `cell`, which it took from `from`, along the passage that it is in.
    /// Returns the last cell that gained, unless it is a dead end. `offer` is given the last two cells
    /// and the next, and the costs of the two.
    #[inline(always)]
    pub fn follow<C: Cost>(
        &self,
        costs: &mut Plane<C>,
        (mut from, mut cell): (usize, usize),
        offer: impl Fn([usize; 3], [i64; 2]) -> i64,
    ) -> Option<usize> {
        let mut behind = [from, cell].map(|cell| costs.0[cell].wide());
        let mut step = cell as isize - from as isize;
        while self.0.0[cell] != NO_PASSAGE {
            step += isize::from(self.0.0[cell]);
            let next = cell.wrapping_add_signed(step);
            let offer = offer([from, cell, next], behind);
            if offer >= costs.0[next].wide() {
                return (step != 0).then_some(cell);
            }
            costs.0[next] = C::narrow(offer);
            (from, cell, behind) = (cell, next, [behind[1], offer]);
        }
        Some(cell)
    }
}
