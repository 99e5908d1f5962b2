//! Saying what is wrong with a source, where, and what to write instead.

use std::ops::Range;

use minijinja::machinery::{Token, tokenize};
use minijinja::{Error, ErrorKind};

pub(super) const NO_BRACES: &str = "a name needs no `{{ }}` or quotes here, as in `payload.total > 5`";

pub(super) fn describe(error: &Error, source: &str) -> String {
    let problem = match (error.kind(), error.detail()) {
        (ErrorKind::OutOfFuel, _) => "it takes too many steps, or makes too much text".to_owned(),
        (ErrorKind::UndefinedError, detail) => format!(
            "no such field: {}; test for it first with `is defined`, or give a `| default(...)`",
            detail.unwrap_or("a value is undefined")
        ),
        (ErrorKind::InvalidOperation, Some(detail)) => detail.to_owned(),
        (kind, Some(detail)) => format!("{kind}: {detail}"),
        (kind, None) => kind.to_string(),
    };
    let line = || error.line().map(|line| format!(", at line {line}"));
    problem + &error.range().map(|range| place(source, range)).or_else(line).unwrap_or_default()
}

/// The same for an error of the parser, which often comes from a habit of another language.
pub(super) fn describe_syntax(error: &Error, source: &str, is_expression: bool) -> String {
    match error.range().and_then(|stop| habit(source, is_expression, stop)) {
        Some((hint, range)) => format!("syntax error: {hint}{}", place(source, range)),
        None => describe(error, source),
    }
}

/// Looks at the tokens up to the one after `stop`, where the parser gave up.
fn habit(source: &str, is_expression: bool, stop: Range<usize>) -> Option<(&'static str, Range<usize>)> {
    let (mut end, mut previous) = (0, None);
    for token in tokenize(source, is_expression, Default::default()) {
        let start = source.len() - source.get(end..)?.trim_start().len();
        let hint = match (&previous, token.as_ref().map(|(token, _)| token)) {
            (_, Ok(Token::BraceOpen)) if source[start..].starts_with("{{") => Some((NO_BRACES, 2)),
            (_, Ok(Token::Pipe)) if source[start..].starts_with("||") => Some(("write `or` for `||`", 2)),
            (Some(Token::Ne), Ok(Token::Assign)) => Some(("write `!=` to compare", 1)),
            (_, Ok(Token::Assign)) if start >= stop.start => Some(("write `==` to compare", 1)),
            (_, Err(_)) if source[start..].starts_with("&&") => Some(("write `and` for `&&`", 2)),
            (_, Err(_)) if source[start..].starts_with('!') => Some(("write `not` for `!`", 1)),
            _ => None,
        };
        if hint.is_some() || start > stop.start {
            return hint.map(|(hint, length)| (hint, start..start + length));
        }
        let (token, span) = token.ok()?;
        (end, previous) = (span.end_offset as usize, Some(token));
    }
    None
}

pub(super) fn place(source: &str, range: Range<usize>) -> String {
    let before = &source[..source.floor_char_boundary(range.start)];
    let (line, column) =
        (before.split('\n').count(), before.chars().rev().take_while(|&c| c != '\n').count() + 1);
    let text = source.get(range).filter(|text| (1..=60).contains(&text.len()));
    format!(", at line {line}, column {column}{}", text.map(|text| format!(" ({text})")).unwrap_or_default())
}

/// Why a body is not JSON, and at which of its bytes.
pub(super) fn not_json(body: &str, error: &serde_json::Error) -> (String, usize) {
    let earlier_lines = body.split_inclusive('\n').take(error.line().saturating_sub(1));
    let end = earlier_lines.map(str::len).sum::<usize>() + error.column();
    let offset = if error.is_eof() { body.len() } else { body.floor_char_boundary(end.saturating_sub(1)) };
    let (before, rest) = body.split_at(offset);
    if let Some(before) = before.trim_end().strip_suffix(',').filter(|_| rest.starts_with([']', '}'])) {
        let why = "the result is not JSON, which has no comma after the last item; in a loop, write \
                   `{% if not loop.last %},{% endif %}`";
        return (why.to_owned(), before.len());
    }
    let problem = error.to_string();
    let problem = problem.split(" at line ").next().unwrap_or_default();
    let hint = "a webhook sends another format if its `content_type` says so, such as \"text/plain\"";
    (format!("the result is not JSON ({problem}); {hint}"), offset)
}
