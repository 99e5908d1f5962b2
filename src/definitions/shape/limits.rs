//! The bounds on a source, and on the work that it does for one event.
//!
//! MiniJinja counts steps, but not what happens inside one: a list that holds another twice is cheap to make, and takes
//! twice as long to read. So whatever reads a whole value first pays for it with [`charge`].
//!
//! A step may also need several times the memory of the text that it makes. So no text may be longer than a body, and
//! whatever can make a long text out of a short one asks [`check_length`] first.

use minijinja::machinery::{Token, tokenize};
use minijinja::{Error, ErrorKind, State, Value};

use super::decimal::Decimal;
use super::output::MARK;
use super::values::{Kind, MAX_OUTPUT_BYTES, fields, invalid};
use crate::outbox::Event;

const MAX_SOURCE_BYTES: usize = 32 * 1024;
/// In one tag, together with every `elif` before it. The parser may recurse once for each.
const MAX_OPERATORS: usize = 1000;
/// Looking a name up costs one step, however long it is.
pub(super) const MAX_NAME_BYTES: usize = 255;
/// Of blocks and expressions together. A variable counts as deep as what it was set to, which bounds the depth of values.
pub(super) const MAX_SOURCE_DEPTH: usize = 256;
/// The middle of `a < b < c` is compiled twice, so nested chains would double the program at each level.
pub(super) const MAX_EXPRESSIONS: usize = MAX_SOURCE_BYTES;
pub(super) const MAX_ARGUMENTS: usize = 64;
pub(super) const MAX_PAYLOAD_DEPTH: usize = 128;
const MAX_VALUE_DEPTH: usize = 2 * MAX_PAYLOAD_DEPTH;

/// One pays for a step, or for [`BYTES_PER_FUEL`] that are made or read. So fuel also bounds memory.
pub(super) const FUEL: u64 = 300_000;
/// What a template may use in an async task. Most need far less.
pub(super) const BRIEF_FUEL: u64 = 10_000;
const MAX_FUEL: u64 = 3_000_000;
pub(super) const BYTES_PER_FUEL: usize = 64;
/// What an item of a list or an object counts as.
pub(super) const ITEM_BYTES: usize = 32;
const USUAL_PAYLOAD_BYTES: usize = 32 * 1024;
const USUAL_OUTPUT_BYTES: usize = 1_000_000;

/// A large payload brings one more for each of its bytes.
pub(super) fn fuel(event: &Event) -> u64 {
    let bytes = event.payload.len();
    if bytes > USUAL_PAYLOAD_BYTES { MAX_FUEL.min(FUEL + bytes as u64) } else { FUEL }
}

pub(super) fn max_output_bytes(event: &Event) -> usize {
    USUAL_OUTPUT_BYTES + 2 * event.payload.len()
}

/// Refuses what it would not be safe to parse.
pub(super) fn check_source(source: &str, is_expression: bool) -> Result<(), String> {
    if source.len() > MAX_SOURCE_BYTES || source.contains(MARK) {
        return Err(format!("it may have {MAX_SOURCE_BYTES} bytes at most, and no control character"));
    }
    let (mut branches, mut operators) = (0, 0);
    // The parser stops at the same error, and reports it.
    for (token, span) in tokenize(source, is_expression, Default::default()).map_while(Result::ok) {
        let line = span.start_line;
        match token {
            Token::VariableStart | Token::BlockStart => operators = 0,
            Token::Ident("elif") => branches += 1,
            Token::Ident("not" | "and" | "or" | "if" | "in" | "is") => operators += 1,
            Token::Ident(name) if name.len() > MAX_NAME_BYTES => {
                return Err(format!("a name may have {MAX_NAME_BYTES} bytes at most, at line {line}"));
            }
            Token::TemplateData(_) | Token::Ident(_) | Token::Str(_) | Token::String(_) => {}
            Token::Int(_) | Token::Int128(_) | Token::Float(_) | Token::Comma | Token::Colon => {}
            Token::BracketClose | Token::ParenClose | Token::BraceClose => {}
            Token::VariableEnd | Token::BlockEnd => {}
            _ => operators += 1,
        }
        if branches + operators > MAX_OPERATORS {
            return Err(format!("it has over {MAX_OPERATORS} operators in a row, at line {line}"));
        }
    }
    Ok(())
}

pub(super) fn charge_bytes(state: &State<'_, '_>, bytes: usize) -> Result<(), Error> {
    state.consume_fuel((bytes / BYTES_PER_FUEL) as u64)
}

/// Refuses a text of this many bytes if no body could hold it.
pub(super) fn check_length(state: &State<'_, '_>, bytes: usize) -> Result<(), Error> {
    let limit = || state.lookup(MAX_OUTPUT_BYTES).and_then(|limit| limit.as_usize()).unwrap_or_default();
    if bytes > USUAL_OUTPUT_BYTES && bytes > limit() { Err(ErrorKind::OutOfFuel.into()) } else { Ok(()) }
}

pub(super) fn charge_text(state: &State<'_, '_>, bytes: usize) -> Result<(), Error> {
    check_length(state, bytes).and_then(|()| charge_bytes(state, bytes))
}

/// Pays for reading all of a value. Gives the number of bytes of text in it.
pub(super) fn charge(state: &State<'_, '_>, value: &Value) -> Result<usize, Error> {
    charge_at(state, value, 0)
}

fn charge_at(state: &State<'_, '_>, value: &Value, depth: usize) -> Result<usize, Error> {
    let kind = Kind::of(value);
    if !kind.is_container() {
        let bytes = value.as_str().or_else(|| Some(&Decimal::of(value)?.text)).map_or(0, str::len);
        return charge_text(state, bytes).map(|()| bytes);
    }
    if depth > MAX_VALUE_DEPTH {
        return Err(invalid(format!("a value is nested over {MAX_VALUE_DEPTH} deep")));
    }
    charge_bytes(state, BYTES_PER_FUEL + value.len().unwrap_or(0) * ITEM_BYTES)?;
    let inner = |value: &Value| charge_at(state, value, depth + 1);
    match kind {
        Kind::List => value.try_iter()?.map(|item| inner(&item)).sum(),
        _ => fields(value).map(|(name, value)| Ok(inner(&name)? + inner(&value)?)).sum(),
    }
}
