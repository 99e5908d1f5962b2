//! Reads the spans out of OTLP's protobuf requests.

use crate::support::{Hook, eventually};

#[derive(Clone, Debug)]
pub struct Span {
    pub trace: String,
    pub id: String,
    pub parent: String,
    pub name: String,
    pub is_error: bool,
}

impl Span {
    pub fn traceparent(&self) -> String {
        format!("00-{}-{}-01", self.trace, self.id)
    }
}

/// Waits until the collector has at least `count` spans of this name, and gives all that it has.
pub async fn spans(collector: &Hook, name: &str, count: usize) -> Vec<Span> {
    let mut spans = Vec::new();
    eventually(&format!("{count} spans named {name} arrive"), async || {
        spans = collector.accepted().iter().flat_map(|request| decode(&request.body)).collect();
        spans.retain(|span| span.name == name);
        spans.len() >= count
    })
    .await;
    spans
}

fn decode(request: &[u8]) -> Vec<Span> {
    let scopes = fields(request, 1).into_iter().flat_map(|resource| fields(resource, 2));
    let span = |span| {
        let bytes = |number| fields(span, number).concat();
        let hex = |number| bytes(number).iter().map(|byte| format!("{byte:02x}")).collect();
        let name = String::from_utf8(bytes(5)).unwrap();
        // These two bytes are the status's code, with the value for an error.
        Span { trace: hex(1), id: hex(2), parent: hex(4), name, is_error: bytes(15).ends_with(&[0x18, 2]) }
    };
    scopes.flat_map(|scope| fields(scope, 2)).map(span).collect()
}

/// The values of a message's field that holds bytes, text or messages.
fn fields(mut message: &[u8], number: u64) -> Vec<&[u8]> {
    let mut values = Vec::new();
    while !message.is_empty() {
        let tag = varint(&mut message);
        let length = match tag & 7 {
            0 => message.iter().position(|byte| byte & 0x80 == 0).unwrap() + 1,
            1 => 8,
            2 => varint(&mut message) as usize,
            _ => 4,
        };
        let value = message.split_off(..length).unwrap();
        values.extend((tag >> 3 == number).then_some(value));
    }
    values
}

fn varint(message: &mut &[u8]) -> u64 {
    let length = message.iter().position(|byte| byte & 0x80 == 0).unwrap() + 1;
    message
        .split_off(..length)
        .unwrap()
        .iter()
        .rev()
        .fold(0, |value, byte| value << 7 | u64::from(byte & 0x7f))
}
