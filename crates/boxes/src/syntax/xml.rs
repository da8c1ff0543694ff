//! Walks XML element by element, without holding a tree. No entity is expanded but the standard ones.

use std::borrow::Cow;

use quick_xml::XmlVersion;
use quick_xml::escape::{escape, resolve_xml_entity};
use quick_xml::events::{BytesStart, Event};

use super::Source;
use crate::Error;
use crate::limits::MAX_NESTING;

pub struct Xml<'a> {
    pub source: Source<'a>,
    reader: quick_xml::Reader<&'a [u8]>,
    depth: usize,
}

/// An opening tag.
pub struct Element<'a> {
    tag: BytesStart<'a>,
    /// Where it starts in the source.
    pub place: &'a str,
}

impl Element<'_> {
    pub fn name(&self) -> &str {
        self.tag.local_name().into_inner()
    }

    /// The values of these attributes; empty for one that is absent.
    pub fn attributes<const N: usize>(&self, names: [&str; N]) -> Result<[Cow<'_, str>; N], String> {
        let mut values = [const { Cow::Borrowed("") }; N];
        for attribute in self.tag.attributes().with_checks(false) {
            let attribute = attribute.map_err(|error| format!("not valid XML: {error}"))?;
            if let Some(index) = names.iter().position(|&name| name == attribute.key.0) {
                let value = attribute.normalized_value(XmlVersion::Explicit1_0);
                values[index] = value.map_err(|error| format!("not valid XML: {error}"))?;
            }
        }
        Ok(values)
    }
}

impl<'a> Xml<'a> {
    pub fn new(source: Source<'a>) -> Self {
        let mut reader = quick_xml::Reader::from_str(source.text);
        reader.config_mut().expand_empty_elements = true;
        Self { source, reader, depth: 0 }
    }

    /// How many elements are open.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// The next child of the element that was innermost at `depth`. What is left of the last child is skipped.
    pub fn child(&mut self, depth: usize) -> Result<Option<Element<'a>>, Error> {
        while self.depth >= depth {
            match self.next()? {
                (Event::Start(tag), place) if self.depth == depth + 1 => return Ok(Some(Element { tag, place })),
                (Event::Eof, _) => break,
                _ => {}
            }
        }
        Ok(None)
    }

    /// The text of the element that has just been opened.
    pub fn text(&mut self) -> Result<Cow<'a, str>, Error> {
        let (depth, mut text) = (self.depth, Cow::Borrowed(""));
        while self.depth >= depth {
            match self.next()? {
                (Event::Text(piece), _) => text += piece.into_inner(),
                (Event::CData(piece), _) => text += piece.into_inner(),
                (Event::GeneralRef(entity), place) => {
                    let character = entity.resolve_char_ref().ok().flatten().map(String::from);
                    let resolved = character.or_else(|| resolve_xml_entity(&entity).map(String::from));
                    text += Cow::Owned(resolved.ok_or_else(|| self.source.fault(place, "unknown XML entity"))?);
                }
                _ => {}
            }
        }
        Ok(text)
    }

    /// The text of the element that has just been opened, through a parser whose error gets the line.
    pub fn value<T>(&mut self, element: &Element, parse: fn(&str, &str) -> Result<T, String>) -> Result<T, Error> {
        parse(&self.text()?, element.name()).map_err(|message| self.source.fault(element.place, message))
    }

    fn next(&mut self) -> Result<(Event<'a>, &'a str), Error> {
        let source = self.source;
        let place = source.from(self.reader.buffer_position() as usize);
        let event = self.reader.read_event().map_err(|error| source.fault(place, format!("not valid XML: {error}")))?;
        match event {
            Event::Start(_) if self.depth == MAX_NESTING => {
                return Err(source.fault(place, format!("elements are nested beyond the limit of {MAX_NESTING}")));
            }
            Event::Start(_) => self.depth += 1,
            Event::End(_) => self.depth = self.depth.saturating_sub(1),
            Event::Eof if self.depth > 0 => return Err(source.fault(place, "not valid XML: the file is cut short")),
            _ => {}
        }
        Ok((event, place))
    }
}

/// A user's text as XML content. XML has no way to hold most control characters, so they become spaces.
pub fn content(text: &str) -> String {
    escape(text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ")).into()
}
