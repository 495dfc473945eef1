//! How far the units see, which decides how they are binned.
//!
//! Bins that suited the farthest sight would make every small unit look at hundreds of others. So
//! they suit the many, and the few who see farther, the giants, get their neighbours apart.

use fearless_simd::{f32x8, prelude::*};
use serde::{Deserialize, Serialize};

use super::gait::{Build, Gait, TOP_SPEED};
use crate::simd::set_bits;

/// In quanta.
const SHORTEST_SIGHT: f32 = 1024.0;
/// Sights are counted in classes, two to each doubling: by their exponent and one more bit.
const CLASS_SHIFT: u32 = 22;
const CLASSES: usize = 32;
/// A giant's neighbours take this many times the work that bins of its size would make of them.
const GIANT_WORK: f32 = 20.0;

/// The units of about one sight, and their largest measures in quanta.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Class {
    count: u32,
    sight: f32,
    radius: f32,
    speed: f32,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Sights {
    classes: [Class; CLASSES],
    radius: f32,
    speed: f32,
}

/// What the bins are made for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Horizon {
    /// The farthest apart that two units heed each other, unless one is a giant.
    pub sight: f32,
    /// For how many ticks after a sort no two units that were out of sight can come to touch.
    pub ticks_a_sort_lasts: u32,
    pub has_giants: bool,
}

impl Sights {
    #[inline(always)]
    pub fn include<S: Simd>(&mut self, gait: Gait, build: Build<S>) {
        (self.radius, self.speed) =
            (self.radius.max(build.radius.reduce_max()), self.speed.max(build.speed.reduce_max()));
        let sights: f32x8<S> = build.sight(gait).max(SHORTEST_SIGHT);
        for lane in set_bits(build.radius.simd_gt(0.0).to_bitmask()).map(|lane| lane as usize) {
            let class = (sights[lane].to_bits() - SHORTEST_SIGHT.to_bits()) >> CLASS_SHIFT;
            let class = &mut self.classes[(class as usize).min(CLASSES - 1)];
            *class = Class {
                count: class.count + 1,
                sight: class.sight.max(sights[lane]),
                radius: class.radius.max(build.radius[lane]),
                speed: class.speed.max(build.speed[lane]),
            };
        }
    }

    /// The largest radius and speed.
    pub fn extremes(&self) -> (f32, f32) {
        (self.radius, self.speed)
    }

    /// Draws the line between the many and the giants where it makes the least work.
    pub fn horizon(&self, gait: Gait) -> Horizon {
        let classes = || self.classes.iter().filter(|class| class.count > 0);
        let work = |sight: f32| -> f32 {
            let each = |own: f32| if own > sight { GIANT_WORK * own * own } else { sight * sight };
            classes().map(|class| class.count as f32 * each(class.sight)).sum()
        };
        let sight = (classes().map(|class| class.sight))
            .min_by(|&a, &b| work(a).total_cmp(&work(b)))
            .unwrap_or(SHORTEST_SIGHT);
        let lasts = |class: &Class| (sight - 2.0 * class.radius) / (2.0 * TOP_SPEED * class.speed);
        let ticks = classes().filter(|class| class.sight <= sight).map(lasts);
        Horizon {
            sight,
            ticks_a_sort_lasts: (ticks.fold(gait.bar() as f32, f32::min) as u32).max(1),
            has_giants: classes().any(|class| class.sight > sight),
        }
    }
}
