//! What a person can read of a response's body.

use encoding_rs::{Encoding, UTF_8};
use mime::Mime;
use reqwest::header::{self, HeaderMap};

/// How each part of a page that shows nothing begins and ends.
const UNSEEN: [(&str, &str); 4] =
    [("<!--", "-->"), ("<script", "</script>"), ("<style", "</style>"), ("<", ">")];
const ENTITIES: [(&str, &str); 8] = [
    ("&nbsp;", " "),
    ("&lt;", "<"),
    ("&gt;", ">"),
    ("&quot;", "\""),
    ("&#34;", "\""),
    ("&#39;", "'"),
    ("&#x27;", "'"),
    ("&amp;", "&"),
];

/// Gives nothing for a body that is compressed, binary, or not in the character set that it declares.
pub(super) fn readable(headers: &HeaderMap, body: &[u8]) -> Option<String> {
    if headers.get(header::CONTENT_ENCODING).is_some_and(|coding| coding != "identity") {
        return None;
    }
    let media: Option<Mime> =
        headers.get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok()?.parse().ok());
    let charset = media.as_ref().and_then(|media| media.get_param(mime::CHARSET));
    let encoding = charset.and_then(|label| Encoding::for_label(label.as_str().as_bytes())).unwrap_or(UTF_8);
    let (text, ..) = encoding.decode(body);
    // The body may have been cut inside its last character.
    let text = text.strip_suffix(char::REPLACEMENT_CHARACTER).unwrap_or(&text);
    if text.contains(|c: char| c == char::REPLACEMENT_CHARACTER || (c.is_control() && !c.is_whitespace())) {
        return None;
    }
    // Many frameworks call every response HTML, so a page must also look like one.
    let is_html = media.is_some_and(|media| matches!(media.subtype().as_str(), "html" | "xhtml"));
    let is_page = (is_html && text.contains("</")) || text.to_ascii_lowercase().contains("<html");
    Some(if is_page { words_of(text) } else { text.to_owned() })
}

fn words_of(page: &str) -> String {
    let lower = page.to_ascii_lowercase();
    let mut words = Vec::new();
    let mut at = 0;
    while at < page.len() {
        let rest = &lower[at..];
        at += if let Some((_, end)) = UNSEEN.iter().find(|(start, _)| rest.starts_with(start)) {
            rest.find(end).map_or(rest.len(), |found| found + end.len())
        } else {
            let length = rest.find('<').unwrap_or(rest.len());
            words.extend(page[at..at + length].split_whitespace());
            length
        };
    }
    ENTITIES.iter().fold(words.join(" "), |text, (entity, character)| text.replace(entity, character))
}
