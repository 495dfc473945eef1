//! The moves from a cell, and how far a route can go on with one before it has a reason to turn.
//!
//! On even ground, some shortest route always takes its diagonal steps as early as walls allow. It
//! turns only off a diagonal, or where a wall beside it ends. Such ends are found 55 cells at a time.

use serde::{Deserialize, Serialize};

use crate::map::{BitGrid, Cell, WINDOW};
use crate::nav::metric::AROUND;
use crate::simd::set_bits;

/// The new cells in a window, which starts on the last cell of the one before.
const REACH: i32 = WINDOW - 1;
/// A straight jump gives up after this many windows, and the search goes on from there if it must.
const MOST_WINDOWS: i32 = 4;
/// So does a diagonal one after this many steps, or after more if it heads for the goal.
const LONGEST_DIAGONAL: i32 = 16;
const LONGEST_DIAGONAL_TO_GOAL: i32 = 64;

#[inline(always)]
pub(super) fn stepped(cell: Cell, towards: usize, steps: i32) -> Cell {
    let (dx, dy) = AROUND[towards % 8];
    Cell::new(cell.x + dx * steps, cell.y + dy * steps)
}

/// The open cells among the 3×3 round `cell`, in reading order.
#[inline(always)]
pub(super) fn surroundings(open: &BitGrid, cell: Cell) -> usize {
    let [above, along, below] = open.three_windows(cell.x - 1, cell.y);
    (above & 7 | (along & 7) << 3 | (below & 7) << 6) as usize
}

const fn is_open(surroundings: usize, dx: i32, dy: i32) -> bool {
    surroundings >> (3 * dy + dx + 4) & 1 == 1
}

/// For any surroundings, a bit for each move that cuts no corner.
pub(super) static LEGAL_MOVES: [u8; 512] = {
    let (mut moves, mut n) = ([0; 512], 0);
    while n < 512 * 8 {
        let (near, (dx, dy)) = (n / 8, AROUND[n % 8]);
        moves[near] |= ((is_open(near, dx, dy) & is_open(near, dx, 0) & is_open(near, 0, dy))
            as u8)
            << (n % 8);
        n += 1;
    }
    moves
};

/// For any surroundings and the move that led there, the moves that such a route may go on with.
static ONWARD_MOVES: [[u8; 8]; 512] = {
    let (mut moves, mut n) = ([[0; 8]; 512], 0);
    while n < 512 * 64 {
        let (near, came_by, towards) = (n / 64, n / 8 % 8, n % 8);
        let ((came_x, came_y), (dx, dy)) = (AROUND[came_by], AROUND[towards]);
        let is_onward = if came_by >= 4 {
            dx * came_x >= 0 && dy * came_y >= 0
        } else {
            let (side_x, side_y) = if came_x == 0 { (dx, 0) } else { (0, dy) };
            let wall_ends = !is_open(near, side_x - came_x, side_y - came_y);
            towards == came_by || (wall_ends && dx * came_x + dy * came_y >= 0)
        };
        moves[near][came_by] |= (is_onward as u8) << towards & LEGAL_MOVES[near];
        n += 1;
    }
    moves
};

/// A cell at which a route has a reason to turn.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Landing {
    pub cell: Cell,
    pub cost_so_far: u64,
    /// For the search to fill in.
    pub cost_left: u64,
    pub came_by: u8,
    pub steps: u8,
    /// The jump has gone on from there by itself, so the cell need not be opened.
    pub is_passed: bool,
}

pub(super) struct Jumper<'a> {
    pub rows: &'a BitGrid,
    pub columns: &'a BitGrid,
    pub goal: Cell,
    /// Of a straight and a diagonal step.
    pub step_costs: [u64; 2],
    pub landings: &'a mut Vec<Landing>,
}

impl Jumper<'_> {
    /// Lists where routes land that go on from `cell`, and returns the work that it took.
    #[inline(always)]
    pub fn jump_from(&mut self, cell: Cell, cost: u64, came_by: Option<usize>) -> u64 {
        let near = surroundings(self.rows, cell);
        // This covers the straight jumps.
        let mut work = 2;
        for towards in set_bits(
            came_by.map_or(LEGAL_MOVES[near], |came_by| ONWARD_MOVES[near][came_by]).into(),
        ) {
            match towards {
                0 => self.jump_straight::<0>(cell, cost),
                1 => self.jump_straight::<1>(cell, cost),
                2 => self.jump_straight::<2>(cell, cost),
                3 => self.jump_straight::<3>(cell, cost),
                4 => work += self.jump_diagonally::<4, 0, 2>(cell, cost),
                5 => work += self.jump_diagonally::<5, 1, 3>(cell, cost),
                6 => work += self.jump_diagonally::<6, 1, 2>(cell, cost),
                _ => work += self.jump_diagonally::<7, 0, 3>(cell, cost),
            }
        }
        work
    }

    #[inline(always)]
    fn jump_straight<const TOWARDS: usize>(&mut self, from: Cell, cost: u64) {
        let Scan { steps, is_wall, .. } = self.scan::<TOWARDS>(from);
        let to_goal = (self.goal.x - from.x).abs() + (self.goal.y - from.y).abs();
        let meets_goal = to_goal < steps && stepped(from, TOWARDS, to_goal) == self.goal;
        if meets_goal || !is_wall {
            self.land(from, cost, TOWARDS, if meets_goal { to_goal } else { steps }, false);
        }
    }

    /// `ACROSS` and `DOWN` are the two straight parts of the move. Returns the work that it took.
    #[inline(always)]
    fn jump_diagonally<const TOWARDS: usize, const ACROSS: usize, const DOWN: usize>(
        &mut self,
        from: Cell,
        cost: u64,
    ) -> u64 {
        // It stops level with the goal, so that the scans on its way need not look for that.
        let (dx, dy) = AROUND[TOWARDS];
        let until_level = ((self.goal.x - from.x) * dx).min((self.goal.y - from.y) * dy);
        let last = if until_level > 0 {
            until_level.min(LONGEST_DIAGONAL_TO_GOAL)
        } else {
            LONGEST_DIAGONAL
        };
        for steps in 1..last {
            let cell = stepped(from, TOWARDS, steps);
            let (across, down) = (self.scan::<ACROSS>(cell), self.scan::<DOWN>(cell));
            if !(across.is_wall & down.is_wall) {
                self.land(from, cost, TOWARDS, steps, true);
                let cost = cost + self.step_costs[1] * steps as u64;
                for (side, scan) in [(ACROSS, across), (DOWN, down)] {
                    if !scan.is_wall {
                        self.land(cell, cost, side, scan.steps, false);
                    }
                }
            }
            let is_pair_open = if dy > 0 { across.is_next_open[1] } else { across.is_next_open[0] };
            if !(is_pair_open & down.is_first_open() & across.is_first_open()) {
                return steps as u64 / 2;
            }
        }
        self.land(from, cost, TOWARDS, last, false);
        last as u64 / 2
    }

    #[inline(always)]
    fn land(&mut self, from: Cell, cost: u64, towards: usize, steps: i32, is_passed: bool) {
        let (cell, cost_so_far) =
            (stepped(from, towards, steps), cost + self.step_costs[towards / 4] * steps as u64);
        self.landings.push(Landing {
            cell,
            cost_so_far,
            cost_left: 0,
            came_by: towards as u8,
            steps: steps as u8,
            is_passed,
        });
    }

    #[inline(always)]
    fn scan<const TOWARDS: usize>(&self, from: Cell) -> Scan {
        let (open, x, y) =
            if TOWARDS < 2 { (self.rows, from.x, from.y) } else { (self.columns, from.y, from.x) };
        // The cell that a window starts from is its lowest bit going forwards, and its highest going back.
        let is_forward = TOWARDS % 2 == 1;
        let windows = |gone: i32| {
            let (x, shift) =
                if is_forward { (x + gone, 0) } else { (x - gone - REACH, 64 - WINDOW) };
            let [above, along, below] = open.three_windows(x, y);
            [above << shift, along << shift, below << shift]
        };
        let next = |bits: u64| if is_forward { bits >> 1 } else { bits << 1 };
        let first = |bits: u64| if is_forward { bits.trailing_zeros() } else { bits.leading_zeros() } as i32;
        let [mut above, mut along, mut below] = windows(0);
        let is_next_open = [first(next(above)) == 0, first(next(below)) == 0];
        let mut gone = 0;
        loop {
            let (wall, turn) =
                (first(!next(along)), first(next(above) & !above | next(below) & !below));
            if wall.min(turn) < REACH {
                return Scan {
                    steps: gone + wall.min(turn) + 1,
                    is_wall: wall <= turn,
                    is_next_open,
                };
            }
            gone += REACH;
            if gone == MOST_WINDOWS * REACH {
                return Scan { steps: gone, is_wall: false, is_next_open };
            }
            [above, along, below] = windows(gone);
        }
    }
}

/// A look along a line, up to the first wall or the first cell past the end of a wall beside it.
#[derive(Clone, Copy)]
struct Scan {
    steps: i32,
    is_wall: bool,
    /// Whether the cells beside the first step are open, in the line before and the line after.
    is_next_open: [bool; 2],
}

impl Scan {
    #[inline(always)]
    fn is_first_open(self) -> bool {
        (self.steps > 1) | !self.is_wall
    }
}
