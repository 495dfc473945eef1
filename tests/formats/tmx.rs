//! Writes Tiled's XML for the tests.

use throng::{MapFile, MapOptions};

/// Its tiles are 8 pixels a side.
pub fn map([width, height]: [u32; 2], content: &str) -> String {
    format!(
        "<?xml version='1.0' encoding='UTF-8'?>\n\
         <map version='1.10' orientation='orthogonal' width='{width}' height='{height}' \
         tilewidth='8' tileheight='8' infinite='0'>\n{content}\n</map>\n"
    )
}

/// `format` is an encoding, and perhaps a compression after a space.
pub fn layer_of(name: &str, [width, height]: [u32; 2], format: &str, data: &str) -> String {
    let keys = ["encoding", "compression"].into_iter().zip(format.split_whitespace());
    let format: String = keys.map(|(key, value)| format!(" {key}='{value}'")).collect();
    format!(
        "<layer name='{name}' width='{width}' height='{height}'>\n<data{format}>\n{data}\n</data></layer>"
    )
}

/// `rows` has a digit for each tile, and spaces between its rows.
pub fn layer(name: &str, rows: &str) -> String {
    let tiles: Vec<String> = rows.matches(char::is_numeric).map(String::from).collect();
    let height = rows.split(' ').count() as u32;
    layer_of(name, [tiles.len() as u32 / height, height], "csv", &tiles.join(","))
}

/// Each of `tiles` is the content of one, numbered from 1.
pub fn tileset(tiles: &[&str]) -> String {
    let tiles = tiles.iter().zip(0..).map(|(tile, id)| format!("<tile id='{id}'>{tile}</tile>"));
    let start = "<tileset firstgid='1' name='set' tilewidth='8' tileheight='8' tilecount='9'>";
    format!(
        "{start}<image source='a.png' width='24' height='24'/>{}</tileset>",
        tiles.collect::<String>()
    )
}

pub fn property(name: &str, kind: &str, value: &str) -> String {
    format!("<properties><property name='{name}' type='{kind}' value='{value}'/></properties>")
}

pub fn objects(layer: &str, content: &str) -> String {
    format!("<objectgroup name='{layer}'>{content}</objectgroup>")
}

pub fn read(size: [u32; 2], content: &[&str], options: &MapOptions) -> Result<MapFile, String> {
    crate::load("a.tmx", map(size, &content.join("\n")), options)
}

pub fn walls(name: &str) -> MapOptions {
    MapOptions { wall_layers: vec![name.into()], ..MapOptions::default() }
}
