//! A map as the peers see it: flat cell numbers, with each cell's legal moves worked out beforehand.

use throng::{Cell, CellRect, Map};

/// 99/70 is √2 to five parts in 100,000, and keeps the bucket queue's ring short.
pub const STRAIGHT: u32 = 70;
pub const DIAGONAL: u32 = 99;

const MOVES: [(i32, i32); 8] =
    [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1)];

pub struct Grid {
    width: i32,
    /// A bit for each of [`MOVES`].
    legal_moves: Vec<u8>,
    steps: [(i32, u32); 8],
}

impl Grid {
    pub fn new(map: &Map) -> Self {
        let width = map.width() as i32;
        let legal_from = |cell: Cell| {
            let is_legal =
                |(dx, dy)| CellRect::new(cell, cell.offset(dx, dy)).cells().all(|c| map.is_open(c));
            MOVES.iter().rev().fold(0, |bits, &step| bits << 1 | u8::from(is_legal(step)))
        };
        let step = |(dx, dy): (i32, i32)| {
            (dy * width + dx, if dx * dy == 0 { STRAIGHT } else { DIAGONAL })
        };
        Self {
            width,
            legal_moves: map.bounds().cells().map(legal_from).collect(),
            steps: MOVES.map(step),
        }
    }

    pub fn number(&self, cell: Cell) -> u32 {
        (cell.y * self.width + cell.x) as u32
    }

    pub fn octile_distance(&self, cell: u32, goal: Cell) -> u32 {
        let (dx, dy) =
            (goal.x.abs_diff(cell as i32 % self.width), goal.y.abs_diff(cell as i32 / self.width));
        STRAIGHT * dx.max(dy) + (DIAGONAL - STRAIGHT) * dx.min(dy)
    }

    #[inline(always)]
    pub fn neighbours(&self, cell: u32) -> impl Iterator<Item = (u32, u32)> + use<'_> {
        let mut moves = self.legal_moves[cell as usize];
        std::iter::from_fn(move || {
            let &(offset, length) = self.steps.get(moves.trailing_zeros() as usize)?;
            moves &= moves - 1;
            Some((cell.wrapping_add_signed(offset), length))
        })
    }

    /// Dijkstra with a bucket queue. No step is shorter than a bucket is wide, so the cells in one
    /// bucket cannot improve each other, and a ring of a few buckets is enough.
    pub fn bucket_dijkstra(&self, goal: u32) -> Vec<u32> {
        let mut cost_so_far = vec![u32::MAX; self.legal_moves.len()];
        let mut ring: [Vec<(u32, u32)>; 4] = Default::default();
        cost_so_far[goal as usize] = 0;
        ring[0].push((goal, 0));
        let mut turn = 0;
        while ring.iter().any(|bucket| !bucket.is_empty()) {
            let mut bucket = std::mem::take(&mut ring[turn % 4]);
            for (cell, cost) in bucket.drain(..) {
                if cost > cost_so_far[cell as usize] {
                    continue;
                }
                for (next, length) in self.neighbours(cell) {
                    if cost + length < cost_so_far[next as usize] {
                        cost_so_far[next as usize] = cost + length;
                        ring[((cost + length) / STRAIGHT) as usize % 4].push((next, cost + length));
                    }
                }
            }
            ring[turn % 4] = bucket;
            turn += 1;
        }
        cost_so_far
    }
}
