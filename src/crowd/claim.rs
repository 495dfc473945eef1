//! A claim to the way through a jam, as one word that sorts the stronger first.
//!
//! From the high bits down it holds the standing of the claimant's crowd, its ticket within that, the
//! ticks since the claim was made, and the bars since its carrier last heard of a newer one.

use fearless_simd::{i32x8, mask32x8, prelude::*};

use super::manner::HIGHEST_PRIORITY;

const SILENCE_BITS: u32 = 4;
/// A claim passes one body a tick, so these bound how deep into a jam it carries.
const AGE_BITS: u32 = 9;
const TICKET_BITS: u32 = 6;
const DESTINATION_BITS: u32 = 6;
const TICKET_SHIFT: u32 = SILENCE_BITS + AGE_BITS;
const STANDING_SHIFT: u32 = TICKET_SHIFT + TICKET_BITS;
/// Cleared in the claim of a unit that has been driven into a dead end, which then outranks the rest.
const AT_EASE: i32 = 1 << 29;
const TICKET: i32 = ((1 << TICKET_BITS) - 1) << TICKET_SHIFT;
const SILENCE: i32 = (1 << SILENCE_BITS) - 1;
const AGE: i32 = ((1 << AGE_BITS) - 1) << SILENCE_BITS;

/// Weaker than every claim.
pub(super) const NO_CLAIM: i32 = (1 << 30) - 1;

#[derive(Clone, Copy)]
pub(super) struct Claims<S: Simd>(pub i32x8<S>);

impl<S: Simd> Claims<S> {
    /// Between equal priorities the number of the destination decides. That is arbitrary, but
    /// unlike a cost it never changes, so two crowds cannot push each other to and fro.
    #[inline(always)]
    pub fn new(priority: i32x8<S>, destination: i32x8<S>, slot: i32x8<S>) -> Self {
        let standing = (-priority + i32::from(HIGHEST_PRIORITY)) << DESTINATION_BITS
            | destination & ((1 << DESTINATION_BITS) - 1);
        Self(
            AT_EASE
                | standing << STANDING_SHIFT
                | (slot << TICKET_SHIFT & TICKET).min(TICKET - (1 << TICKET_SHIFT)),
        )
    }

    #[inline(always)]
    pub fn standing(self) -> i32x8<S> {
        self.0 >> STANDING_SHIFT
    }

    /// With the last ticket a claim is the whole crowd's, and only strangers yield to it.
    #[inline(always)]
    pub fn shared(self) -> Self {
        Self(self.0 | TICKET)
    }

    #[inline(always)]
    pub fn is_shared(self) -> mask32x8<S> {
        (self.0 & TICKET).simd_eq(TICKET)
    }

    #[inline(always)]
    pub fn cornered(self) -> Self {
        Self(self.0 & !AT_EASE).only(self.exists())
    }

    #[inline(always)]
    pub fn or(self, keep: mask32x8<S>, other: Self) -> Self {
        Self(keep.select(self.0, other.0))
    }

    #[inline(always)]
    pub fn exists(self) -> mask32x8<S> {
        self.0.simd_ne(NO_CLAIM)
    }

    /// Only news is passed on. So a claim runs outwards once, and no echo keeps it alive.
    #[inline(always)]
    pub fn is_news(self) -> mask32x8<S> {
        (self.0 & SILENCE).simd_eq(0)
    }

    #[inline(always)]
    pub fn is_stronger_than(self, other: Self) -> mask32x8<S> {
        (self.0 | SILENCE).simd_lt(other.0 | SILENCE)
    }

    /// The same claims a tick later, unless they have lapsed after so many bars of silence.
    #[inline(always)]
    pub fn aged(self, starts_bar: bool, longest_silence: i32) -> Self {
        let lasts = (self.0 & SILENCE).simd_lt(longest_silence.min(SILENCE - 1))
            & (self.0 & AGE).simd_ne(AGE);
        Self(self.0 + ((1 << SILENCE_BITS) + i32::from(starts_bar))).only(lasts)
    }

    #[inline(always)]
    pub fn only(self, keep: mask32x8<S>) -> Self {
        Self(keep.select(self.0, i32x8::splat(self.0.simd, NO_CLAIM)))
    }
}
