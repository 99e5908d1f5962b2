//! What going back to an old version makes of its secrets. They may have been revoked since, so the latest ones stay.

use serde_json::{Value, json};

use super::secrets::{self, SIGNING_KEYS};
use super::{Reader, address};

/// All that a destination proves itself with, as an object's pointer and a key in it. A URL may hold a login or a token.
const CREDENTIALS: [(&str, &str); 10] = [
    ("", "url"),
    ("", "headers"),
    ("", "client_certificate"),
    ("", "sasl"),
    ("/oauth2", "token_url"),
    ("/oauth2", "client_id"),
    ("/oauth2", "client_secret"),
    ("/properties", "ssl.certificate.pem"),
    ("/properties", "ssl.key.pem"),
    ("/properties", "ssl.key.password"),
];

/// The definition `old` with the latest signing keys, and with the credentials that were last given for its address.
/// `later` has the versions after it, newest first.
pub(super) fn with_latest_secrets(old: &Value, later: &[Value]) -> Value {
    let mut content = old.clone();
    if let Some(latest) = later.iter().find(|later| receiver(later) == receiver(old)) {
        for (table, key) in CREDENTIALS {
            let value = latest.pointer(table).and_then(|table| table.get(key));
            let own = match table.strip_prefix('/') {
                None => Some(&mut content),
                Some(name) if value.is_some() => Some(&mut content[name]),
                Some(name) => content.get_mut(name),
            };
            match (own, value) {
                (Some(own), Some(value)) => own[key] = value.clone(),
                (Some(Value::Object(own)), None) => _ = own.remove(key),
                _ => {}
            }
        }
    }
    // A signing secret is never sent, so it stays at any address.
    if let Some(latest) = later.iter().find(|later| later["kind"] == "webhook" && old["kind"] == "webhook") {
        SIGNING_KEYS.iter().for_each(|&key| content[key] = latest[key].clone());
    }
    content
}

/// Tells which credentials did not go back with the rest, and which are in use again.
pub(super) fn notes(old: &Value, current: &Value, restored: &Value) -> Vec<String> {
    let [old, current, restored] = [old, current, restored].map(sent_secrets);
    let kept = old.keys().chain(restored.keys().filter(|place| !old.contains_key(*place)));
    let kept = kept.filter(|place| old.get(*place) != restored.get(*place));
    let revived = restored.keys().filter(|place| current.get(*place) != restored.get(*place));
    let names = |places: Vec<&String>| {
        places.into_iter().map(|place| secrets::key_at(place)).reduce(|all, name| format!("{all}, {name}"))
    };
    let kept = names(kept.collect())
        .map(|names| format!("These did not go back, and are as last given for this address: {names}."));
    let revived = names(revived.collect()).map(|names| {
        format!("These are in use again with the earlier address, so replace any that was revoked: {names}.")
    });
    kept.into_iter().chain(revived).collect()
}

fn sent_secrets(content: &Value) -> secrets::Secrets {
    let mut all = secrets::split(content, Reader::Editor).1;
    all.retain(|place, _| !secrets::only_signs(place));
    all
}

/// A definition's address, apart from the credentials in its URLs.
fn receiver(content: &Value) -> String {
    let mut content = content.clone();
    for place in secrets::ADDRESS_PLACES {
        if let Some(url) = content.pointer_mut(place) {
            *url = json!(url.as_str().map(address::without_credentials));
        }
    }
    secrets::address(&content)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_login_or_a_token_in_a_url_is_a_credential_and_the_rest_is_the_address() {
        for (old, later, is_kept) in [
            ("amqp://app:one@a.example/v", "amqp://app2:two@a.example/v", true),
            ("https://a.example/in?shop=1&token=one", "https://a.example/in?shop=1&token=two", true),
            ("https://a.example/in?token=one", "https://a.example/in", true),
            ("https://a.example/in?shop=1&token=one", "https://a.example/in?shop=2&token=two", false),
            ("amqp://app:one@a.example/v", "amqp://app:two@b.example/v", false),
        ] {
            let restored = with_latest_secrets(&json!({ "url": old }), &[json!({ "url": later })]);
            assert_eq!(restored, json!({ "url": if is_kept { later } else { old } }));
        }
    }

    #[test]
    fn a_brokers_credentials_stay_while_its_other_settings_go_back() {
        let old = json!({
            "kind": "kafka", "brokers": "a:1", "sasl": { "username": "one", "password": "1" },
            "oauth2": { "token_url": "https://t.example", "client_id": "one", "client_secret": "1", "scope": "old" },
        });
        let later = json!({
            "kind": "kafka", "brokers": "a:1", "properties": { "ssl.key.pem": "2", "acks": "1" },
            "oauth2": { "token_url": "https://t.example", "client_id": "two", "client_secret": "2", "scope": "new" },
        });
        let expected = json!({
            "kind": "kafka", "brokers": "a:1", "properties": { "ssl.key.pem": "2" },
            "oauth2": { "token_url": "https://t.example", "client_id": "two", "client_secret": "2", "scope": "old" },
        });
        assert_eq!(with_latest_secrets(&old, &[later]), expected);
    }
}
