//! Which neighbours a tile's changes are worth a visit to.

use super::changes::Border;
use super::cost::Cost;
use super::plane::{Edge, Plane, SIDE};
use super::visit::Setting;
use crate::nav::Metric;
use crate::simd::set_bits;

/// For each neighbour, the lowest `changed` cost that may improve one of its cells, by what the halo
/// shows of them. `cost_of` gives a cell's cost, and 1 if a tie counts too.
#[inline(always)]
pub(super) fn wakes<C: Cost>(
    setting: &Setting,
    costs: &Plane<C>,
    changed: Border,
    cost_of: impl Fn(usize) -> (i64, i64),
) -> [i64; 8] {
    let Setting { stencil, least_step, least_diagonal, .. } = *setting;
    let straight = if stencil.metric == Metric::AnyAngle { 1 } else { least_step };
    let mut wakes = [i64::MAX; 8];
    for (towards, cells) in changed.edges() {
        let edge = Edge::ALL[towards];
        let across = |k: i32| costs.0[edge.halo(k)].wide();
        let (last, nearest) = if towards < 4 { (SIDE - 1, straight) } else { (0, least_diagonal) };
        // As an unsigned number, a wall is never the lowest.
        let mut lowest = u64::MAX;
        for k in set_bits(cells) {
            let (cost, tie) = cost_of(edge.own(k));
            let aside = across((k - 1).max(0)).max(across((k + 1).min(last)));
            let limit = cost - tie;
            let matters = (across(k) > limit + nearest) | (aside > limit + least_diagonal);
            lowest = lowest.min(cost as u64 | u64::from(matters).wrapping_sub(1));
        }
        wakes[towards] = lowest.min(i64::MAX as u64) as i64;
    }
    wakes
}
