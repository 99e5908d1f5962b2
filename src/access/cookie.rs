use axum::http::{HeaderMap, HeaderValue, header};
use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use cookie::time::Duration;
use cookie::{Cookie, SameSite};

use super::oidc::Attempt;
use crate::secret::Secret;

/// A session ends this long after its login, whether it is used or not.
pub(super) const LIFETIME_HOURS: i32 = 12;

const SESSION: &str = "sendoff_session";
const MARK: &str = "sendoff_browser";
const ATTEMPT: &str = "sendoff_attempt";

/// How a session, the mark of a known browser and a login under way travel between this server and a browser.
#[derive(Clone, Copy)]
pub(crate) struct SessionCookie {
    pub is_https: bool,
    /// The path of `public_url`. Whatever else the host serves gets no cookie.
    pub root: &'static str,
}

impl SessionCookie {
    fn name(self, name: &str) -> String {
        match (self.is_https, self.root) {
            (false, _) => name.to_owned(),
            // With this prefix, a browser lets no sibling domain and no plain HTTP page set the cookie.
            (true, "") => format!("__Host-{name}"),
            // That one is only for a whole host.
            (true, _) => format!("__Secure-{name}"),
        }
    }

    pub(crate) fn path(self) -> &'static str {
        if self.root.is_empty() { "/" } else { self.root }
    }

    pub(super) fn read(self, headers: &HeaderMap) -> Option<String> {
        self.find(SESSION, headers)
    }

    pub(crate) fn read_mark(self, headers: &HeaderMap) -> Option<Secret> {
        self.find(MARK, headers).map(Secret::from)
    }

    pub(crate) fn read_attempt(self, headers: &HeaderMap) -> Option<Attempt> {
        serde_json::from_slice(&URL_SAFE_NO_PAD.decode(self.find(ATTEMPT, headers)?).ok()?).ok()
    }

    /// `None` takes it away.
    pub(crate) fn set_attempt(self, attempt: Option<&Attempt>) -> HeaderValue {
        match attempt.map(|attempt| serde_json::to_vec(attempt).expect("it is plain data")) {
            Some(json) => self.header(ATTEMPT, &URL_SAFE_NO_PAD.encode(json), Duration::minutes(15)),
            None => self.header(ATTEMPT, "", Duration::ZERO),
        }
    }

    fn find(self, name: &str, headers: &HeaderMap) -> Option<String> {
        read_cookie(&self.name(name), headers)
    }

    pub(crate) fn set(self, session: &Secret) -> HeaderValue {
        self.header(SESSION, session.expose(), Duration::hours(LIFETIME_HOURS.into()))
    }

    pub(crate) fn set_mark(self, mark: &Secret) -> HeaderValue {
        self.header(MARK, mark.expose(), Duration::days(365))
    }

    pub(crate) fn clear(self) -> HeaderValue {
        self.header(SESSION, "", Duration::ZERO)
    }

    fn header(self, name: &str, value: &str, lifetime: Duration) -> HeaderValue {
        // Under `Strict`, the link in an alert would lead to the login although one is logged in.
        let cookie = Cookie::build((self.name(name), value)).same_site(SameSite::Lax);
        let cookie = cookie.path(self.path()).http_only(true).secure(self.is_https).max_age(lifetime);
        HeaderValue::from_str(&cookie.to_string()).expect("it is ASCII")
    }
}

/// Another site of the host may have set one that is not ASCII, which must not hide ours.
pub(crate) fn read_cookie(name: &str, headers: &HeaderMap) -> Option<String> {
    let lines = headers.get_all(header::COOKIE).iter().map(|line| String::from_utf8_lossy(line.as_bytes()));
    let mut cookies = lines.flat_map(Cookie::split_parse).flatten();
    cookies.find(|cookie| cookie.name() == name).map(|cookie| cookie.value().to_owned())
}
