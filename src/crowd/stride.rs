//! A fast unit follows its field ahead in thought, and makes for the farthest point of that track
//! that one straight step can reach.

use fearless_simd::{f32x8, i32x8, mask32x8, prelude::*};
use glam::IVec2;

use super::column::{Xy, floats, ints};
use super::fixed::{self, QUANTA_PER_CELL};
use super::heading::Guide;
use super::reading::{Reader, Reading, from_centres};
use super::walls::Walls;
use crate::map::sight;
use crate::nav::lanes::Vec2x8;
use crate::simd::set_bits;

/// The longest step, in quanta, for which the direction at its start holds all the way.
pub(super) const LONGEST_BLIND_STEP: f32 = 0.25 * QUANTA_PER_CELL;

impl Guide<'_> {
    /// Mends the headings of those who are fast.
    #[inline(always)]
    pub(super) fn stride<S: Simd>(
        &self,
        packet: usize,
        heading: Vec2x8<S>,
        is_fast: mask32x8<S>,
        reader: &mut Reader,
    ) -> Vec2x8<S> {
        let (simd, open) = (heading.x.simd, self.map.walkable());
        let (position, destination) =
            (self.position.points(simd, packet), ints(simd, self.destination, packet));
        let (radius, step) = (
            floats(simd, self.builds.radius, packet),
            floats(simd, self.builds.speed, packet).max(1.0),
        );
        let hops = (step * (1.0 / LONGEST_BLIND_STEP)).ceil();
        let is_in_the_open = Walls(open).are_beyond::<8, S>(position, (step + radius).reduce_max());

        let (hop, mut reading) = (step / hops, Reading::NONE);
        let (mut way, mut goes_on, mut done) = (heading * hop, is_fast, 1.0);
        while goes_on.any_true() {
            let point = Xy {
                x: position.x + way.x.to_int::<i32x8<S>>(),
                y: position.y + way.y.to_int::<i32x8<S>>(),
            };
            reader.read(point, destination | (!goes_on).to_vector(), &mut reading);
            let direction = reading.probes.blend(simd, from_centres(point));
            let next = way + direction * hop;
            let mut sees = (goes_on & direction.length_squared().simd_gt(0.0)).to_bitmask();
            for lane in set_bits(if is_in_the_open { 0 } else { sees }).map(|lane| lane as usize) {
                let from = fixed::to_cells(IVec2::new(position.x[lane], position.y[lane]));
                let (to, width) = (
                    from + next.lane(lane) / QUANTA_PER_CELL,
                    0.5 * radius[lane] / QUANTA_PER_CELL,
                );
                sees ^= u64::from(!sight::is_clear(open, from, to, width)) << lane;
            }
            (goes_on, done) = (mask32x8::from_bitmask(simd, sees), done + 1.0);
            way = next.or(goes_on, way);
            goes_on &= hops.simd_gt(done);
        }
        (way * (f32x8::splat(simd, 1.0) / step)).or(is_fast, heading)
    }
}
