//! The parts of the settings that an error page may echo.

use std::cmp::Reverse;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::percent_decode_str;
use reqwest::Url;

use super::WebhookConfig;

/// Hiding shorter parts, such as `Bearer` or `/hook`, would only garble a response.
const MIN_BYTES: usize = 8;
pub(super) const MARK: &str = "[hidden]";

/// Longest first, so that a whole secret goes before its pieces.
pub(super) struct Hidden(Vec<String>);

impl Hidden {
    pub(super) fn new(config: &WebhookConfig, url: &Url) -> Self {
        let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let login = format!("{}:{}", url.username(), url.password().unwrap_or_default());
        let in_url = [url.path(), url.username()].into_iter().chain(url.query()).chain(url.password());
        let secrets = config.headers.values().chain(&config.secret).chain(&config.previous_secrets);
        let wholes: Vec<_> = in_url
            .flat_map(|part| [part.to_owned(), decoded(part)])
            .chain(secrets.flat_map(|secret| secret.expose().split(' ')).map(str::to_owned))
            .chain([STANDARD.encode(decoded(&login))])
            .collect();
        // JSON, HTML and URLs each escape punctuation in their own way, and leave what lies between.
        let pieces =
            wholes.iter().flat_map(|whole| whole.split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c)));
        let is_word = |piece: &str| piece.len() <= 12 && piece.bytes().all(|byte| byte.is_ascii_lowercase());
        let pieces = pieces.filter(|piece| !is_word(piece));
        let parts = wholes.iter().map(String::as_str).chain(pieces).filter(|part| part.len() >= MIN_BYTES);
        let mut parts: Vec<_> = parts.map(str::to_owned).collect();
        parts.sort_by_key(|part| Reverse(part.len()));
        Self(parts)
    }

    pub(super) fn remove_from(&self, text: String) -> String {
        let text = self.0.iter().fold(text, |text, part| text.replace(part, MARK));
        // The body may have been cut inside a secret.
        let mut starts =
            self.0.iter().flat_map(|part| (MIN_BYTES..part.len()).rev().filter_map(|end| part.get(..end)));
        let before = starts.find_map(|start| text.strip_suffix(start));
        before.map(|before| format!("{before}{MARK}")).unwrap_or(text)
    }
}
