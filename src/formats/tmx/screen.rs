//! Checks a file of Tiled's, and writes the part that matters again for the `tiled` crate.
//!
//! That crate believes what a file claims: it unpacks any amount of data, reserves room for any
//! number of tiles, and panics on a short layer. Nor does it read tiles as XML elements, or say on
//! which line a fault lies.

use super::meaning;
use super::schema::{CHUNK, Element, Limit, TILE_IN_LAYER, Tally};
use super::tile_data;
use super::xml::{Item, Tag, Xml};
use crate::formats::{LoadError, quoted};
use crate::map::Map;

/// The `tiled` crate keeps an infinite layer in squares of this many tiles a side.
const BLOCK: i64 = 16;
/// How far from the origin a chunk may lie, in tiles.
const FARTHEST: i64 = 1 << 20;

/// Catches the tiles of a map that lists no tileset, which the crate would read as empty.
const FALLBACK_TILESET: &str =
    r#"<tileset firstgid="1" tilewidth="1" tileheight="1" tilecount="0" columns="1"/>"#;

/// `roots` are the elements that the file may consist of.
pub(super) fn screen(text: &str, roots: &[&str], tally: &mut Tally) -> Result<String, LoadError> {
    let xml = Xml::new(text);
    let mut screen = Screen { xml, tally, out: String::new(), infinite: false, extent: None };
    let start = loop {
        match screen.xml.next()? {
            Some(Item::Start(start)) => break start,
            Some(Item::Text(text)) if text.trim().is_empty() => {}
            _ => return Err(LoadError::new("expected Tiled's XML, which starts with `<`")),
        }
    };
    let root = Element::find("", start.name().as_ref()).filter(|root| roots.contains(&root.name));
    let Some(root) = root else {
        let cause = match start.name().as_ref() {
            "tileset" | "template" => "this is a tileset or template; open a map that uses it",
            "svg" => "this is an SVG drawing; save it as PNG",
            _ => &format!("this is XML, but not Tiled's <{}>", roots.join("> or <")),
        };
        return Err(screen.xml.error(screen.xml.offset, cause));
    };
    screen.element(screen.xml.tag(&start, root)?, None)?;
    Ok(screen.out)
}

struct Screen<'a> {
    xml: Xml<'a>,
    tally: &'a mut Tally,
    out: String,
    infinite: bool,
    /// The least and greatest x and y of an infinite map's chunks.
    extent: Option<[(i64, i64); 2]>,
}

impl Screen<'_> {
    /// Copies an element that has just started.
    fn element(&mut self, mut tag: Tag, parent: Option<&Tag>) -> Result<(), LoadError> {
        match (tag.name, parent) {
            ("map", _) => self.check_map(&mut tag)?,
            ("tileset", _) => self.check_tileset(&mut tag, parent)?,
            ("data", Some(layer)) => return self.data(tag, layer),
            (
                "layer" | "group" | "imagelayer" | "objectgroup",
                Some(Tag { name: "map" | "group", .. }),
            ) => self.count(&tag, Limit::Layers, 1)?,
            ("image", _) if tag.require(&["width", "height"]).is_err() => return self.xml.skip(),
            ("image", _) => tag.set("source", ""),
            ("property", _) => {
                match (tag.get("name").and_then(meaning::property), tag.get("value")) {
                    (Some(name), Some(_)) => tag.set("name", name),
                    _ => return self.xml.skip(),
                }
            }
            _ => {}
        }
        self.count(&tag, Limit::Elements, 1)?;
        if tag.name == "tileset" && tag.get("source").is_some() {
            tag.write(&mut self.out, "/>");
            return self.xml.skip();
        }
        tag.write(&mut self.out, ">");
        if tag.name == "map" {
            self.out.push_str(FALLBACK_TILESET);
        }
        while let Some(item) = self.xml.next()? {
            let Item::Start(start) = item else { continue };
            match Element::find(tag.name, start.name().as_ref()) {
                Some(child) => self.element(self.xml.tag(&start, child)?, Some(&tag))?,
                None => self.xml.skip()?,
            }
        }
        tag.write_end(&mut self.out);
        Ok(())
    }

    fn check_map(&mut self, map: &mut Tag) -> Result<(), LoadError> {
        let orientation = map.get("orientation").unwrap_or_default();
        let (width, height) = (map.number("tilewidth"), map.number("tileheight"));
        let fault = if orientation != "orthogonal" {
            Some(format!("its orientation is {}, not `orthogonal`", quoted(orientation)))
        } else {
            (width != height || width == 0)
                .then(|| format!("its tiles are {width}×{height} pixels"))
        };
        if let Some(fault) = fault {
            return Err(self
                .xml
                .error(map.offset, format!("the map is not a square grid: {fault}")));
        }
        map.set("version", "1");
        self.infinite = map.get("infinite") == Some("1");
        match self.infinite {
            true => Ok(()),
            false => self.check_size(map, map.number("width"), map.number("height")),
        }
    }

    fn check_tileset(&mut self, tileset: &mut Tag, parent: Option<&Tag>) -> Result<(), LoadError> {
        let mut required = vec!["tilewidth", "tileheight"];
        if parent.is_some() && tileset.get("source").is_some() {
            required.clear();
        } else {
            // Only the tiles that the file describes need room.
            tileset.set("tilecount", "0");
            tileset.set("columns", "1");
            tileset.remove("source");
        }
        required.extend(parent.map(|_| "firstgid"));
        tileset.require(&required).map_err(|cause| self.xml.error(tileset.offset, cause))?;
        self.count(tileset, Limit::Tilesets, parent.is_some_and(|it| it.name == "map").into())
    }

    fn data(&mut self, data: Tag, layer: &Tag) -> Result<(), LoadError> {
        let mut written = data.clone();
        written.set("encoding", data.get("encoding").unwrap_or("csv"));
        if data.get("compression") == Some("") {
            written.remove("compression");
        }
        written.write(&mut self.out, ">");
        if self.infinite {
            self.chunks(&data)?;
        } else {
            let (width, height) = (layer.number("width"), layer.number("height"));
            self.check_size(layer, width, height)?;
            self.count(layer, Limit::Tiles, width * height)?;
            self.tiles(&data, data.offset, width * height)?;
        }
        data.write_end(&mut self.out);
        Ok(())
    }

    fn chunks(&mut self, data: &Tag) -> Result<(), LoadError> {
        while let Some(item) = self.xml.next()? {
            let chunk = match item {
                Item::Start(start) if start.name().as_ref() == "chunk" => {
                    self.xml.tag(&start, &CHUNK)?
                }
                Item::Text(text) if text.trim().is_empty() => continue,
                _ => {
                    let cause = "the map is infinite, so its tiles must be in <chunk> elements";
                    return Err(self.xml.error(self.xml.offset, cause));
                }
            };
            let [x, y, width, height] = ["x", "y", "width", "height"].map(|key| chunk.number(key));
            self.check_size(&chunk, width, height)?;
            if x.abs().max(y.abs()) > FARTHEST {
                let cause = format!("this chunk is more than {FARTHEST} tiles from the origin");
                return Err(self.xml.error(chunk.offset, cause).past_limit());
            }
            let own = [(x, x + width), (y, y + height)];
            let old = self.extent.unwrap_or(own);
            let extent =
                [0, 1].map(|axis| (old[axis].0.min(own[axis].0), old[axis].1.max(own[axis].1)));
            self.extent = Some(extent);
            self.check_size(&chunk, extent[0].1 - extent[0].0, extent[1].1 - extent[1].0)?;
            let blocks =
                own.map(|(low, end)| (end - 1).div_euclid(BLOCK) - low.div_euclid(BLOCK) + 1);
            self.count(&chunk, Limit::Tiles, blocks[0] * blocks[1] * BLOCK * BLOCK)?;
            self.count(&chunk, Limit::Elements, 1)?;

            chunk.write(&mut self.out, ">");
            self.tiles(data, chunk.offset, width * height)?;
            chunk.write_end(&mut self.out);
        }
        Ok(())
    }

    /// Copies the content of the element at `offset`, which must come to `expected` tiles.
    fn tiles(&mut self, data: &Tag, offset: usize, expected: i64) -> Result<(), LoadError> {
        let first = self.out.len();
        let encoding = data.get("encoding");
        while let Some(item) = self.xml.next()? {
            match item {
                Item::Text(text) => tile_data::append(text, &mut self.out),
                Item::Start(start) if encoding.is_none() && start.name().as_ref() == "tile" => {
                    let tile = self.xml.tag(&start, &TILE_IN_LAYER)?;
                    self.out.extend([tile.get("gid").unwrap_or("0"), ","]);
                    self.xml.skip()?;
                }
                Item::Start(_) => {
                    let cause = "expected tiles here; only an infinite map has them in chunks";
                    return Err(self.xml.error(self.xml.offset, cause));
                }
            }
        }
        if self.out[first..].ends_with(',') {
            self.out.pop();
        }
        let compression = data.get("compression").filter(|name| !name.is_empty());
        tile_data::check(
            &self.out[first..],
            encoding.unwrap_or("csv"),
            compression,
            expected as u64,
        )
        .map_err(|cause| self.xml.error(offset, cause))
    }

    fn check_size(&self, tag: &Tag, width: i64, height: i64) -> Result<(), LoadError> {
        let checked = Map::check_size(width as u64, height as u64);
        checked.map(drop).map_err(|error| self.xml.error(tag.offset, error).past_limit())
    }

    fn count(&mut self, tag: &Tag, limit: Limit, count: i64) -> Result<(), LoadError> {
        let added = self.tally.add(limit, count as u64);
        added.map_err(|cause| self.xml.error(tag.offset, cause).past_limit())
    }
}
