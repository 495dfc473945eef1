//! Undoes the jams that steering cannot.
//!
//! A unit at the front of its crowd that has been held up for a while claims the way. The claim
//! passes from body to body, and each steps back from whoever passed it on. So the jam loosens from
//! its free edge inwards until the claimant can get through, or one crowd has backed out of a
//! passage for the other.

use fearless_simd::{f32x8, i32x8, mask32x8, prelude::*};

use super::BLOCKED_AFTER;
use super::claim::Claims;
use super::column::{Xy, floats, ints, packet_of};
use super::gait::{Builds, Gait};
use super::neighbours::Neighbourhoods;
use super::rank::{FIRST_RANK, YIELDING};
use super::sleep::Flagged;
use super::units::notice;
use super::walls::Walls;
use crate::nav::lanes::{Vec2x8, only, scatter};
use crate::simd::LANES;

/// A unit is beside another within this many times the sum of their radii.
const BESIDE: f32 = 1.25;
/// Within this many, it hears of the other's progress.
const IN_TOUCH: f32 = 2.5;
/// Seconds without progress after which a unit confers with those beside it.
const ASKS_AFTER: f32 = 1.0;
/// And after which it claims the way, if all round it wait too or idle strangers are in its way.
const CLAIMS_AFTER: f32 = 3.0;
/// Otherwise lanes have this long to form.
const LANES_FORM_WITHIN: f32 = 25.0;
/// For so many seconds a unit puts up with a gathering, or with lanes that stand still.
const PATIENCE: f32 = 10.0;
/// One that has yielded in vain while all waited this long is cornered, and turns the tables.
const CORNERED_AFTER: f32 = 12.0;
/// A unit that strangers have kept from gaining ground for this long is blocked, however they jostle.
const SHUT_OUT_AFTER: f32 = 180.0;
/// While a claim of its crowd is about, it claims whenever a stranger holds it up for this long.
const RENEWS_AFTER: f32 = 0.5;
/// Seconds for which a unit goes on yielding after the last renewal.
const YIELDS_FOR: f32 = 1.5;
/// The share of its speed at which a unit steps back from one that it touches.
const YIELDING_PACE: f32 = 0.8;
/// A unit keeps its own heading if that leads away anyhow, at a cosine above this.
const LEADS_AWAY: f32 = 0.4;
/// The share of its speed at which one that yields to another crowd also steps to its right.
const KEEP_RIGHT: f32 = 0.3;
/// Bodies in a line can only part sideways. So each has a whim that lasts this many seconds.
const WHIM_LASTS: f32 = 0.6;
/// How far a whim turns a step back, as a tangent.
const WHIM: f32 = 0.8;
/// Where all have waited for this many seconds, each follows one whim in four.
const RESTLESS_AFTER: f32 = 6.0;

pub(super) struct Jams<'a> {
    pub gait: Gait,
    pub ticks: u64,
    pub walls: Walls<'a>,
    pub neighbourhoods: &'a Neighbourhoods,
    /// By the packets' numbers.
    pub stirs: &'a [bool],
    pub claiming: Option<&'a Flagged>,
    pub position: Xy<&'a [i32]>,
    pub builds: Builds<'a>,
    pub slot: &'a [i32],
    pub destination: &'a [i32],
    pub cost: &'a [f32],
    pub idle: &'a [i32],
    pub wait: &'a [i32],
    pub claim: &'a [i32],
}

pub(super) struct Verdicts<'a> {
    pub heading: Xy<&'a mut [f32]>,
    pub rank: &'a mut [i32],
    pub notices: &'a mut [i32],
    /// The bits of the new claims and waits, for the packets that confer.
    pub claim: &'a mut [f32],
    pub wait: &'a mut [f32],
}

/// What each unit of a packet learns from those beside it.
struct Hearsay<S: Simd> {
    shortest_wait: i32x8<S>,
    is_beside_resting: mask32x8<S>,
    /// One that has arrived at its destination; one that is not bound there or has to be moved.
    is_beside_fellow: mask32x8<S>,
    is_beside_stranger: mask32x8<S>,
    /// Of those beside it that walk to its destination, one is nearer there.
    is_behind: mask32x8<S>,
    strongest: Claims<S>,
    /// Away from those that it yields to, 1 long for each that it touches.
    away: Vec2x8<S>,
}

impl Jams<'_> {
    /// Says whether any packet of the chunk conferred.
    #[inline(always)]
    pub fn confer<S: Simd>(&self, simd: S, first: usize, mut out: Verdicts) -> bool {
        let (bar, long) = (u64::from(self.gait.bar()), self.gait.ticks(ASKS_AFTER) as i32);
        let (beat, mut any) = (self.ticks % bar, false);
        let restless = self.gait.bars(RESTLESS_AFTER);
        for offset in (0..out.rank.len()).step_by(LANES) {
            let (packet, number) = (first + offset, packet_of(first + offset));
            if self.stirs[number] {
                self.keep_lanes(simd, packet, offset, &mut out);
            }
            let is_near_claims = self
                .claiming
                .is_some_and(|claiming| claiming.is_at_or_near(packet, self.neighbourhoods));
            let asks = self.stirs[number] && {
                let (notices, idle) =
                    (ints(simd, out.notices, offset), ints(simd, self.idle, packet));
                let is_near_gathering = (notices & notice::NEAR_GATHERING).simd_ne(0);
                // Runs of packets take turns, so that all ticks cost alike.
                (is_near_gathering & idle.simd_gt(1) | idle.simd_ge(long)).any_true()
                    && ((number as u32 / 16) % bar as u32 == beat as u32
                        || ints(simd, self.wait, packet).simd_ge(restless).any_true())
            };
            if is_near_claims || asks {
                self.judge(simd, packet, offset, beat == 0, &mut out);
                any = true;
            }
        }
        any
    }

    #[inline(always)]
    fn judge<S: Simd>(
        &self,
        simd: S,
        packet: usize,
        offset: usize,
        starts_bar: bool,
        out: &mut Verdicts,
    ) {
        let lanes = offset..offset + LANES;
        let (notices, rank) = (ints(simd, out.notices, offset), ints(simd, out.rank, offset));
        let noticed = |notice: i32| (notices & notice).simd_ne(0);
        let (own, carried) =
            (self.own_claims(simd, packet), Claims(ints(simd, self.claim, packet)));
        let heard = self.listen(packet, own, carried, starts_bar);

        let idle_for =
            |seconds: f32| ints(simd, self.idle, packet).simd_gt(self.gait.ticks(seconds) as i32);
        let all_waited = |seconds: f32| heard.shortest_wait.simd_ge(self.gait.bars(seconds));
        let is_settling =
            noticed(notice::NEAR_GATHERING) & heard.is_beside_resting & !idle_for(PATIENCE);
        let is_cornered = all_waited(CORNERED_AFTER) & carried.standing().simd_lt(own.standing())
            | heard.strongest.standing().simd_eq(own.cornered().standing());
        let own = own.cornered().or(is_cornered, own);
        let own = own.or(idle_for(CLAIMS_AFTER), own.shared());
        let is_contested =
            heard.strongest.standing().simd_eq(own.standing()) & idle_for(RENEWS_AFTER);
        let trusts_lane = noticed(notice::IN_LANE)
            & !heard.is_beside_resting
            & !is_contested
            & !all_waited(PATIENCE);
        let claims = !heard.is_behind
            & !is_settling
            & !trusts_lane
            & !heard.strongest.is_stronger_than(own)
            & (heard.is_beside_stranger
                & (idle_for(LANES_FORM_WITHIN)
                    | idle_for(CLAIMS_AFTER) & heard.is_beside_resting
                    | is_contested)
                | all_waited(CLAIMS_AFTER) & !heard.is_beside_fellow);
        let can_yield = rank.simd_ne(FIRST_RANK) & !noticed(notice::ASTRAY);
        let claim = own.or(claims, heard.strongest.only(can_yield));

        let (heading, away) = (out.heading.load(simd, offset), heard.away);
        let is_of_crowd = claim.standing().simd_eq(own.standing());
        let leads_away = heading.dot(away).simd_gt(away.length() * LEADS_AWAY);
        let yields = claim.exists() & !claims & !(is_of_crowd & (leads_away | claim.is_shared()));
        let (whim, is_restless) = self.whims(simd, packet);
        let retreat = (away + away.perp() * (whim.x * WHIM)).clamp_length(f32x8::splat(simd, 1.0));
        // One of the claimant's crowd follows where there is room. A stranger stands aside.
        let pressure = (away.length() * 2.0).min(1.0);
        let onwards =
            (heading * (-pressure + 1.0)).or(is_of_crowd, heading.perp() * (pressure * KEEP_RIGHT));
        let retreat = (retreat * f32x8::splat(simd, YIELDING_PACE) + onwards)
            .clamp_length(f32x8::splat(simd, 1.0));
        let heading = retreat.or(yields & !leads_away, heading);
        let fidgets = is_restless & all_waited(RESTLESS_AFTER) & own.exists();
        out.heading.store(offset, (whim * f32x8::splat(simd, 0.5)).or(fidgets, heading));

        yields.select(claim.0 + YIELDING, rank).store_slice(&mut out.rank[lanes.clone()]);
        claim.0.bitcast::<f32x8<S>>().store_slice(&mut out.claim[lanes.clone()]);
        let is_shut_out = !heard.is_behind & heard.is_beside_stranger & idle_for(SHUT_OUT_AFTER);
        let own_wait = ints(simd, self.wait, packet).max(self.gait.bars(BLOCKED_AFTER) - 1);
        is_shut_out
            .select(own_wait, heard.shortest_wait)
            .bitcast::<f32x8<S>>()
            .store_slice(&mut out.wait[lanes.clone()]);
        let notices = notices
            | notice::CONFERRED
            | heard.is_beside_resting.to_vector() & notice::BESIDE_RESTING
            | (heard.is_beside_fellow
                & !heard.is_behind
                & !yields
                & (!heard.is_beside_stranger | idle_for(PATIENCE)))
            .to_vector()
                & notice::BEHIND_FELLOW
            | yields.to_vector() & notice::STALLED;
        let notices = notices & !((yields | fidgets).to_vector() & notice::STEADY);
        notices.store_slice(&mut out.notices[lanes]);
    }

    #[inline(always)]
    fn listen<S: Simd>(
        &self,
        packet: usize,
        own: Claims<S>,
        carried: Claims<S>,
        starts_bar: bool,
    ) -> Hearsay<S> {
        let (simd, silence) = (own.0.simd, self.gait.bars(YIELDS_FOR));
        let (position, radius) =
            (self.position.points(simd, packet), floats(simd, self.builds.radius, packet));
        let (destination, cost) =
            (ints(simd, self.destination, packet), floats(simd, self.cost, packet));
        let no = mask32x8::splat(simd, false);
        let mut heard = Hearsay {
            shortest_wait: ints(simd, self.wait, packet),
            is_beside_resting: no,
            is_beside_fellow: no,
            is_beside_stranger: no,
            is_behind: no,
            strongest: carried
                .only(carried.standing().simd_le(own.standing()))
                .aged(starts_bar, silence),
            away: Vec2x8::zero(simd),
        };
        for range in self.neighbourhoods.of(packet) {
            for others in range.start as usize..range.end as usize {
                let offset = self.position.seen_from(position, others);
                let radii = radius + floats(simd, self.builds.radius, others);
                let is_within =
                    |range: f32| offset.length_squared().simd_lt(radii * radii * (range * range));
                let (is_beside, is_walking) =
                    (is_within(BESIDE), ints(simd, self.idle, others).simd_ge(0));
                heard.shortest_wait = (is_within(IN_TOUCH) & is_walking).select(
                    heard.shortest_wait.min(ints(simd, self.wait, others)),
                    heard.shortest_wait,
                );
                if !is_beside.any_true() {
                    continue;
                }
                let walks = is_beside & is_walking;
                let is_alike = ints(simd, self.destination, others).simd_eq(destination);
                heard.is_beside_resting |= is_beside & !walks;
                heard.is_beside_fellow |= is_beside & !walks & is_alike;
                heard.is_beside_stranger |= is_beside & !is_alike;
                heard.is_behind |= walks & is_alike & floats(simd, self.cost, others).simd_lt(cost);

                let theirs = Claims(ints(simd, self.claim, others)).only(is_beside);
                if theirs.exists().any_true() {
                    let passed_on = theirs.aged(false, silence);
                    let binds = theirs.is_news() & theirs.standing().simd_le(own.standing());
                    heard.strongest = passed_on
                        .or(binds & passed_on.is_stronger_than(heard.strongest), heard.strongest);

                    let distance = offset.length().max(1.0);
                    let depth = (radii * BESIDE - distance) / (radii * (BESIDE - 1.0)).max(1.0);
                    heard.away = heard.away
                        - offset * only(depth / distance, theirs.is_stronger_than(carried));
                }
            }
        }
        heard
    }

    /// The claims that a packet would make.
    #[inline(always)]
    fn own_claims<S: Simd>(&self, simd: S, at: usize) -> Claims<S> {
        let priority = self.builds.load(simd, at).manner.priority();
        Claims::new(priority, ints(simd, self.destination, at), ints(simd, self.slot, at))
            .only(ints(simd, self.idle, at).simd_ge(0))
    }

    /// An arbitrary vector for each unit, and whether this is one of the whims that it may follow.
    #[inline(always)]
    fn whims<S: Simd>(&self, simd: S, packet: usize) -> (Vec2x8<S>, mask32x8<S>) {
        let turn = (self.ticks / (self.gait.ticks(WHIM_LASTS) as u64).max(1)) as i32;
        let slot = ints(simd, self.slot, packet);
        let mixed = (slot + turn.wrapping_mul(0x2545_f491)) * 0x6c07_8965;
        (scatter(mixed >> 12), ((slot + turn) & 3).simd_eq(0))
    }
}
