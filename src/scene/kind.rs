//! What a crowd's units are like.

use std::fmt::Display;

use toml::Spanned;

use super::file::{CrowdTable, Preset};
use super::spread::Spread;
use super::{Source, stream};
use crate::crowd::HIGHEST_PRIORITY;
use crate::formats::LoadError;
use crate::simulation::{Simulation, SimulationError, UnitDef};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Trait {
    Radius,
    Speed,
    Acceleration,
    TimeGap,
    Priority,
}

impl Trait {
    /// What [`SimulationError::OutOfRange`] calls it.
    fn name(self) -> &'static str {
        ["radius", "speed", "acceleration", "time gap", "priority"][self as usize]
    }

    fn set(self, unit: UnitDef, value: f64) -> UnitDef {
        match self {
            Self::Radius => UnitDef { radius: value as f32, ..unit },
            Self::Speed => UnitDef { speed: value as f32, ..unit },
            Self::Acceleration => UnitDef { acceleration: Some(value as f32), ..unit },
            Self::TimeGap => UnitDef { time_gap: value as f32, ..unit },
            Self::Priority => UnitDef { priority: value.round() as u8, ..unit },
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Kind {
    /// With each spread at its middle.
    pub typical: UnitDef,
    given: Vec<(Trait, Spanned<Spread>)>,
}

impl Kind {
    pub fn of(table: &CrowdTable, crowd: usize) -> Self {
        let preset = match table.preset {
            Preset::Pedestrian => UnitDef::PEDESTRIAN,
            Preset::Horde => UnitDef::HORDE,
        };
        let given = [
            (Trait::Radius, &table.radius),
            (Trait::Speed, &table.speed),
            (Trait::Acceleration, &table.acceleration),
            (Trait::TimeGap, &table.time_gap),
            (Trait::Priority, &table.priority),
        ];
        let given = given.into_iter().filter_map(|(key, spread)| Some((key, spread.clone()?)));
        let kind =
            Self { typical: UnitDef { user_data: crowd as u64, ..preset }, given: given.collect() };
        Self { typical: kind.with(Spread::middle), ..kind }
    }

    fn with(&self, pick: impl Fn(&Spread) -> f64) -> UnitDef {
        (self.given.iter())
            .fold(self.typical, |unit, (key, spread)| key.set(unit, pick(spread.get_ref())))
    }

    pub fn least_radius(&self) -> f32 {
        self.with(|spread| spread.min).radius
    }

    pub fn largest_radius(&self) -> f32 {
        self.with(|spread| spread.max).radius
    }

    /// The unit of this number. It is the same whenever it is asked for.
    pub fn unit(&self, seed: u64, number: u32) -> UnitDef {
        let spreads = self.given.iter().filter(|(_, spread)| !spread.get_ref().is_fixed());
        spreads.fold(self.typical, |unit, (key, spread)| {
            let mut rng = stream(seed, [*key as u64, number.into()]);
            let draw = if *key == Trait::Priority { Spread::draw_whole } else { Spread::draw };
            key.set(unit, draw(spread.get_ref(), &mut rng))
        })
    }

    /// Refuses a kind of which the simulation might refuse a unit. `at` is where the crowd is given.
    pub fn check(
        &self,
        simulation: &Simulation,
        source: &Source,
        at: usize,
    ) -> Result<(), LoadError> {
        let given = |name: &str| self.given.iter().find(|(key, _)| key.name() == name);
        if let Some((_, priority)) = given("priority") {
            let spread = priority.get_ref();
            let is_legal = |end: f64| {
                (0.0..=HIGHEST_PRIORITY.into()).contains(&end)
                    && (end.fract() == 0.0 || !spread.is_fixed())
            };
            if let Some(end) = [spread.min, spread.max].into_iter().find(|&end| !is_legal(end)) {
                let cause = format!(
                    "the priority must be a whole number from 0 to {HIGHEST_PRIORITY}, not {end}"
                );
                return Err(out_of_range(source, priority, cause));
            }
        }
        // The range of the acceleration depends on the speed.
        let [least, most] = [self.with(|spread| spread.min), self.with(|spread| spread.max)];
        let extremes = [
            least,
            most,
            UnitDef { speed: most.speed, ..least },
            UnitDef { speed: least.speed, ..most },
        ];
        extremes.iter().try_for_each(|unit| simulation.check_unit(unit)).map_err(|error| {
            let culprit = match error {
                SimulationError::OutOfRange { name, .. } => given(name),
                _ => None,
            };
            match culprit {
                Some((_, spread)) => out_of_range(source, spread, error),
                // A default can be out of range too, for a map of very large or small cells.
                None => source.error_at(at, error),
            }
        })
    }
}

fn out_of_range(source: &Source, spread: &Spanned<Spread>, cause: impl Display) -> LoadError {
    let is_range = spread.get_ref().min < spread.get_ref().max;
    let hint = if is_range { ", which this spread reaches: set its `min` and `max`" } else { "" };
    source.blame(spread, format!("{cause}{hint}"))
}
