//! Eight two-dimensional vectors at once.

use std::ops::{Add, Mul, Sub};

use fearless_simd::{f32x8, i32x8, mask32x8, prelude::*};
use glam::Vec2;

#[derive(Clone, Copy)]
pub(crate) struct Vec2x8<S: Simd> {
    pub x: f32x8<S>,
    pub y: f32x8<S>,
}

impl<S: Simd> Vec2x8<S> {
    #[inline(always)]
    pub fn splat(simd: S, vector: Vec2) -> Self {
        Self { x: f32x8::splat(simd, vector.x), y: f32x8::splat(simd, vector.y) }
    }

    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Self::splat(simd, Vec2::ZERO)
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Vec2 {
        Vec2::new(self.x[lane], self.y[lane])
    }

    #[inline(always)]
    pub fn set_lane(&mut self, lane: usize, vector: Vec2) {
        (self.x[lane], self.y[lane]) = (vector.x, vector.y);
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> f32x8<S> {
        self.x * other.x + self.y * other.y
    }

    /// A quarter turn. With y pointing down, it turns a heading to its right.
    #[inline(always)]
    pub fn perp(self) -> Self {
        Self { x: -self.y, y: self.x }
    }

    /// `self.perp().dot(other)`.
    #[inline(always)]
    pub fn perp_dot(self, other: Self) -> f32x8<S> {
        self.x * other.y - self.y * other.x
    }

    #[inline(always)]
    pub fn length_squared(self) -> f32x8<S> {
        self.dot(self)
    }

    #[inline(always)]
    pub fn length(self) -> f32x8<S> {
        self.length_squared().sqrt()
    }

    #[inline(always)]
    pub fn normalize_or_zero(self) -> Self {
        let one = f32x8::splat(self.x.simd, 1.0);
        self * (one / self.length().max(1e-12))
    }

    /// Shortens the vectors that are longer than `longest`.
    #[inline(always)]
    pub fn clamp_length(self, longest: f32x8<S>) -> Self {
        self * (longest / self.length().max(1e-12)).min(1.0)
    }

    /// Rounds towards zero. Adding zero turns -0 into 0, on which instruction sets may differ.
    #[inline(always)]
    pub fn trunc(self) -> Self {
        Self { x: self.x.trunc() + 0.0, y: self.y.trunc() + 0.0 }
    }

    /// `self` in the lanes of `keep`, and `other` in the rest.
    #[inline(always)]
    pub fn or(self, keep: mask32x8<S>, other: Self) -> Self {
        Self { x: keep.select(self.x, other.x), y: keep.select(self.y, other.y) }
    }
}

/// `value` in the lanes of `keep`, and 0 in the rest.
#[inline(always)]
pub(crate) fn only<S: Simd>(value: f32x8<S>, keep: mask32x8<S>) -> f32x8<S> {
    (value.bitcast::<i32x8<S>>() & keep.to_vector()).bitcast()
}

/// An arbitrary vector for each number, with both parts between -1 and 1.
#[inline(always)]
pub(crate) fn scatter<S: Simd>(numbers: i32x8<S>) -> Vec2x8<S> {
    // The R2 sequence, which spreads successive numbers evenly over a square.
    const STEPS: [i32; 2] = [0xc13f_a9a9_u32 as i32, 0x91e1_0da5_u32 as i32];
    let way = Vec2x8 { x: (numbers * STEPS[0]).to_float(), y: (numbers * STEPS[1]).to_float() };
    way * f32x8::splat(numbers.simd, 1.0 / i32::MAX as f32)
}

impl<S: Simd> Add for Vec2x8<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y }
    }
}

impl<S: Simd> Sub for Vec2x8<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y }
    }
}

impl<S: Simd> Mul<f32x8<S>> for Vec2x8<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f32x8<S>) -> Self {
        Self { x: self.x * factor, y: self.y * factor }
    }
}
