//! The parts of the settings that an error page may echo.

use std::cmp::Reverse;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::percent_decode_str;
use reqwest::Url;

use super::WebhookConfig;

/// Hiding shorter parts wherever they stand, such as `Bearer` or `in`, would only garble a response.
const MIN_BYTES: usize = 8;
pub(super) const MARK: &str = "[hidden]";
/// What comes before a segment or a parameter of a URL, as URLs, HTML and JSON spell it.
const DELIMITERS: [&str; 10] = ["/", "?", "&", "%2f", "%3f", "%26", "&amp;", "&#x2f;", "&#47;", "\\u0026"];

/// A receiver may quote a part in another letter case, so ASCII letters are kept and compared in lower case.
pub(crate) struct Hidden {
    /// Hidden wherever they stand. Longest first, so that a whole secret goes before its pieces.
    anywhere: Vec<String>,
    /// The URL's segments and parameters. However short, they are hidden where they stand as they do in a URL.
    in_urls: Vec<String>,
}

impl Hidden {
    /// The secret parts of a URL alone.
    #[cfg(feature = "ssr")]
    pub(crate) fn in_url(url: &str) -> Option<Self> {
        Some(Self::new(&WebhookConfig::new(url), &Url::parse(url).ok()?))
    }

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
        let in_urls = url.path().split('/').chain(url.query().unwrap_or_default().split('&'));
        let mut in_urls: Vec<_> = in_urls
            .filter(|part| !part.is_empty())
            .flat_map(|part| [part.to_owned(), decoded(part)])
            .collect();
        let values = in_urls.iter().filter_map(|part| part.rsplit('=').next());
        let parts = wholes.iter().map(String::as_str).chain(pieces).chain(values);
        let mut anywhere: Vec<_> = parts.filter(|part| part.len() >= MIN_BYTES).map(str::to_owned).collect();
        for parts in [&mut anywhere, &mut in_urls] {
            let cases =
                parts.iter().flat_map(|part| [part.clone(), part.to_lowercase(), part.to_uppercase()]);
            *parts = cases.map(|part| part.to_ascii_lowercase()).collect();
            parts.sort_by_key(|part| (Reverse(part.len()), part.clone()));
            parts.dedup();
        }
        Self { anywhere, in_urls }
    }

    pub(crate) fn remove_from(&self, text: String) -> String {
        let text = self.anywhere.iter().fold(text, |text, part| hide(&text, part, |_, _| true));
        let text = self.in_urls.iter().fold(text, |text, part| hide(&text, part, stands_in_url));
        // The body may have been cut inside a secret.
        let mut starts = self
            .anywhere
            .iter()
            .flat_map(|part| (MIN_BYTES..part.len()).rev().filter_map(|end| part.get(..end)));
        let lower = text.to_ascii_lowercase();
        let before = starts.find_map(|start| lower.strip_suffix(start));
        before.map(|before| format!("{}{MARK}", &text[..before.len()])).unwrap_or(text)
    }
}

/// Hides `part` wherever `is_secret` says so of the text before and after it.
fn hide(text: &str, part: &str, is_secret: fn(&str, &str) -> bool) -> String {
    let (lower, mut shown, mut copied) = (text.to_ascii_lowercase(), String::new(), 0);
    for (at, _) in lower.match_indices(part) {
        if is_secret(&lower[..at], &lower[at + part.len()..]) {
            shown.extend([&text[copied..at], MARK]);
            copied = at + part.len();
        }
    }
    shown + &text[copied..]
}

/// Whether a part follows a delimiter, and is not the start of a longer word.
fn stands_in_url(before: &str, after: &str) -> bool {
    DELIMITERS.iter().any(|delimiter| before.ends_with(delimiter))
        && !after.starts_with(|c: char| c.is_ascii_alphanumeric())
}
