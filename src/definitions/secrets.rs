//! Which parts of a definition are secret. Whatever is stored in the open or shown has `[hidden]` in their place.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::address::{self, HIDDEN, Reader};
use super::confine::OPEN_PROPERTIES;
use crate::model::JsonChange;
use crate::outbox::Error;

const SECRET_PLACES: [&str; 4] =
    ["/secret", "/oauth2/client_secret", "/client_certificate/key", "/sasl/password"];
pub(super) const ADDRESS_PLACES: [&str; 2] = ["/url", "/oauth2/token_url"];
/// A webhook's keys for signing. Their secrets are never sent.
pub(crate) const SIGNING_KEYS: [&str; 3] = ["secret", "previous_secrets", "previous_secrets_until"];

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

/// The key at a pointer, as messages name it.
pub(super) fn key_at(place: &str) -> String {
    place[1..].replace('/', ".")
}

/// Gives what `reader` may see of a definition, and the rest.
pub(super) fn split(content: &Value, reader: Reader) -> (Value, Secrets) {
    let (mut shown, mut secrets) = (content.clone(), Secrets::new());
    for place in places(content) {
        let Some(value) = shown.pointer_mut(&place) else { continue };
        let mask = match value.as_str() {
            Some(url) if ADDRESS_PLACES.contains(&place.as_str()) => address::masked(url, reader),
            _ => Some(HIDDEN.to_owned()),
        };
        if let Some(mask) = mask {
            secrets.insert(place, std::mem::replace(value, mask.into()));
        }
    }
    (shown, secrets)
}

/// Whether a definition holds a secret itself, and not `[hidden]` in its place. A plain address does not count.
pub(crate) fn has_secrets(content: &Value) -> bool {
    let secrets = split(content, Reader::Anyone).1;
    secrets.iter().any(|(place, value)| !is_mask(value) && !is_plain_address(place, value))
}

/// Whether a secret is only a URL that holds no evident credential.
pub(super) fn is_plain_address(place: &str, value: &Value) -> bool {
    ADDRESS_PLACES.contains(&place) && value.as_str().is_some_and(|url| !address::has_credential(url))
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

/// The secrets and the parts of URLs in which two whole definitions differ, where `reader` sees no difference.
pub(super) fn hidden_changes(before: &Value, after: &Value, reader: Reader) -> Vec<JsonChange> {
    let in_address = |place| {
        let (old, new) = (before.pointer(place)?.as_str()?, after.pointer(place)?.as_str()?);
        let parts = address::hidden_differences(old, new, reader).into_iter();
        Some(parts.map(move |part| format!("{}.{part}", key_at(place))))
    };
    // A list that has grown or shrunk shows as a whole.
    let [old_count, new_count] = [before, after].map(|it| it["previous_secrets"].as_array().map(Vec::len));
    let is_replaced = |place: &String| match (before.pointer(place), after.pointer(place)) {
        _ if ADDRESS_PLACES.contains(&place.as_str()) => false,
        _ if place.starts_with("/previous_secrets/") && old_count != new_count => false,
        (Some(old), Some(new)) => old != new && !is_mask(old) && !is_mask(new),
        _ => false,
    };
    let replaced = places(after).into_iter().filter(is_replaced).map(|place| key_at(&place));
    let hidden = || Some(json!(HIDDEN).to_string());
    let paths = ADDRESS_PLACES.into_iter().filter_map(in_address).flatten().chain(replaced);
    paths.map(|path| JsonChange { path, before: hidden(), after: hidden() }).collect()
}

/// Whether the secret at a pointer is one that signs, and is never sent.
pub(super) fn only_signs(place: &str) -> bool {
    place.split('/').nth(1).is_some_and(|key| SIGNING_KEYS.contains(&key))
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
    let ((for_anyone, secrets), (for_editor, _)) =
        (split(stored, Reader::Anyone), split(stored, Reader::Editor));
    let masks = masks(&content);
    for place in &masks {
        let is_unchanged =
            [&for_anyone, &for_editor].iter().any(|shown| shown.pointer(place) == content.pointer(place));
        match (secrets.get(place), content.pointer_mut(place)) {
            (Some(secret), Some(value)) if is_unchanged && !is_mask(secret) => value.clone_from(secret),
            _ => {
                let advice = "A stored secret is kept only where it was, so give the whole value.";
                return Err(Error::Invalid(format!("`{}` has {HIDDEN} in it. {advice}", key_at(place))));
            }
        }
    }
    let sent = masks.iter().filter(|place| !only_signs(place));
    match sent.min_by_key(|place| ADDRESS_PLACES.contains(&place.as_str())) {
        Some(place) if address(&content) != address(stored) => Err(Error::Invalid(format!(
            "`{}` has to be given again, since a stored secret is never sent to a new address.",
            key_at(place)
        ))),
        _ => Ok(content),
    }
}
