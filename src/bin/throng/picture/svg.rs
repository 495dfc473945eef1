//! A page of vector shapes and text.

use std::fmt::{self, Display};
use std::io;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::Canvas;
use super::palette::Colour;

pub type Point = (f64, f64);

pub const INK: Colour = [34, 34, 34];
pub const FAINT_INK: Colour = [85, 85, 85];
pub const PAPER: Colour = [255, 255, 255];
/// About the widest that letters are on average.
pub const LETTER_WIDTH: f64 = 7.0;

#[derive(Clone, Copy)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

#[derive(Clone, Copy)]
pub struct Pen {
    pub colour: Colour,
    pub width: f64,
    pub is_dashed: bool,
}

impl Pen {
    pub const fn solid(colour: Colour, width: f64) -> Self {
        Self { colour, width, is_dashed: false }
    }
}

pub struct Svg {
    size: Point,
    body: String,
}

impl Svg {
    pub fn new(size: Point) -> Self {
        let mut svg = Self { size, body: String::new() };
        svg.block((0.0, 0.0), size, PAPER);
        svg
    }

    pub fn title(&mut self, (x, y): Point, words: &str) {
        self.body += &format!(
            "<text x=\"{x:.1}\" y=\"{y:.1}\" font-size=\"16\" font-weight=\"bold\">{}</text>\n",
            escaped(words)
        );
    }

    pub fn text(&mut self, (x, y): Point, anchor: Anchor, colour: Colour, words: &str) {
        let anchor = ["start", "middle", "end"][anchor as usize];
        self.body += &format!(
            "<text x=\"{x:.1}\" y=\"{y:.1}\" text-anchor=\"{anchor}\" fill=\"{}\">{}</text>\n",
            hex(colour),
            escaped(words)
        );
    }

    /// White with a dark rim, which can be read on any picture.
    pub fn label(&mut self, at: Point, words: &str) {
        self.body += "<g stroke=\"#000\" stroke-width=\"3\" stroke-linejoin=\"round\">";
        self.text(at, Anchor::Start, INK, words);
        self.body += "</g>\n";
        self.text(at, Anchor::Start, PAPER, words);
    }

    pub fn line(&mut self, points: impl IntoIterator<Item = Point>, pen: Pen) {
        let points: Vec<String> =
            points.into_iter().map(|(x, y)| format!("{x:.1},{y:.1}")).collect();
        self.body += &format!(
            "<polyline points=\"{}\" fill=\"none\" stroke=\"{}\" stroke-width=\"{}\"{}/>\n",
            points.join(" "),
            hex(pen.colour),
            pen.width,
            if pen.is_dashed { " stroke-dasharray=\"5 4\"" } else { "" }
        );
    }

    pub fn dot(&mut self, (x, y): Point, rim: Colour, fill: Colour) {
        let [rim, fill] = [rim, fill].map(hex);
        self.body += &format!(
            "<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"3.5\" fill=\"{fill}\" stroke=\"{rim}\" stroke-width=\"1.5\"/>\n"
        );
    }

    pub fn block(&mut self, corner: Point, size: Point, colour: Colour) {
        self.body += &format!("<rect {} fill=\"{}\"/>\n", frame(corner, size), hex(colour));
    }

    pub fn image(&mut self, corner: Point, size: Point, canvas: &Canvas) -> io::Result<()> {
        let mut png = Vec::new();
        canvas.write_png(&mut png)?;
        self.body += &format!(
            "<image {} preserveAspectRatio=\"none\" href=\"data:image/png;base64,{}\"/>\n",
            frame(corner, size),
            BASE64_STANDARD.encode(png)
        );
        Ok(())
    }
}

impl Display for Svg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (width, height) = (self.size.0.ceil(), self.size.1.ceil());
        writeln!(
            f,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"0 0 {width} {height}\" font-family=\"sans-serif\" font-size=\"12\">\n{}</svg>",
            self.body
        )
    }
}

fn frame((x, y): Point, (width, height): Point) -> String {
    format!("x=\"{x:.1}\" y=\"{y:.1}\" width=\"{width:.1}\" height=\"{height:.1}\"")
}

fn hex([red, green, blue]: Colour) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// XML has no way at all to write most control characters, nor the last two of the first plane.
fn escaped(words: &str) -> String {
    let is_illegal =
        |letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}');
    words.replace(is_illegal, " ").replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
