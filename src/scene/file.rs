//! The keys of a scene file. Each value keeps its place, so that a later check can name it.

use serde::Deserialize;
use toml::Spanned;

use super::generate::Generator;
use crate::map::Rect;
use crate::nav::{Navigation, OnArrival};
use crate::simulation::{FieldMode, Goal, UnitDef};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SceneFile {
    #[serde(default)]
    pub seed: u64,
    pub tick: Option<Spanned<f32>>,
    #[serde(default)]
    pub fields: FieldMode,
    pub map: Spanned<MapTable>,
    #[serde(default, rename = "crowd")]
    pub crowds: Vec<CrowdTable>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct MapTable {
    pub file: Option<Spanned<String>>,
    pub rows: Option<Spanned<String>>,
    pub size: Option<Spanned<[u32; 2]>>,
    pub generate: Option<Generator>,
    pub cell_size: Option<Spanned<f32>>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct CrowdTable {
    pub count: Spanned<u64>,
    pub area: Option<Spanned<Place>>,
    pub goal: Option<Spanned<Place>>,
    #[serde(default)]
    pub on_arrival: OnArrival,
    #[serde(default)]
    pub navigation: Navigation,
    pub radius: Option<Spanned<f32>>,
    pub speed: Option<Spanned<f32>>,
}

impl CrowdTable {
    pub fn goal(&self) -> Option<Goal> {
        let Self { on_arrival, navigation, .. } = *self;
        self.goal.as_ref().map(|goal| Goal {
            areas: vec![goal.get_ref().0],
            on_arrival,
            navigation,
        })
    }

    pub fn unit(&self, user_data: u64) -> UnitDef {
        let default = UnitDef::default();
        let or =
            |value: &Option<Spanned<f32>>, other| value.as_ref().map_or(other, |v| *v.get_ref());
        UnitDef {
            radius: or(&self.radius, default.radius),
            speed: or(&self.speed, default.speed),
            user_data,
            ..default
        }
    }
}

/// A point or a rectangle.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "Vec<f32>")]
pub(super) struct Place(pub Rect);

impl TryFrom<Vec<f32>> for Place {
    type Error = String;

    fn try_from(numbers: Vec<f32>) -> Result<Self, String> {
        if let Some(number) = numbers.iter().find(|number| !number.is_finite()) {
            return Err(format!("a coordinate must be a finite number, not {number}"));
        }
        match numbers[..] {
            [x, y] => Ok(Self(Rect::new(x, y, x, y))),
            [x0, y0, x1, y1] => Ok(Self(Rect::new(x0, y0, x1, y1))),
            _ => Err(format!("expected [x, y] or [x0, y0, x1, y1], not {} numbers", numbers.len())),
        }
    }
}
