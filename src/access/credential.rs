use axum::http::{HeaderMap, header};
use rand::distr::{Alphanumeric, SampleString};
use sha2::{Digest as _, Sha256};

use super::cookie::SessionCookie;

/// What the database keeps of a secret. The secrets are random, so a fast hash is enough.
pub(super) type Digest = [u8; 32];

pub(super) fn digest(text: &str) -> Digest {
    Sha256::digest(text).into()
}

/// Letters and digits from a cryptographic generator, worth almost six bits each.
pub(crate) fn random_secret(length: usize) -> String {
    Alphanumeric.sample_string(&mut rand::rng(), length)
}

/// What a request offers as proof of who sent it.
#[derive(Clone, Copy)]
pub(crate) struct Credential {
    pub(super) digest: Digest,
    /// A browser adds a cookie by itself, even to a request that another site made.
    pub is_cookie: bool,
}

impl Credential {
    /// The bearer token, or else the session. Another kind of authorization may be a proxy's, and is ignored.
    pub(crate) fn of(headers: &HeaderMap, cookie: SessionCookie) -> Option<Self> {
        let authorization = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok());
        match authorization.and_then(|text| text.split_once(' ')) {
            Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") => {
                Some(Self { digest: digest(token.trim()), is_cookie: false })
            }
            _ => cookie.read(headers).map(|secret| Self { digest: digest(&secret), is_cookie: true }),
        }
    }
}
