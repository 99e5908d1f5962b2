use super::icon::Glyph;
use crate::model::Timestamp;

/// A moment of a timeline, in words.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Line {
    pub at: Option<Timestamp>,
    pub class: &'static str,
    pub glyph: Glyph,
    pub title: String,
    pub href: Option<String>,
    /// Short facts beside the title.
    pub facts: Vec<String>,
    /// A text below the title.
    pub text: Option<String>,
}

impl Line {
    pub fn new(class: &'static str, glyph: Glyph, title: impl Into<String>) -> Self {
        Self { at: None, class, glyph, title: title.into(), href: None, facts: Vec::new(), text: None }
    }

    pub fn facts<const N: usize>(self, facts: [Option<String>; N]) -> Self {
        Self { facts: facts.into_iter().flatten().collect(), ..self }
    }

    pub fn text(self, text: impl Into<Option<String>>) -> Self {
        Self { text: text.into(), ..self }
    }

    pub fn href(self, href: String) -> Self {
        Self { href: Some(href), ..self }
    }
}
