//! Everything that the crowd knows of its units, one column per attribute.

use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::claim::NO_CLAIM;
use super::column::{Column, FIRST, Xy};
use super::gait::Builds;
use super::progress::UNKNOWN_COST;
use super::rank::LAST_RANK;
use crate::map::Cell;
use crate::simd::LANES;

/// The `idle` count of a unit that has nowhere to go.
pub(super) const RESTING: i32 = -1;
/// That of a resting unit that has just been put where it is, so that its packet must not sleep yet.
pub(super) const ROUSED: i32 = -2;
/// The `key` of a unit that the next sort drops.
pub(super) const GONE: i32 = i32::MAX;
/// Where fillers stand: a whole map's width from any unit.
const FAR_AWAY: i32 = 1 - (1 << 30);

/// What a unit notices during a tick, as bits.
pub(super) mod notice {
    /// It is near enough to its goal to stop behind those who have arrived.
    pub const GATHERING: i32 = 1;
    /// It is within twice that cost.
    pub const NEAR_GATHERING: i32 = 1 << 1;
    /// It is in one of its goal's cells.
    pub const IN_GOAL_CELL: i32 = 1 << 2;
    pub const AT_GOAL: i32 = 1 << 3;
    pub const BESIDE_RESTING: i32 = 1 << 4;
    /// Its field is still being built.
    pub const AWAITING_ROUTE: i32 = 1 << 5;
    /// Its field was replaced, so its cost does not compare with earlier ones.
    pub const REROUTED: i32 = 1 << 6;
    /// It has gained no ground in the last few ticks.
    pub const STALLED: i32 = 1 << 7;
    /// On a route of its own: it is round the next corner, has lost the way, or is stuck.
    pub const PASSED_CORNER: i32 = 1 << 8;
    pub const LOST: i32 = 1 << 9;
    pub const STUCK: i32 = 1 << 10;
    /// Turning aside has not helped it, perhaps for a wall on that side, so it presses straight on.
    pub const IMPATIENT: i32 = 1 << 11;
    /// It is wider than a cell and well off its field, where it could be pushed through a gap for good.
    pub const ASTRAY: i32 = 1 << 12;
    /// Only those who have arrived at its own destination hold it up.
    pub const BEHIND_FELLOW: i32 = 1 << 13;
    /// Its packet has new claims and waits.
    pub const CONFERRED: i32 = 1 << 14;
    /// The caller has pushed it, which takes effect at once.
    pub const PUSHED: i32 = 1 << 15;
    /// Its heading holds until the end of the bar.
    pub const STEADY: i32 = 1 << 16;
    /// Until then it can touch no wall.
    pub const CLEAR_OF_WALLS: i32 = 1 << 17;
    /// It keeps to one side of a passage.
    pub const IN_LANE: i32 = 1 << 18;
    /// Those that a steady unit keeps from tick to tick.
    pub const LASTING: i32 = GATHERING | NEAR_GATHERING | STEADY | CLEAR_OF_WALLS;
    /// The high bits hold its word of a crowd that comes the other way.
    pub const WORD_SHIFT: u32 = 20;
}

/// What may happen to a unit on a route of its own.
#[derive(Clone, Copy, Debug)]
pub(crate) enum RouteNews {
    PassedCorner,
    Lost,
    Stuck,
}

impl From<i32> for RouteNews {
    fn from(notices: i32) -> Self {
        match (notices & notice::PASSED_CORNER, notices & notice::LOST) {
            (0, 0) => Self::Stuck,
            (0, _) => Self::Lost,
            _ => Self::PassedCorner,
        }
    }
}

/// The state that lasts from tick to tick, sorted by place. Lengths are in quanta.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Units {
    pub count: usize,
    pub key: Column<i32>,
    pub position: Xy<Column<i32>>,
    /// The last tick's move.
    pub velocity: Xy<Column<f32>>,
    /// The tangent of its turn to the right of its heading, to get round those in its way.
    pub sidestep: Column<f32>,
    pub radius: Column<f32>,
    pub speed: Column<f32>,
    pub manner: Column<i32>,
    /// The owner's number for the unit; negative once it is removed.
    pub slot: Column<i32>,
    /// Negative if it has none.
    pub destination: Column<i32>,
    /// Its cost to the goal in the last tick, in cells, and the lowest that it has had.
    pub cost: Column<f32>,
    pub best_cost: Column<f32>,
    /// Ticks since `best_cost` last fell. Negative while it rests.
    pub idle: Column<i32>,
    /// Bars since it, or anyone in touch with it, made progress.
    pub wait: Column<i32>,
    /// The claim that it makes, or yields to.
    pub claim: Column<i32>,
}

/// What one phase of a tick hands to the next. Steady units keep their headings and notices for longer.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Scratch {
    /// The way to the goal, as a share of the unit's speed.
    pub heading: Xy<Column<f32>>,
    /// A lower rank has the right of way.
    #[serde(skip, default = "Scratch::no_ranks")]
    pub rank: Column<i32>,
    pub notices: Column<i32>,
    /// The move that the unit plans.
    #[serde(skip, default = "Scratch::no_vectors")]
    pub planned: Xy<Column<f32>>,
}

/// A unit as it enters the crowd.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Body {
    pub position: IVec2,
    pub radius: f32,
    pub speed: f32,
}

/// A unit as its destination sees it. Lengths are in cells.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BoundMember {
    pub destination: usize,
    pub cell: Cell,
    pub step: f32,
    /// The lowest cost to the goal that it has had; 0 once it rests.
    pub best_cost: f32,
    /// It has gained ground in the last few ticks, or rests.
    pub is_getting_on: bool,
}

impl Units {
    pub fn new() -> Self {
        Self {
            count: 0,
            key: Column::filled_with(GONE),
            position: Xy::filled_with(FAR_AWAY),
            velocity: Xy::filled_with(0.0),
            sidestep: Column::filled_with(0.0),
            radius: Column::filled_with(0.0),
            speed: Column::filled_with(0.0),
            manner: Column::filled_with(0),
            cost: Column::filled_with(UNKNOWN_COST),
            wait: Column::filled_with(0),
            claim: Column::filled_with(NO_CLAIM),
            slot: Column::filled_with(0),
            destination: Column::filled_with(-1),
            best_cost: Column::filled_with(f32::INFINITY),
            idle: Column::filled_with(RESTING),
        }
    }

    /// All but the keys.
    pub fn columns(&mut self) -> ([&mut Column<i32>; 8], [&mut Column<f32>; 7]) {
        let Self { position, manner, slot, destination, idle, wait, claim, .. } = self;
        let Self { velocity, sidestep, radius, speed, cost, best_cost, .. } = self;
        (
            [&mut position.x, &mut position.y, manner, slot, destination, idle, wait, claim],
            [&mut velocity.x, &mut velocity.y, sidestep, radius, speed, cost, best_cost],
        )
    }

    /// Keeps the keys in order: a resize gives the fillers before the units the highest.
    pub fn lower_leading_keys(&mut self) {
        self.key[..FIRST].fill(i32::MIN);
    }

    pub fn indices(&self) -> std::ops::Range<usize> {
        FIRST..FIRST + self.count
    }

    /// The index of each packet's first unit.
    pub fn packets(&self) -> impl Iterator<Item = usize> + use<> {
        (FIRST..FIRST + self.count).step_by(LANES)
    }

    #[inline(always)]
    pub fn builds(&self) -> Builds<'_> {
        Builds { radius: &self.radius, speed: &self.speed, manner: &self.manner }
    }

    /// Adds resting units at the end, each with its slot and manner, and returns the index of the first.
    pub fn extend(&mut self, bodies: impl ExactSizeIterator<Item = (u32, Body, i32)>) -> usize {
        let first = FIRST + self.count;
        self.count += bodies.len();
        let count = self.count;
        let (ints, floats) = self.columns();
        ints.into_iter().for_each(|column| column.resize(count));
        floats.into_iter().for_each(|column| column.resize(count));
        for (index, (slot, body, manner)) in (first..).zip(bodies) {
            (self.position.x[index], self.position.y[index]) = body.position.into();
            (self.radius[index], self.speed[index]) = (body.radius, body.speed);
            (self.slot[index], self.manner[index], self.idle[index]) =
                (slot as i32, manner, ROUSED);
        }
        first
    }

    /// Makes a unit a filler, which the next sort drops.
    pub fn vacate(&mut self, index: usize) {
        (self.position.x[index], self.position.y[index]) = (FAR_AWAY, FAR_AWAY);
        (self.radius[index], self.speed[index]) = (0.0, 0.0);
        (self.slot[index], self.idle[index]) = (-1, RESTING);
        (self.claim[index], self.manner[index], self.destination[index]) = (NO_CLAIM, 0, -1);
    }

    pub fn velocity_of(&self, index: usize) -> Vec2 {
        Vec2::new(self.velocity.x[index], self.velocity.y[index])
    }
}

impl Scratch {
    pub fn new() -> Self {
        Self {
            heading: Self::no_vectors(),
            rank: Self::no_ranks(),
            notices: Column::filled_with(0),
            planned: Self::no_vectors(),
        }
    }

    fn no_ranks() -> Column<i32> {
        Column::filled_with(LAST_RANK)
    }

    fn no_vectors() -> Xy<Column<f32>> {
        Xy::filled_with(0.0)
    }

    pub fn resize(&mut self, count: usize) {
        [&mut self.heading.x, &mut self.heading.y]
            .into_iter()
            .for_each(|column| column.resize(count));
        self.notices.resize(count);
        self.resize_fleeting(count);
    }

    /// Just the columns that last for one tick.
    pub fn resize_fleeting(&mut self, count: usize) {
        [&mut self.planned.x, &mut self.planned.y]
            .into_iter()
            .for_each(|column| column.resize(count));
        self.rank.resize(count);
    }
}
