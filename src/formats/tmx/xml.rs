//! A cursor over an XML document, whose errors name their place.

use std::borrow::Cow;
use std::fmt::Display;

use quick_xml::escape::escape;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::schema::Element;
use crate::formats::LoadError;

/// The `tiled` crate recurses for each level.
const DEEPEST: usize = 48;

pub(super) struct Xml<'a> {
    text: &'a str,
    reader: Reader<&'a [u8]>,
    depth: usize,
    /// Where the last item started.
    pub offset: usize,
}

pub(super) enum Item<'a> {
    Start(BytesStart<'a>),
    Text(&'a str),
}

/// The start of an element, with the attributes that matter.
#[derive(Clone)]
pub(super) struct Tag {
    pub name: &'static str,
    pub offset: usize,
    attributes: Vec<(&'static str, String)>,
}

impl<'a> Xml<'a> {
    pub fn new(text: &'a str) -> Self {
        // The reader would skip this too, but leave it out of its positions.
        let text = text.trim_start_matches('\u{feff}');
        let mut reader = Reader::from_str(text);
        reader.config_mut().expand_empty_elements = true;
        Self { text, reader, depth: 0, offset: 0 }
    }

    pub fn error(&self, offset: usize, cause: impl Display) -> LoadError {
        LoadError::at_offset(self.text, offset, cause)
    }

    /// What comes next in the current element, or `None` at its end.
    pub fn next(&mut self) -> Result<Option<Item<'a>>, LoadError> {
        loop {
            let position = self.reader.buffer_position() as usize;
            let event = self.reader.read_event();
            self.offset = position;
            let fail = |cause: &dyn Display| Err(self.error(position, cause));
            let content = match event {
                Err(error) => return fail(&format_args!("the XML is damaged: {error}")),
                Ok(Event::Eof) if self.depth == 0 => return Ok(None),
                Ok(Event::Eof) => return fail(&"the file is cut short"),
                Ok(Event::Start(_)) if self.depth == DEEPEST => {
                    return fail(&format_args!("elements are nested more than {DEEPEST} deep"));
                }
                Ok(Event::Start(start)) => {
                    self.depth += 1;
                    return Ok(Some(Item::Start(start)));
                }
                Ok(Event::End(_)) => {
                    self.depth = self.depth.saturating_sub(1);
                    return Ok(None);
                }
                Ok(Event::Text(text)) => text.into_inner(),
                Ok(Event::CData(text)) => text.into_inner(),
                // Some writers escape line ends. Any other reference is left as it stands, to be refused.
                Ok(Event::GeneralRef(name)) => Cow::Borrowed(match name.resolve_char_ref() {
                    Ok(Some('\r' | '\n' | '\t' | ' ')) => "\n",
                    _ => &self.text[position..self.reader.buffer_position() as usize],
                }),
                Ok(_) => continue,
            };
            if let Cow::Borrowed(text) = content {
                return Ok(Some(Item::Text(text)));
            }
        }
    }

    /// Passes over the rest of the current element.
    pub fn skip(&mut self) -> Result<(), LoadError> {
        while let Some(item) = self.next()? {
            if let Item::Start(_) = item {
                self.skip()?;
            }
        }
        Ok(())
    }

    /// Checks the attributes of the element that has just started.
    pub fn tag(&self, start: &BytesStart, element: &Element) -> Result<Tag, LoadError> {
        let mut tag = Tag { name: element.name, offset: self.offset, attributes: Vec::new() };
        let fail = |cause: &dyn Display| self.error(self.offset, cause);
        let damaged = |error: &dyn Display| fail(&format_args!("the XML is damaged: {error}"));
        // The check for repeated attributes takes quadratic time.
        for attribute in start.attributes().with_checks(false) {
            let attribute = attribute.map_err(|error| damaged(&error))?;
            let key = match attribute.key.as_ref() {
                // Tiled 1.9 alone calls it so.
                "class" => "type",
                key => key,
            };
            let mut known = element.required.iter().chain(element.optional);
            if let Some(key) = known.find(|known| **known == key) {
                let value = attribute
                    .normalized_value(XmlVersion::Implicit1_0)
                    .map_err(|error| damaged(&error))?;
                element.check(key, &value).map_err(|cause| fail(&cause))?;
                tag.set(key, value);
            }
        }
        tag.require(element.required).map_err(|cause| fail(&cause))?;
        Ok(tag)
    }
}

impl Tag {
    pub fn get(&self, key: &str) -> Option<&str> {
        self.attributes.iter().find(|(known, _)| *known == key).map(|(_, value)| value.as_str())
    }

    /// A whole number, or 0 if it is absent.
    pub fn number(&self, key: &str) -> i64 {
        self.get(key).and_then(|value| value.parse().ok()).unwrap_or(0)
    }

    pub fn set(&mut self, key: &'static str, value: impl Into<String>) {
        self.remove(key);
        self.attributes.push((key, value.into()));
    }

    pub fn remove(&mut self, key: &str) {
        self.attributes.retain(|(known, _)| *known != key);
    }

    pub fn require(&self, keys: &[&str]) -> Result<(), String> {
        let missing = keys.iter().find(|key| self.get(key).is_none());
        missing.map_or(Ok(()), |key| Err(format!("<{}> lacks its `{key}`", self.name)))
    }

    /// `ending` is `>`, or `/>` for an element with no content.
    pub fn write(&self, out: &mut String, ending: &str) {
        out.extend(["<", self.name]);
        for (key, value) in &self.attributes {
            out.extend([" ", key, "=\"", &escape(value), "\""]);
        }
        out.push_str(ending);
    }

    pub fn write_end(&self, out: &mut String) {
        out.extend(["</", self.name, ">"]);
    }
}
