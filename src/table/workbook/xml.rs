//! One XML part of a workbook, read a tag at a time in bounded memory.

use std::io::{BufReader, Read, Take};

use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::unreadable;
use crate::table::Asker;
use crate::table::row::MAX_CELL_BYTES;

/// The parser holds a whole tag or run of text, and the name of each tag that is open.
const MAX_TOKEN_MIB: u64 = 2;
const MAX_DEPTH: usize = 48;

pub(super) struct Xml<'a> {
    reader: Reader<Take<BufReader<Box<dyn Read + 'a>>>>,
    buffer: Vec<u8>,
    depth: usize,
    is_over: bool,
    asker: &'a Asker,
}

pub(super) struct Tag {
    start: BytesStart<'static>,
    depth: usize,
}

impl Tag {
    pub(super) fn is(&self, name: &str) -> bool {
        self.start.local_name().into_inner() == name
    }

    pub(super) fn get(&self, name: &str) -> Option<String> {
        let mut attributes = self.start.attributes();
        let mut valid = attributes.with_checks(false).map_while(Result::ok);
        let found = valid.find(|attribute| attribute.key.local_name().into_inner() == name)?;
        Some(found.normalized_value(XmlVersion::Implicit1_0).ok()?.into_owned())
    }

    pub(super) fn number(&self, name: &str) -> Option<u32> {
        self.get(name)?.parse().ok()
    }

    pub(super) fn flag(&self, name: &str) -> bool {
        matches!(self.get(name).as_deref(), Some("1" | "true"))
    }
}

impl<'a> Xml<'a> {
    pub(super) fn new(part: impl Read + 'a, asker: &'a Asker) -> Self {
        let part: Box<dyn Read + 'a> = Box::new(part);
        let mut reader = Reader::from_reader(BufReader::new(part).take(0));
        reader.config_mut().expand_empty_elements = true;
        Self { reader, buffer: Vec::new(), depth: 0, is_over: false, asker }
    }

    /// The next tag of the part, at any depth.
    pub(super) fn tag(&mut self) -> Result<Option<Tag>, String> {
        self.tag_from(0)
    }

    /// The next tag before `parent` closes, at any depth.
    pub(super) fn tag_in(&mut self, parent: &Tag) -> Result<Option<Tag>, String> {
        self.tag_from(parent.depth)
    }

    /// The text before `tag` closes, or as much of it as a cell keeps.
    pub(super) fn text(&mut self, tag: &Tag) -> Result<String, String> {
        let mut text = String::new();
        while self.depth >= tag.depth {
            self.step(|more| extend(&mut text, more))?;
        }
        Ok(text)
    }

    /// A string, which may be in several runs. A guide to its pronunciation is no part of it.
    pub(super) fn string(&mut self, parent: &Tag) -> Result<String, String> {
        let mut string = String::new();
        while let Some(tag) = self.tag_in(parent)? {
            if tag.is("t") {
                extend(&mut string, &unescape(self.text(&tag)?));
            } else if tag.is("rPh") {
                self.text(&tag)?;
            }
        }
        Ok(string)
    }

    fn tag_from(&mut self, depth: usize) -> Result<Option<Tag>, String> {
        while !self.is_over && self.depth >= depth {
            if let Some(tag) = self.step(|_| ())? {
                return Ok(Some(tag));
            }
        }
        Ok(None)
    }

    fn step(&mut self, mut take_text: impl FnMut(&str)) -> Result<Option<Tag>, String> {
        self.asker.check()?;
        self.buffer.clear();
        self.reader.get_mut().set_limit(MAX_TOKEN_MIB << 20);
        let event = self.reader.read_event_into(&mut self.buffer);
        if self.reader.get_ref().limit() == 0 {
            return Err(unreadable(format!("a value in it is over the limit of {MAX_TOKEN_MIB} MiB")));
        }
        match event.map_err(unreadable)? {
            Event::Start(_) if self.depth == MAX_DEPTH => return Err(unreadable("it is nested too deeply")),
            Event::Start(start) => {
                self.depth += 1;
                return Ok(Some(Tag { start: start.into_owned(), depth: self.depth }));
            }
            Event::End(_) => self.depth = self.depth.saturating_sub(1),
            Event::Text(text) => take_text(&text),
            Event::CData(text) => take_text(&text),
            Event::GeneralRef(name) => match name.resolve_char_ref().map_err(unreadable)? {
                Some(c) => take_text(c.encode_utf8(&mut [0; 4])),
                None => take_text(
                    resolve_predefined_entity(&name).ok_or_else(|| unreadable("it has an unknown entity"))?,
                ),
            },
            Event::Eof if self.depth > 0 => return Err(unreadable("a part of it is cut short")),
            Event::Eof => self.is_over = true,
            _ => {}
        }
        Ok(None)
    }
}

fn extend(text: &mut String, more: &str) {
    text.push_str(&more[..more.floor_char_boundary(MAX_CELL_BYTES - text.len())]);
}

/// Workbooks write a character that XML cannot hold like `_x000D_`.
fn unescape(text: String) -> String {
    if !text.contains("_x") {
        return text;
    }
    let (mut plain, mut rest) = (String::new(), text.as_str());
    while let Some((before, after)) = rest.split_once("_x") {
        let code = after.get(..5).and_then(|code| u32::from_str_radix(code.strip_suffix('_')?, 16).ok());
        plain += before;
        rest = if let Some(c) = code.and_then(char::from_u32) {
            plain.push(c);
            &after[5..]
        } else {
            plain += "_x";
            after
        };
    }
    plain + rest
}
