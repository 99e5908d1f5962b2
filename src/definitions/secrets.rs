//! Which parts of a definition are secret. Whatever is stored in the open or shown has `[hidden]` in their place.

use std::collections::BTreeMap;

use reqwest::Url;
use serde_json::{Value, json};

use super::confine::OPEN_PROPERTIES;
use crate::model::Source;
use crate::outbox::Error;

const HIDDEN: &str = "[hidden]";
const SECRET_PLACES: [&str; 4] =
    ["/secret", "/oauth2/client_secret", "/client_certificate/key", "/sasl/password"];
const ADDRESS_PLACES: [&str; 2] = ["/url", "/oauth2/token_url"];
const TELLING_WORDS: [&str; 8] = ["auth", "code", "cred", "key", "pass", "secret", "sig", "token"];

/// The secret values, by their JSON pointers.
pub(super) type Secrets = BTreeMap<String, Value>;

/// The pointers of all that may hold a secret.
fn places(content: &Value) -> Vec<String> {
    let within = |table: &'static str| {
        let keys = content[table].as_object().into_iter().flatten().map(|(key, _)| key);
        let keys = keys.filter(move |key| table == "headers" || !OPEN_PROPERTIES.contains(&key.as_str()));
        keys.map(move |key| format!("/{table}/{}", key.replace('~', "~0").replace('/', "~1")))
    };
    let previous = (0..content["previous_secrets"].as_array().map_or(0, Vec::len))
        .map(|n| format!("/previous_secrets/{n}"));
    let fixed = SECRET_PLACES.into_iter().chain(ADDRESS_PLACES).map(str::to_owned);
    fixed.chain(previous).chain(within("headers")).chain(within("properties")).collect()
}

/// Gives what may be shown of a definition, and the rest.
pub(super) fn split(content: &Value, source: Source) -> (Value, Secrets) {
    let (mut shown, mut secrets) = (content.clone(), Secrets::new());
    for place in places(content) {
        let Some(value) = shown.pointer_mut(&place) else { continue };
        let mask = match value.as_str() {
            Some(url) if ADDRESS_PLACES.contains(&place.as_str()) => masked_url(url, source),
            _ => Some(HIDDEN.to_owned()),
        };
        if let Some(mask) = mask {
            secrets.insert(place, std::mem::replace(value, mask.into()));
        }
    }
    (shown, secrets)
}

/// Whether a definition holds a secret itself, and not `[hidden]` in its place.
pub(crate) fn has_secrets(content: &Value) -> bool {
    split(content, Source::Api).1.values().any(|value| !is_mask(value))
}

pub(super) fn join(shown: &Value, secrets: &Secrets) -> Value {
    let mut content = shown.clone();
    for (place, secret) in secrets {
        if let Some(value) = content.pointer_mut(place) {
            value.clone_from(secret);
        }
    }
    content
}

/// `None` if it holds no secret. A file's author has not been told what counts as one, so there all of the path does.
fn masked_url(text: &str, source: Source) -> Option<String> {
    let Some(url) = Url::parse(text).ok().filter(Url::has_host) else { return Some(HIDDEN.to_owned()) };
    let is_file = source == Source::File;
    let login = match (url.username(), url.password()) {
        ("", None) => String::new(),
        (user, Some(_)) if !is_file => format!("{user}:{HIDDEN}@"),
        _ => format!("{HIDDEN}@"),
    };
    let is_random = |part: &str| part.len() >= 20 && part.contains(|c: char| c.is_ascii_digit());
    let path = match url.path() {
        path if is_file && path.len() > 1 => format!("/{HIDDEN}"),
        path => path
            .split('/')
            .map(|part| if is_random(part) { HIDDEN } else { part })
            .collect::<Vec<_>>()
            .join("/"),
    };
    let is_telling = |text: &str| TELLING_WORDS.iter().any(|word| text.to_ascii_lowercase().contains(word));
    let query = match url.query() {
        None => String::new(),
        Some(_)
            if is_file
                || url
                    .query_pairs()
                    .any(|(name, value)| is_telling(&name) || is_random(&value) || is_random(&name)) =>
        {
            format!("?{HIDDEN}")
        }
        Some(query) => format!("?{query}"),
    };
    let host = url.authority().rsplit('@').next().unwrap_or_default();
    Some(format!("{}://{login}{host}{path}{query}", url.scheme())).filter(|masked| masked.contains(HIDDEN))
}

/// All that decides who gets to see a definition's secrets.
pub(super) fn address(content: &Value) -> String {
    json!([
        content["kind"],
        content["url"],
        content["brokers"],
        content["tls"],
        content["oauth2"]["token_url"]
    ])
    .to_string()
}

fn is_mask(value: &Value) -> bool {
    value.as_str().is_some_and(|text| text.contains(HIDDEN))
}

/// The pointers at which `content` asks for a stored secret.
pub(super) fn masks(content: &Value) -> Vec<String> {
    places(content).into_iter().filter(|place| content.pointer(place).is_some_and(is_mask)).collect()
}

/// Puts the secrets of `stored`, a whole definition, where `content` has `[hidden]`.
pub(super) fn keep(mut content: Value, stored: &Value) -> Result<Value, Error> {
    let (shown, secrets) = split(stored, Source::Api);
    let masks = masks(&content);
    let key = |place: &str| place[1..].replace('/', ".");
    for place in &masks {
        let is_unchanged = content.pointer(place) == shown.pointer(place);
        match (secrets.get(place), content.pointer_mut(place)) {
            (Some(secret), Some(value)) if is_unchanged && !is_mask(secret) => value.clone_from(secret),
            _ => {
                let advice = "A stored secret is kept only where it was, so give the whole value.";
                return Err(Error::Invalid(format!("`{}` has {HIDDEN} in it. {advice}", key(place))));
            }
        }
    }
    match masks.iter().find(|place| !ADDRESS_PLACES.contains(&place.as_str())).or(masks.first()) {
        Some(place) if address(&content) != address(stored) => Err(Error::Invalid(format!(
            "`{}` has to be given again, since a stored secret is never sent to a new address.",
            key(place)
        ))),
        _ => Ok(content),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_shows_all_but_its_secrets() {
        for (url, expected) in [
            ("https://shop.example/v2/orders?page=2", None),
            ("https://ada:hunter2@shop.example:8443/in", Some("https://ada:[hidden]@shop.example:8443/in")),
            ("https://hunter2@shop.example", Some("https://[hidden]@shop.example/")),
            ("https://shop.example/in?a=1&API_Key=hunter2", Some("https://shop.example/in?[hidden]")),
            (
                "https://chat.example/hooks/T1/x8Jq2LmN4pR7sV0wY3zA6bC9",
                Some("https://chat.example/hooks/T1/[hidden]"),
            ),
            ("amqps://app:hunter2@[::1]/%2f", Some("amqps://app:[hidden]@[::1]/%2f")),
            ("hunter2", Some("[hidden]")),
        ] {
            assert_eq!(masked_url(url, Source::Api).as_deref(), expected);
        }
        assert_eq!(
            masked_url("https://a:b@shop.example/in?x", Source::File).unwrap(),
            "https://[hidden]@shop.example/[hidden]?[hidden]"
        );
    }
}
