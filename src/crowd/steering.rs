//! Each unit plans its step: where it would go alone, less what would bring it too near to others.
//!
//! A unit closes on another no faster than the gap between them allows in the time gap. Only the
//! part of its velocity towards that other is held back, so a blocked unit slides round.

use fearless_simd::{Level, dispatch, f32x8, i32x8, prelude::*};

use super::bins::Bins;
use super::column::{CHUNK, Xy, floats, ints};
use super::contact_list::ContactList;
use super::gait::{Build, Builds, FULL_EFFORT, Gait, STANDING_GAP};
use super::neighbours::Neighbourhoods;
use super::rank::FIRST_RANK;
use super::sidestep::WORD_OF_ONCOMING;
use super::sleep::{Flagged, waking};
use super::units::notice;
use crate::map::BitGrid;
use crate::nav::lanes::{Vec2x8, only};
use crate::simd::LANES;

/// The share of its speed at which a unit presses on against one that has to give way.
const SHOVE: f32 = 0.5;
/// Within the standing gap, a unit backs away from one that has the right of way: at this many
/// times its speed for each radius that it is too near. That is what breaks arches.
const RECOIL: f32 = 3.0;
/// It backs away by at most this many radii in a tick.
const FASTEST_RECOIL: f32 = 0.2;
/// The share of each excess speed that is shed in one tick. Several neighbours add up.
const BRAKING: f32 = 0.3;

/// A stalled unit steps at most this many radii. At full speed a fast one would bounce off a jam.
const LONGEST_STALLED_STEP: f32 = 0.75;

/// What steering reads.
pub(super) struct Surroundings<'a> {
    pub gait: Gait,
    /// This tick's place among the `beats` of a [`Gait::bar`].
    pub beat: u32,
    pub beats: u32,
    pub bins: Bins,
    pub open: &'a BitGrid,
    pub neighbourhoods: &'a Neighbourhoods,
    pub stirring: &'a Flagged,
    pub key: &'a [i32],
    pub destination: &'a [i32],
    pub idle: &'a [i32],
    pub position: Xy<&'a [i32]>,
    pub velocity: Xy<&'a [f32]>,
    pub builds: Builds<'a>,
    pub rank: &'a [i32],

    pub heading: Xy<&'a [f32]>,
    pub notices: &'a [i32],
}

/// What steering writes, for one chunk.
pub(super) struct Plans<'a> {
    pub sidestep: &'a mut [f32],
    pub step: Xy<&'a mut [f32]>,
    pub contacts: &'a mut ContactList,
    pub is_awake: &'a mut [bool],
}

impl Surroundings<'_> {
    /// Several short loops let the processor overlap successive packets, and each gets all of its registers.
    pub fn steer(&self, level: Level, first: usize, plans: &mut Plans) {
        dispatch!(level, simd => self.wake_and_intend(simd, first, plans));
        if plans.is_awake.contains(&true) {
            dispatch!(level, simd => self.look_ahead(simd, first, plans));
            dispatch!(level, simd => self.hold_back(simd, first, plans));
        }
    }

    #[inline(always)]
    fn wake_and_intend<S: Simd>(&self, simd: S, first: usize, plans: &mut Plans) {
        for (offset, is_awake) in (0..).step_by(LANES).zip(&mut *plans.is_awake) {
            let (packet, was_awake) = (first + offset, *is_awake);
            *is_awake = self.stirring.is_at_or_near(packet, self.neighbourhoods);
            if *is_awake {
                plans
                    .step
                    .store(offset, self.intent(simd, packet, floats(simd, plans.sidestep, offset)));
            } else if was_awake {
                plans.step.store(offset, Vec2x8::zero(simd));
            }
        }
    }

    #[inline(always)]
    fn look_ahead<S: Simd>(&self, simd: S, first: usize, plans: &mut Plans) {
        plans.contacts.clear();
        for offset in waking(plans.is_awake).filter(|&offset| self.is_turn_to_look(first + offset))
        {
            let neighbours = plans.contacts.open(simd, self.neighbourhoods.of(first + offset));
            self.sidestep(simd, first + offset, neighbours)
                .store_slice(&mut plans.sidestep[offset..offset + LANES]);
        }
    }

    #[inline(always)]
    fn hold_back<S: Simd>(&self, simd: S, first: usize, plans: &mut Plans) {
        let Plans { step, contacts, is_awake, .. } = plans;
        let mut excess = Xy { x: &mut [0.0; CHUNK][..], y: &mut [0.0; CHUNK][..] };
        for offset in waking(is_awake) {
            let neighbours = contacts.open(simd, self.neighbourhoods.of(first + offset));
            let (too_fast, in_contact) =
                self.keep_distance(first + offset, step.load(simd, offset), neighbours);
            contacts.close(in_contact);
            excess.store(offset, too_fast);
        }
        for offset in waking(is_awake) {
            let (intent, excess) = (step.load(simd, offset), excess.load(simd, offset));
            let radius = floats(simd, self.builds.radius, first + offset);
            let is_free = ints(simd, self.rank, first + offset).simd_ne(FIRST_RANK);
            let hardest = intent.length() + radius * FASTEST_RECOIL;
            let planned = intent - (excess * f32x8::splat(simd, BRAKING)).clamp_length(hardest);
            step.store(offset, planned.or(is_free, Vec2x8::zero(simd)));
        }
    }

    /// The strips take turns to look ahead, on the ticks with no sort, so that all ticks cost alike.
    #[inline(always)]
    fn is_turn_to_look(&self, packet: usize) -> bool {
        let strip = self.bins.strip_of(self.key[packet]) as u32;
        self.beats == 1 || strip % (self.beats - 1) + 1 == self.beat
    }

    /// The step that each unit of a packet would take alone.
    #[inline(always)]
    fn intent<S: Simd>(&self, simd: S, packet: usize, sidestep: f32x8<S>) -> Vec2x8<S> {
        let Build { radius, speed, manner } = self.builds.load(simd, packet);
        let (heading, velocity) =
            (self.heading.load(simd, packet), self.velocity.load(simd, packet));
        let most_change = speed * manner.response() * FULL_EFFORT;
        let notices = ints(simd, self.notices, packet);
        let is_stalled = (notices & notice::STALLED).simd_ne(0);
        // With no turn, the word's bits would make a subnormal number, which some processors are slow at.
        let sidestep: f32x8<S> = (sidestep.bitcast::<i32x8<S>>() & !WORD_OF_ONCOMING).bitcast();
        let sidestep = only(sidestep, (notices & notice::IMPATIENT).simd_eq(0));
        let speed = is_stalled.select(speed.min(radius * LONGEST_STALLED_STEP), speed);
        let wish =
            (heading + heading.perp() * sidestep) * (speed / (sidestep * sidestep + 1.0).sqrt());
        let eased =
            velocity + ((wish - velocity) * manner.response().min(1.0)).clamp_length(most_change);
        // A unit has no inertia on its last steps, at rest or between two lanes: it would overshoot.
        eased.or(
            heading.length_squared().simd_gt(0.8)
                & (notices & (notice::PUSHED | notice::IN_GOAL_CELL)).simd_eq(0),
            heading * speed,
        )
    }

    /// Sums the velocities at which `intent` closes on the neighbours too fast. Also moves those
    /// that a unit may touch to the front of the list, and counts them.
    ///
    /// Every speed in the loop is multiplied by the distance, which spares it a square root.
    #[inline(always)]
    fn keep_distance<S: Simd>(
        &self,
        packet: usize,
        intent: Vec2x8<S>,
        neighbours: &mut [i32],
    ) -> (Vec2x8<S>, usize) {
        let simd = intent.x.simd;
        let build @ Build { radius, speed, .. } = self.builds.load(simd, packet);
        let position = self.position.points(simd, packet);
        let notices = ints(simd, self.notices, packet);
        // Added to the last rank, 1 wraps to the first: a gathering unit queues behind resting ones.
        let deference = notices & notice::GATHERING;
        // Those in lanes are of one rank, and each gives way to the other. Shoving would wedge them.
        let in_lane = (notices & notice::IN_LANE).min(1);
        let rank = ints(simd, self.rank, packet) + deference + in_lane;
        let standing_radius = radius * (1.0 + STANDING_GAP);
        let contact_radius = radius + build.contact_gap();

        // These rates give full speed at the free gap, and the recoil, between two of a size.
        let (standing, free) = (radius + standing_radius, radius * 2.0 + build.free_gap());
        let following = speed * free / (free * free - standing * standing).max(1.0);
        let recoil = (speed * (RECOIL / 2.0) / radius.max(1.0)).max(following);
        let (shove, no_shove) = (speed * standing * SHOVE, f32x8::splat(simd, f32::MIN));

        // With one length for all columns, an index is checked once.
        let len = self.key.len();
        let (positions, radii, ranks) =
            (self.position.view(len), &self.builds.radius[..len], &self.rank[..len]);
        let (mut excess, mut in_contact) = (Vec2x8::zero(simd), 0);
        for entry in 0..neighbours.len() {
            let others = neighbours[entry] as u32 as usize;
            let offset = positions.seen_from(position, others);
            let (squared, other_radius) = (offset.length_squared(), floats(simd, radii, others));

            let standing = standing_radius + other_radius;
            let spare = squared - standing * standing;
            let has_way = (ints(simd, ranks, others) + deference).simd_lt(rank);
            let allowed =
                (spare * following).min(spare * recoil).max(has_way.select(no_shove, shove));
            excess = excess + offset * ((intent.dot(offset) - allowed).max(0.0) / (squared + 1.0));

            // Written either way, because the branch could not be predicted.
            let contact = contact_radius + other_radius;
            neighbours[in_contact.min(entry)] = others as i32;
            in_contact += usize::from(squared.simd_lt(contact * contact).any_true());
        }
        (excess, in_contact)
    }
}
