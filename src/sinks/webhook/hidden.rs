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
const DELIMITERS: [&str; 12] =
    ["/", "?", "&", "%2F", "%2f", "%3F", "%3f", "%26", "&amp;", "&#x2F;", "&#47;", "\\u0026"];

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
            parts.sort_by_key(|part| Reverse(part.len()));
        }
        Self { anywhere, in_urls }
    }

    pub(crate) fn remove_from(&self, text: String) -> String {
        let text = self.anywhere.iter().fold(text, |text, part| text.replace(part, MARK));
        let text = self.in_urls.iter().fold(text, |text, part| hide_after_delimiter(&text, part));
        // The body may have been cut inside a secret.
        let mut starts = self
            .anywhere
            .iter()
            .flat_map(|part| (MIN_BYTES..part.len()).rev().filter_map(|end| part.get(..end)));
        let before = starts.find_map(|start| text.strip_suffix(start));
        before.map(|before| format!("{before}{MARK}")).unwrap_or(text)
    }
}

/// Hides `part` where it follows a delimiter, and is not the start of a longer word.
fn hide_after_delimiter(text: &str, part: &str) -> String {
    let (mut shown, mut copied) = (String::new(), 0);
    for (at, _) in text.match_indices(part) {
        let (before, after) = (&text[..at], &text[at + part.len()..]);
        if DELIMITERS.iter().any(|delimiter| before.ends_with(delimiter))
            && !after.starts_with(|c: char| c.is_ascii_alphanumeric())
        {
            shown.extend([&text[copied..at], MARK]);
            copied = at + part.len();
        }
    }
    shown + &text[copied..]
}
