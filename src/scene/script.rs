//! All that a scene holds beside its map, with every name looked up.

use std::ops::Range;

use glam::Vec2;

use super::floor::Door;
use super::kind::Kind;
use crate::map::Rect;
use crate::simulation::Goal;

#[derive(Clone, Debug, Default)]
pub(super) struct Script {
    pub crowds: Vec<Crowd>,
    /// By time, and then as the file lists them.
    pub events: Vec<TimedEvent>,
    /// What the crowds and events refer to.
    pub orders: Vec<Order>,
    pub doors: Vec<Door>,
    pub lines: Vec<(String, [Vec2; 2])>,
    pub areas: Vec<(String, Rect)>,
    /// Everything that must lie on the map, and where in the text it is given.
    pub places: Vec<(Rect, usize)>,
}

impl Script {
    /// The crowd of the unit with this number.
    pub fn crowd_of(&self, number: u32) -> usize {
        self.crowds.partition_point(|crowd| crowd.numbers.end <= number)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Crowd {
    pub name: String,
    /// Its units' numbers in the whole scene.
    pub numbers: Range<u32>,
    pub kind: Kind,
    pub area: Option<Rect>,
    /// `None` if all are there from the start.
    pub inflow: Option<Inflow>,
    pub order: usize,
    /// Where in the text its count is given.
    pub at: usize,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Inflow {
    pub start: f64,
    /// Units a second, or `None` for all at once.
    pub rate: Option<f64>,
}

#[derive(Clone, Debug)]
pub(super) enum Order {
    Stop,
    Hold,
    /// To each in turn. There is at least one.
    Go(Vec<Goal>),
}

impl Order {
    pub fn goals(&self) -> &[Goal] {
        match self {
            Self::Go(goals) => goals,
            Self::Stop | Self::Hold => &[],
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct TimedEvent {
    pub seconds: f64,
    pub action: Action,
}

#[derive(Clone, Debug)]
pub(super) enum Action {
    Close(usize),
    Open(usize),
    /// Pairs of a crowd and its new order.
    Order(Vec<(usize, usize)>),
}
