//! Keeps bodies apart.
//!
//! Two rounds push apart the units whose planned steps would overlap them. That is usually enough,
//! but promises nothing in a crush. So each unit last shortens its step until it closes at most half
//! of the gap to any neighbour's hard core. The neighbour does the same, and the cores never meet.

use fearless_simd::{f32x8, i32x8, prelude::*};

use super::column::{Column, Xy, floats, ints};
use super::gait::TOP_SPEED;
use super::units::{LAST_RANK, notice};
use super::walls::Walls;
use crate::nav::lanes::Vec2x8;
use crate::simd::LANES;

/// The hard core's share of a radius. Overlap stays below the remaining 8%.
const CORE: f32 = 0.92;
/// Bodies nearer than this share of their radii were placed so, and are free to part in any way.
const PLACED_OVERLAPPING: f32 = 0.9;
/// Overlap up to this share of the radii is left alone, so that a gathered crowd comes to rest.
const SLACK: f32 = 0.01;
/// The share of an overlap that the unit with the right of way undoes. The other undoes the rest.
const SHARE_WITH_WAY: f32 = 0.2;
/// Quanta that cover the rounding of a step to whole quanta.
const ROUNDING: f32 = 2.0;

/// For each packet of a chunk, the indices at which one of its units may touch another.
#[derive(Clone, Debug, Default)]
pub(super) struct ContactList {
    others: Vec<u32>,
    /// Where each packet's entries end.
    ends: Vec<u32>,
}

/// The entries of one packet, while they are written.
pub(super) struct OpenList<'a> {
    room: &'a mut [u32],
    ends: &'a mut Vec<u32>,
    len: usize,
}

impl ContactList {
    pub fn clear(&mut self) {
        self.ends.clear();
    }

    #[inline(always)]
    pub fn open(&mut self, at_most: usize) -> OpenList<'_> {
        let len = self.ends.last().map_or(0, |&end| end as usize);
        if self.others.len() < len + at_most {
            let wanted = (len + at_most) * 5 / 4;
            self.others.reserve_exact(wanted - self.others.len());
            self.others.resize(wanted, 0);
        }
        OpenList { room: &mut self.others, ends: &mut self.ends, len }
    }

    #[inline(always)]
    fn of_packet(&self, packet: usize) -> &[u32] {
        let start = if packet == 0 { 0 } else { self.ends[packet - 1] };
        &self.others[start as usize..self.ends[packet] as usize]
    }
}

impl OpenList<'_> {
    /// Writes either way, because the branch could not be predicted.
    #[inline(always)]
    pub fn keep_if(&mut self, others: usize, is_kept: bool) {
        self.room[self.len] = others as u32;
        self.len += usize::from(is_kept);
    }

    #[inline(always)]
    pub fn close(self) {
        self.ends.push(self.len as u32);
    }
}

/// What a round of contacts reads.
pub(super) struct Bodies<'a> {
    position: Xy<&'a [i32]>,
    step: Xy<&'a [f32]>,
    radius: &'a [f32],
    rank: &'a [i32],
    speed: &'a [f32],
}

/// Each unit of a packet and one other, at the start of the tick.
#[derive(Clone, Copy)]
struct Meeting<S: Simd> {
    /// Towards the other, 1 long.
    normal: Vec2x8<S>,
    distance: f32x8<S>,
    radii: f32x8<S>,
}

/// A limit on a step: it may go `room` along `normal`.
#[derive(Clone, Copy, Default)]
struct Fence {
    normal: [[f32; LANES]; 2],
    room: [f32; LANES],
}

impl<'a> Bodies<'a> {
    #[inline(always)]
    pub fn new(
        position: &'a Xy<Column<i32>>,
        step: &'a Xy<Column<f32>>,
        radius: &'a [f32],
        rank: &'a [i32],
        speed: &'a [f32],
    ) -> Self {
        let len = radius.len();
        let (rank, speed) = (&rank[..len], &speed[..len]);
        Self { position: position.view(len), step: step.view(len), radius, rank, speed }
    }

    /// The first round: only pushes.
    #[inline(always)]
    pub fn ease<S: Simd>(
        &self,
        simd: S,
        first: usize,
        list: &ContactList,
        mut out: Xy<&mut [f32]>,
    ) {
        for offset in (0..out.x.len()).step_by(LANES) {
            let packet = first + offset;
            let mut step = self.step.load(simd, packet);
            for &others in list.of_packet(offset / LANES) {
                let meeting = self.meet(simd, packet, others as usize);
                step = step - self.push(packet, others as usize, meeting);
            }
            out.store(offset, step.clamp_length(floats(simd, self.speed, packet) * TOP_SPEED));
        }
    }

    /// The second round, and the limits that make each step safe. The steps are whole quanta.
    #[inline(always)]
    pub fn finish<S: Simd>(
        &self,
        simd: S,
        first: usize,
        list: &ContactList,
        walls: Walls,
        mut out: Xy<&mut [f32]>,
        notices: &mut [i32],
    ) {
        // The fences of most packets fit here. The others are worked out again for each use.
        let mut fences = [Fence::default(); 48];
        for offset in (0..out.x.len()).step_by(LANES) {
            let packet = first + offset;
            let all_others = list.of_packet(offset / LANES);
            let mut step = self.step.load(simd, packet);
            let mut noticed = ints(simd, notices, offset);
            for (entry, &others) in all_others.iter().enumerate() {
                let meeting = self.meet(simd, packet, others as usize);
                step = step - self.push(packet, others as usize, meeting);
                let is_beside_resting = ints(simd, self.rank, others as usize).simd_eq(LAST_RANK)
                    & meeting.distance.simd_lt(meeting.radii * 1.25);
                noticed |= is_beside_resting.to_vector() & notice::BESIDE_RESTING;
                if let Some(fence) = fences.get_mut(entry) {
                    *fence = meeting.fence();
                }
            }
            noticed.store_slice(&mut notices[offset..offset + LANES]);

            let fences = Fences { bodies: self, packet, all_others, kept: &fences };
            let top_speed = floats(simd, self.speed, packet) * TOP_SPEED;
            let mut step = fences.slide_along(step).clamp_length(top_speed);
            let position = self.position.points(simd, packet);
            walls.confine(position, floats(simd, self.radius, packet), top_speed, &mut step);
            out.store(offset, fences.stop_short(step));
        }
    }

    #[inline(always)]
    fn meet<S: Simd>(&self, simd: S, packet: usize, others: usize) -> Meeting<S> {
        let offset = self.position.seen_from(self.position.points(simd, packet), others);
        let distance = offset.length();
        let mut normal = offset * (f32x8::splat(simd, 1.0) / distance.max(1.0));
        let is_apart = distance.simd_gt(0.0);
        if is_apart.any_false() {
            normal = normal.or(is_apart, parting_direction(simd, packet, others));
        }
        let radii = floats(simd, self.radius, packet) + floats(simd, self.radius, others);
        Meeting { normal, distance, radii }
    }

    /// Each unit's share of the overlap that the two steps would leave, towards the other.
    #[inline(always)]
    fn push<S: Simd>(&self, packet: usize, others: usize, meeting: Meeting<S>) -> Vec2x8<S> {
        let simd = meeting.radii.simd;
        let approach =
            (self.step.load(simd, packet) - self.step.load(simd, others)).dot(meeting.normal);
        let overlap = (meeting.radii * (1.0 - SLACK) - meeting.distance + approach).max(0.0);
        let (own_rank, rank) = (ints(simd, self.rank, packet), ints(simd, self.rank, others));
        // Between equal ranks, the earlier in the columns has the right of way.
        let has_way = (own_rank - i32::from(packet < others)).simd_lt(rank);
        let share = f32x8::splat(simd, SHARE_WITH_WAY);
        meeting.normal * (overlap * has_way.select(share, -share + 1.0))
    }
}

impl<S: Simd> Meeting<S> {
    #[inline(always)]
    fn fence(self) -> Fence {
        let half_gap = ((self.distance - self.radii * CORE) * 0.5).max(0.0);
        let is_held = self.distance.simd_ge(self.radii * PLACED_OVERLAPPING);
        let room = is_held.select(half_gap, f32x8::splat(half_gap.simd, f32::MAX));
        Fence { normal: [*self.normal.x, *self.normal.y], room: *room }
    }
}

/// A direction in which units on the very same spot part; the two of a pair get opposite ones.
#[inline(always)]
fn parting_direction<S: Simd>(simd: S, packet: usize, others: usize) -> Vec2x8<S> {
    let pair = i32x8::from_fn(simd, |lane| ((packet + lane) * 31 + (others + lane) * 31) as i32);
    let scrambled = (pair + packet.abs_diff(others) as i32) * 0x2545_f491;
    let scrambled = (scrambled ^ scrambled >> 15) * 0x2545_f491;
    let direction =
        Vec2x8 { x: (scrambled >> 16 | 1).to_float(), y: (scrambled << 16 >> 16).to_float() };
    direction.normalize_or_zero() * f32x8::splat(simd, if packet < others { 1.0 } else { -1.0 })
}

/// All the fences round one packet.
struct Fences<'a> {
    bodies: &'a Bodies<'a>,
    packet: usize,
    all_others: &'a [u32],
    kept: &'a [Fence],
}

impl Fences<'_> {
    #[inline(always)]
    fn get<S: Simd>(&self, simd: S, entry: usize) -> (Vec2x8<S>, f32x8<S>) {
        let Fence { normal: [x, y], room } = match self.kept.get(entry) {
            Some(&fence) => fence,
            None => self.bodies.meet(simd, self.packet, self.all_others[entry] as usize).fence(),
        };
        let normal = Vec2x8 { x: f32x8::load_array(simd, x), y: f32x8::load_array(simd, y) };
        (normal, f32x8::load_array(simd, room))
    }

    /// Takes out of a step what goes through a fence, so that the unit slides along it.
    #[inline(always)]
    fn slide_along<S: Simd>(&self, mut step: Vec2x8<S>) -> Vec2x8<S> {
        for entry in 0..self.all_others.len() {
            let (normal, room) = self.get(step.x.simd, entry);
            step = step - normal * (step.dot(normal) - room + 2.0 * ROUNDING).max(0.0);
        }
        step
    }

    /// Shortens a step until it passes no fence, and rounds it to whole quanta.
    #[inline(always)]
    fn stop_short<S: Simd>(&self, step: Vec2x8<S>) -> Vec2x8<S> {
        let simd = step.x.simd;
        let mut share = f32x8::splat(simd, 1.0);
        for entry in 0..self.all_others.len() {
            let (normal, room) = self.get(simd, entry);
            let (advance, room) = (step.dot(normal), (room - ROUNDING).max(0.0));
            share = advance.simd_gt(room).select(share.min(room / advance.max(1e-6)), share);
        }
        let step = Vec2x8 { x: (step.x * share).trunc(), y: (step.y * share).trunc() };
        let mut is_safe = share.simd_ge(0.0);
        for entry in 0..self.all_others.len() {
            let (normal, room) = self.get(simd, entry);
            is_safe &= step.dot(normal).simd_le(room);
        }
        // Adding zero turns -0 into 0, on whose sign vector instruction sets may differ.
        (step + Vec2x8::zero(simd)).or(is_safe, Vec2x8::zero(simd))
    }
}
