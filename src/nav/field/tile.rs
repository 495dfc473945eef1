//! The costs of 32×32 cells, and how they settle once some have been given.

use fearless_simd::Simd;
use serde::{Deserialize, Serialize};

use super::changes::{Border, Lines};
use super::cost::Cost;
use super::frontier::Frontier;
use super::passages::Passages;
use super::plane::{LEN, Plane, at};
use super::stencil::Stencil;
use super::sweep;
use super::terrain::{Outline, Weights};

#[derive(Clone, Serialize, Deserialize)]
#[serde(bound = "C: Cost")]
pub(super) struct Tile<C> {
    pub costs: Plane<C>,
    pub weights: Weights,
    /// Only a tile that settles cell by cell has them.
    passages: Option<Box<Passages>>,
}

/// One thread's room to work in.
pub(super) struct Bench {
    pub frontier: Frontier,
    turned: Plane<i32>,
}

impl Bench {
    pub fn new() -> Self {
        Self { frontier: Frontier::new(), turned: Plane([0; LEN]) }
    }
}

impl<C: Cost> Tile<C> {
    #[inline(always)]
    pub fn walled() -> Box<Self> {
        Box::write(
            Box::new_uninit(),
            Self { costs: Plane([C::WALL; LEN]), weights: Weights::Even(1), passages: None },
        )
    }

    /// Takes on a piece of ground, with no cell reached.
    #[inline(always)]
    pub fn lay_out<S: Simd>(
        &mut self,
        simd: S,
        stencil: Stencil,
        outline: &Outline,
        weights: Weights,
    ) {
        outline.lay_out(simd, C::narrow(stencil.unreached), &mut self.costs);
        self.weights = weights;
        let goes_by_cell = C::as_lanes(&mut []).is_none() || outline.is_cramped();
        self.passages = if goes_by_cell { Some(Passages::find(&self.costs)) } else { None };
    }

    #[inline(always)]
    pub fn goes_by_cell(&self) -> bool {
        self.passages.is_some()
    }

    /// Gives a cell a cost, if that is lower, and marks it as `entered`.
    #[inline(always)]
    pub fn enter(&mut self, place: (i32, i32), cost: i64, entered: &mut Lines, bench: &mut Bench) {
        if cost < self.costs[place].wide() {
            self.costs[place] = C::narrow(cost);
            entered.mark(place);
            if self.goes_by_cell() {
                bench.frontier.push(at(place.0, place.1));
            }
        }
    }

    /// Takes every offer that follows from the costs that were entered, among its own cells and in
    /// the halo. Returns the border cells that may have changed.
    #[inline(always)]
    pub fn settle<S: Simd>(
        &mut self,
        simd: S,
        stencil: Stencil,
        [mut own, mut due]: [Lines; 2],
        bench: &mut Bench,
    ) -> Border {
        let (Self { costs, weights, passages }, Bench { frontier, turned }) = (self, bench);
        due |= own;
        match (passages.as_deref(), &*weights) {
            _ if due.is_empty() => Border::default(),
            (None, _) => {
                let lanes = C::as_lanes(&mut costs.0).and_then(|lanes| lanes.try_into().ok());
                let planes = [lanes.expect("only narrow costs are swept"), &mut turned.0];
                own |= sweep::settle(simd, stencil, planes, weights, due);
                own.on_border()
            }
            (Some(passages), &Weights::Even(weight)) => {
                frontier.settle(simd, stencil, costs, passages, |_| weight.into())
            }
            (Some(passages), _) => {
                frontier.settle(simd, stencil, costs, passages, |cell| weights.at(cell))
            }
        }
    }

    pub fn memory(&self) -> usize {
        size_of::<Self>() + self.weights.memory() + self.passages.as_deref().map_or(0, size_of_val)
    }
}
