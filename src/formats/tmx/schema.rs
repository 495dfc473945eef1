//! The parts of Tiled's XML that bear on a map's grid, and how many of each are accepted.

use crate::formats::quoted;

/// An element that is kept. Its other attributes are dropped.
pub(super) struct Element {
    pub name: &'static str,
    parents: &'static [&'static str],
    pub required: &'static [&'static str],
    pub optional: &'static [&'static str],
}

const LAYER: &[&str] = &["name", "type", "offsetx", "offsety"];
const IN_MAP: &[&str] = &["map", "group"];

/// The document itself is the parent "".
const ELEMENTS: [Element; 20] = {
    type Names = &'static [&'static str];
    const fn kept(name: &'static str, parents: Names, required: Names, optional: Names) -> Element {
        Element { name, parents, required, optional }
    }
    let map = &["orientation", "width", "height", "tilewidth", "tileheight"];
    let tileset = &[
        "firstgid",
        "source",
        "name",
        "tilewidth",
        "tileheight",
        "tilerendersize",
        "objectalignment",
    ];
    let object =
        &["id", "gid", "name", "type", "x", "y", "width", "height", "rotation", "template"];
    [
        kept("map", &[""], map, &["infinite"]),
        kept("template", &[""], &[], &[]),
        kept("tileset", &["", "map", "template"], &[], tileset),
        kept("tileoffset", &["tileset"], &["x", "y"], &[]),
        kept("tile", &["tileset"], &["id"], &["type", "width", "height"]),
        kept("image", &["tile"], &[], &["width", "height"]),
        kept("group", IN_MAP, &[], LAYER),
        kept("imagelayer", IN_MAP, &[], LAYER),
        kept("layer", IN_MAP, &["width", "height"], LAYER),
        kept("data", &["layer"], &[], &["encoding", "compression"]),
        kept("objectgroup", &["map", "group", "tile"], &[], LAYER),
        kept("object", &["objectgroup", "template"], &[], object),
        kept("ellipse", &["object"], &[], &[]),
        kept("capsule", &["object"], &[], &[]),
        kept("point", &["object"], &[], &[]),
        kept("text", &["object"], &[], &[]),
        kept("polygon", &["object"], &["points"], &[]),
        kept("polyline", &["object"], &["points"], &[]),
        kept("properties", &["tile", "group", "layer", "objectgroup", "object"], &[], &[]),
        // Without its type, every value reaches us as text.
        kept("property", &["properties"], &[], &["name", "value"]),
    ]
};

/// These hold a layer's tiles, and are not passed on as they are.
pub(super) const CHUNK: Element = Element {
    name: "chunk",
    parents: &[],
    required: &["x", "y", "width", "height"],
    optional: &[],
};
pub(super) const TILE_IN_LAYER: Element =
    Element { name: "tile", parents: &[], required: &[], optional: &["gid"] };

impl Element {
    pub fn find(parent: &str, name: &str) -> Option<&'static Self> {
        ELEMENTS.iter().find(|it| it.name == name && it.parents.contains(&parent))
    }

    /// Says what is wrong with an attribute's value.
    pub fn check(&self, key: &str, value: &str) -> Result<(), String> {
        const LONGEST_TEXT: usize = 1024;
        let is_real = |text: &str| text.parse::<f32>().is_ok_and(|number| number.abs() <= 1e9);
        let is_point =
            |text: &str| text.split_once(',').is_some_and(|(x, y)| is_real(x) && is_real(y));
        let (is_right, expected) = match (self.name, key) {
            (_, "points") => (value.split(' ').all(is_point), "points like `0,0 8,4`"),
            (_, "offsetx" | "offsety" | "rotation")
            | ("object", "x" | "y" | "width" | "height") => {
                (is_real(value), "a number of at most a thousand million")
            }
            (_, "x" | "y") => (value.parse::<i32>().is_ok(), "a whole number"),
            (_, "id" | "gid" | "firstgid" | "width" | "height" | "tilewidth" | "tileheight") => {
                (value.parse::<u32>().is_ok(), "a whole number from 0 to 4294967295")
            }
            ("property", _) => return Ok(()),
            _ => (value.len() <= LONGEST_TEXT, "at most 1024 bytes"),
        };
        let (name, value) = (self.name, || quoted(value));
        is_right.ok_or_else(|| format!("`{key}` of <{name}> is {}; expected {expected}", value()))
    }
}

/// What a map and the files that it refers to may hold in all.
#[derive(Clone, Copy)]
pub(super) enum Limit {
    /// The `tiled` crate keeps 16 bytes for each.
    Tiles,
    Elements,
    Layers,
    /// It searches them for each tile.
    Tilesets,
}

#[derive(Default)]
pub(super) struct Tally([u64; 4]);

impl Tally {
    pub fn add(&mut self, limit: Limit, count: u64) -> Result<(), String> {
        let (most, what) = match limit {
            Limit::Tiles => (2 * 4096 * 4096, "tiles in all its layers"),
            Limit::Elements => (500_000, "objects, shapes, chunks and described tiles"),
            Limit::Layers => (1024, "layers"),
            Limit::Tilesets => (256, "tilesets"),
        };
        let total = &mut self.0[limit as usize];
        *total = total.saturating_add(count);
        (*total <= most).ok_or_else(|| format!("a Tiled map holds up to {most} {what}"))
    }
}
