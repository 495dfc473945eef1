//! Numbers that differ from unit to unit.

use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;
use toml::Value;

use super::values::number;

/// Standard deviations from the mean at which a normal spread ends, unless it is told where.
const USUAL_CUT: f64 = 3.0;
/// Two draws in a thousand million lie beyond this many.
const FARTHEST_CUT: f64 = 6.0;

/// A value from `min` to `max`: evenly spread, or by a normal distribution that is cut off there.
#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize)]
#[serde(try_from = "Value")]
pub(super) struct Spread {
    pub min: f64,
    pub max: f64,
    /// The mean and the standard deviation.
    normal: Option<(f64, f64)>,
}

impl Spread {
    pub fn is_fixed(&self) -> bool {
        self.min == self.max
    }

    pub fn middle(&self) -> f64 {
        self.normal.map_or(self.min.midpoint(self.max), |(mean, _)| mean)
    }

    pub fn draw(&self, rng: &mut Xoshiro256PlusPlus) -> f64 {
        loop {
            let value = self.min + (self.max - self.min) * rng.random::<f64>();
            if self.normal.is_none_or(|(mean, sd)| rng.random::<f64>() < bell((value - mean) / sd))
            {
                return value;
            }
        }
    }

    /// Each whole number takes the half on either side of it, the first and last too.
    pub fn draw_whole(&self, rng: &mut Xoshiro256PlusPlus) -> f64 {
        let (min, max) = (self.min.round(), self.max.round());
        let drawn = match self.normal {
            Some(_) => self.draw(rng),
            None => Self { min: min - 0.5, max: max + 0.5, normal: None }.draw(rng),
        };
        drawn.round().clamp(min, max)
    }

    fn uniform(min: f64, max: f64) -> Result<Self, String> {
        if min > max {
            return Err(format!("a spread's `min` must not exceed its `max`: {min} > {max}"));
        }
        Ok(Self { min, max, normal: None })
    }

    fn normal(mean: f64, sd: f64, min: Option<f64>, max: Option<f64>) -> Result<Self, String> {
        if !(sd.is_finite() && sd >= 0.0) {
            return Err(format!("a spread's `sd` must be 0 or more, not {sd}"));
        }
        let (min, max) =
            (min.unwrap_or(mean - USUAL_CUT * sd), max.unwrap_or(mean + USUAL_CUT * sd));
        if !(min..=max).contains(&mean) {
            return Err(format!("a spread's `mean` must lie from {min} to {max}, not at {mean}"));
        }
        let (min, max) = (min.max(mean - FARTHEST_CUT * sd), max.min(mean + FARTHEST_CUT * sd));
        Ok(Self { min, max, normal: (min < max).then_some((mean, sd)) })
    }
}

/// e^(−z²/2), as (1 − x/n)ⁿ for n = 2²⁴. The platform's `exp` differs from machine to machine.
fn bell(z: f64) -> f64 {
    (0..24).fold(1.0 - z * z / 2.0 / f64::from(1 << 24), |power, _| power * power)
}

impl TryFrom<Value> for Spread {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let expected = || {
            "expected a number, `{ min = A, max = B }`, or `{ mean = M, sd = S }` with an optional \
             `min` and `max`"
                .to_owned()
        };
        let Some(table) = value.as_table() else {
            return number(&value).ok_or_else(expected).and_then(|only| Self::uniform(only, only));
        };
        let numbers = ["min", "max", "mean", "sd"].map(|key| table.get(key).and_then(number));
        match numbers {
            _ if numbers.iter().flatten().count() != table.len() => Err(expected()),
            [Some(min), Some(max), None, None] => Self::uniform(min, max),
            [min, max, Some(mean), Some(sd)] => Self::normal(mean, sd, min, max),
            _ => Err(expected()),
        }
    }
}

#[test]
fn the_bell_agrees_with_the_exponential() {
    for z in (0..=60).map(|tenths| f64::from(tenths) / 10.0) {
        assert!((bell(z) / (-z * z / 2.0).exp() - 1.0).abs() < 2e-5, "{z}");
    }
}
