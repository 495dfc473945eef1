//! The names and properties by which a map's author says what things are.

use tiled::{Properties, PropertyValue};

use crate::formats::map_file::stem;
use crate::formats::quoted;
use crate::map::Map;

/// Properties that make a wall when true, and those that make one when false.
const SOLID: [&str; 5] = ["wall", "solid", "collides", "collision", "blocked"];
const PASSABLE: [&str; 2] = ["walkable", "passable"];
const OTHERS: [&str; 3] = ["cost", "count", "goal"];

/// The name by which we know a property, if we do.
pub(super) fn property(name: &str) -> Option<&'static str> {
    let mut known = SOLID.into_iter().chain(PASSABLE).chain(OTHERS);
    known.find(|known| known.eq_ignore_ascii_case(name.trim()))
}

pub(super) fn value<'a>(properties: &'a Properties, name: &str) -> Option<&'a str> {
    match properties.get(name)? {
        PropertyValue::StringValue(text) => Some(text.trim()).filter(|text| !text.is_empty()),
        _ => None,
    }
}

/// A value such as `3` or `3.0`, of at most `most`.
pub(super) fn whole(properties: &Properties, name: &str, most: u64) -> Result<Option<u64>, String> {
    let Some(text) = value(properties, name) else { return Ok(None) };
    match text.parse::<f64>() {
        Ok(number) if number.fract() == 0.0 && (0.0..=most as f64).contains(&number) => {
            Ok(Some(number as u64))
        }
        _ => Err(format!("`{name}` is {}; expected a whole number from 0 to {most}", quoted(text))),
    }
}

/// What something with this class and these properties costs, if they say.
pub(super) fn cost(class: &str, properties: &Properties) -> Result<Option<u8>, String> {
    let flags =
        SOLID.map(|name| (name, true)).into_iter().chain(PASSABLE.map(|name| (name, false)));
    let mut is_wall = names_a_wall(class);
    for (name, when) in flags {
        let Some(text) = value(properties, name) else { continue };
        is_wall |= match text.to_ascii_lowercase().as_str() {
            "true" | "yes" | "1" => when,
            "false" | "no" | "0" => !when,
            _ => return Err(format!("`{name}` is {}; expected true or false", quoted(text))),
        };
    }
    let cost = whole(properties, "cost", u8::MAX.into())?.map(|cost| cost as u8);
    Ok(if is_wall { Some(Map::WALL) } else { cost })
}

/// Whether there is a property that tells walls from ground, whichever way.
pub(super) fn has_flag(properties: &Properties) -> bool {
    SOLID.iter().chain(&PASSABLE).any(|name| value(properties, name).is_some())
}

pub(super) fn names_a_wall(name: &str) -> bool {
    matches!(stem(name).as_str(), "wall" | "collision" | "obstacle" | "solid")
}

/// People do not keep to one case when they name a layer.
pub(super) fn same_name(a: &str, b: &str) -> bool {
    let [a, b] = [a, b].map(|name| name.trim().chars().flat_map(char::to_lowercase));
    a.eq(b)
}

/// The cost that `legend` gives to a class.
pub(super) fn listed(legend: &[(String, u8)], class: &str) -> Option<u8> {
    legend.iter().find(|(key, _)| !class.is_empty() && same_name(key, class)).map(|entry| entry.1)
}
