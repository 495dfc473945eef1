//! Maps made from a seed.

mod city;
mod continent;
mod maze;

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use crate::map::Map;

#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Generator {
    City,
    Continent,
    Maze,
}

impl Generator {
    /// Draws on a map of plain ground.
    pub fn draw(self, map: &mut Map, seed: u64) {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        match self {
            Self::City => city::draw(map, &mut rng),
            Self::Continent => continent::draw(map, &mut rng),
            Self::Maze => maze::draw(map, &mut rng),
        }
    }
}
