//! The values in a scene file that can be written in more than one way.

use glam::{DVec2, Vec2};
use serde::Deserialize;
use toml::Value;

use crate::map::{Map, Rect};

pub(super) fn number(value: &Value) -> Option<f64> {
    value.as_float().or(value.as_integer().map(|whole| whole as f64))
}

fn coordinates(value: &Value, expected: &str) -> Result<Vec<f64>, String> {
    if number(value).is_some() {
        return Err(format!(
            "expected {expected}, not a lone number; a list of them is [[...], [...]]"
        ));
    }
    let numbers = value.as_array().and_then(|items| items.iter().map(number).collect());
    let numbers: Vec<f64> = numbers.ok_or_else(|| format!("expected {expected}"))?;
    match numbers.iter().find(|&&number| !(number as f32).is_finite()) {
        Some(number) => Err(format!("a coordinate must be a finite number, not {number:?}")),
        None => Ok(numbers),
    }
}

fn miscount(expected: &str, numbers: &[f64]) -> String {
    format!("expected {expected}, not {} numbers", numbers.len())
}

/// The items of an array that holds something other than numbers.
fn as_list(value: &Value) -> Option<&Vec<Value>> {
    value.as_array().filter(|items| items.first().is_some_and(|first| number(first).is_none()))
}

/// A point or a rectangle.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "Value")]
pub(super) struct Place(pub Rect);

impl TryFrom<Value> for Place {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        const EXPECTED: &str = "[x, y] or [x0, y0, x1, y1]";
        match coordinates(&value, EXPECTED)?[..] {
            [x, y] => Ok(Self(Vec2::new(x as f32, y as f32).into())),
            [x0, y0, x1, y1] => Ok(Self(Rect::new(x0 as f32, y0 as f32, x1 as f32, y1 as f32))),
            ref numbers => Err(miscount(EXPECTED, numbers)),
        }
    }
}

/// A place, the name of one, or a list of either.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Value")]
pub(super) struct Target(pub Vec<Spot>);

#[derive(Clone, Debug)]
pub(super) enum Spot {
    At(Rect),
    Named(String),
}

impl TryFrom<Value> for Target {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let spot = |value: Value| match value {
            Value::String(name) => Ok(Spot::Named(name)),
            other => Place::try_from(other).map(|place| Spot::At(place.0)),
        };
        let items = as_list(&value).cloned().unwrap_or_else(|| vec![value]);
        items.into_iter().map(spot).collect::<Result<_, _>>().map(Self)
    }
}

/// The two ends of a counting line.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "Value")]
pub(super) struct Line(pub [Vec2; 2]);

impl TryFrom<Value> for Line {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        const EXPECTED: &str = "a line's two ends, as [x0, y0, x1, y1]";
        let numbers = coordinates(&value, EXPECTED)?;
        let [x0, y0, x1, y1] = numbers[..] else { return Err(miscount(EXPECTED, &numbers)) };
        let ends = [DVec2::new(x0, y0).as_vec2(), DVec2::new(x1, y1).as_vec2()];
        if ends[0] == ends[1] {
            Err("a line's two ends must differ".into())
        } else {
            Ok(Self(ends))
        }
    }
}

/// A rectangle or a polygon. They are kept exact, so that 0.3 is three cells of 0.1.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Value")]
pub(super) struct Corners(pub Vec<DVec2>);

impl Corners {
    pub fn rectangle(a: DVec2, b: DVec2) -> Self {
        Self(vec![a, DVec2::new(b.x, a.y), b, DVec2::new(a.x, b.y)])
    }

    pub fn bounds(&self) -> Rect {
        let [min, max] = [DVec2::min, DVec2::max]
            .map(|pick| self.0.iter().copied().reduce(pick).unwrap_or_default().as_vec2());
        Rect { min, max }
    }
}

impl TryFrom<Value> for Corners {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        const EXPECTED: &str = "a rectangle [x0, y0, x1, y1] or a polygon [[x, y], [x, y], ...]";
        let corner = |value: &Value| match coordinates(value, EXPECTED)?[..] {
            [x, y] => Ok(DVec2::new(x, y)),
            ref numbers => Err(miscount("a polygon's corner as [x, y]", numbers)),
        };
        match as_list(&value) {
            Some(corners) if corners.len() < 3 => Err("a polygon needs 3 corners or more".into()),
            Some(corners) => corners.iter().map(corner).collect::<Result<_, _>>().map(Self),
            None => match coordinates(&value, EXPECTED)?[..] {
                [x0, y0, x1, y1] => Ok(Self::rectangle(DVec2::new(x0, y0), DVec2::new(x1, y1))),
                ref numbers => Err(miscount(EXPECTED, numbers)),
            },
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = "expected a crowd's name, or its number from 0")]
pub(super) enum CrowdName {
    Number(usize),
    Name(String),
}

/// What a legend gives to something.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "Value")]
pub(super) struct Cost(pub u8);

impl TryFrom<Value> for Cost {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        match (number(&value), value.as_str()) {
            (Some(cost), _) if f64::from(cost as u8) == cost => Ok(Self(cost as u8)),
            (_, Some(word)) if word.eq_ignore_ascii_case("wall") => Ok(Self(Map::WALL)),
            _ => Err("expected a whole cost from 1 to 255, or \"wall\""),
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = "expected a layer's name in quotes, or a list of them")]
pub(super) enum Layers {
    One(String),
    Several(Vec<String>),
}

impl Layers {
    pub fn names(&self) -> &[String] {
        match self {
            Self::One(name) => std::slice::from_ref(name),
            Self::Several(names) => names,
        }
    }
}
