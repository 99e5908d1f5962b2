//! What the applications' HTTP clients share. No message here quotes a URL, which may hold a secret.

use std::error::Error;

use reqwest::Url;

use crate::outbox::clean_error;
use crate::secret::Secret;

pub(super) fn web_address(url: &Secret) -> Result<Url, String> {
    let url = Url::parse(url.expose()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or_else(|| "`url` must be an address that begins with http:// or https://".to_owned())
}

/// The innermost reason why a request failed.
pub(super) fn cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn Error), |&error| error.source());
    format!("{}.", clean_error(&causes.last().unwrap_or(&error).to_string()))
}
