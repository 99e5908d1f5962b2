//! What a definition that comes by API may not do. Its author is not trusted with the server's environment, its files
//! or its private network.

use std::io::ErrorKind;
use std::time::Duration;

use reqwest::Url;
use serde_json::{Map, Value};

use crate::outbox::Error;
use crate::sinks::egress;

/// Kafka's properties that hold no secret, and name no file, program or address.
pub(super) const OPEN_PROPERTIES: [&str; 23] = [
    "acks",
    "allow.auto.create.topics",
    "batch.num.messages",
    "batch.size",
    "broker.address.family",
    "client.id",
    "compression.codec",
    "compression.level",
    "compression.type",
    "connections.max.idle.ms",
    "enable.idempotence",
    "linger.ms",
    "max.in.flight.requests.per.connection",
    "message.max.bytes",
    "metadata.max.age.ms",
    "partitioner",
    "queue.buffering.max.ms",
    "reconnect.backoff.max.ms",
    "reconnect.backoff.ms",
    "request.timeout.ms",
    "retry.backoff.ms",
    "ssl.ca.pem",
    "ssl.certificate.pem",
];
const SECRET_PROPERTIES: [&str; 2] = ["ssl.key.pem", "ssl.key.password"];
const LOOKUP_LIMIT: Duration = Duration::from_secs(2);

/// Refuses what is forbidden, and gives the definition in its usual form: with its name, no nulls, and flat properties.
pub(super) fn admit(name: &str, content: Value) -> Result<Value, Error> {
    let Value::Object(mut content) = content else { return invalid("A definition must be a JSON object.") };
    if content.insert("name".into(), name.into()).is_some_and(|given| given != name && !given.is_null()) {
        return invalid("`name` differs from the name in the address. A destination cannot be renamed.");
    }
    if matches!(name, "." | "..") {
        return invalid("`name` cannot be . or .., which no address can hold.");
    }
    clean(&mut content, "")?;
    if let Some(Value::Object(properties)) = content.get_mut("properties") {
        *properties = flat(std::mem::take(properties), "");
        let is_known =
            |key: &&String| OPEN_PROPERTIES.iter().chain(&SECRET_PROPERTIES).any(|known| known == key);
        if let Some(key) = properties.keys().find(|key| !is_known(key)) {
            let known = [&OPEN_PROPERTIES[..], &SECRET_PROPERTIES].concat().join(", ");
            return invalid(&format!(
                "`properties` can set {key} only in the config file. Here it takes {known}."
            ));
        }
    }
    Ok(content.into())
}

fn clean(table: &mut Map<String, Value>, within: &str) -> Result<(), Error> {
    table.retain(|_, value| !value.is_null());
    for (key, value) in table {
        let path = if within.is_empty() { key.clone() } else { format!("{within}.{key}") };
        if key.ends_with("_file") && within != "headers" {
            return invalid(&format!(
                "`{path}` names a file, which only the config file may. Give the text itself."
            ));
        }
        if key.contains('\0') {
            return invalid("A key may not hold a NUL character.");
        }
        clean_value(value, &path)?;
    }
    Ok(())
}

fn clean_value(value: &mut Value, path: &str) -> Result<(), Error> {
    match value {
        Value::Object(table)
            if table.len() == 1 && ["env", "file"].iter().any(|key| table.contains_key(*key)) =>
        {
            invalid(&format!(
                "`{path}` names an environment variable or a file, which only the config file may."
            ))
        }
        Value::Object(table) => clean(table, path),
        Value::Array(items) => items.iter_mut().try_for_each(|item| clean_value(item, path)),
        Value::String(text) if text.contains('\0') => {
            invalid(&format!("`{path}` may not hold a NUL character."))
        }
        _ => Ok(()),
    }
}

/// TOML reads `linger.ms = 5` as a nested table.
fn flat(table: Map<String, Value>, prefix: &str) -> Map<String, Value> {
    let entries = table.into_iter().flat_map(|(key, value)| match value {
        Value::Object(inner) => flat(inner, &format!("{prefix}{key}.")),
        value => Map::from_iter([(format!("{prefix}{key}"), value)]),
    });
    entries.collect()
}

/// Refuses at once an address that could never be connected to. The sinks judge each connection again.
pub(super) async fn check_addresses(content: &Value) -> Result<(), Error> {
    let host_of = |url: &Value| Some(Url::parse(url.as_str()?).ok()?.host_str()?.to_owned());
    let listed = content["brokers"]
        .as_array()
        .into_iter()
        .flatten()
        .chain([&content["brokers"]])
        .filter_map(Value::as_str);
    let brokers = listed.flat_map(|list| list.split(',')).filter_map(|broker| broker.trim().rsplit_once(':'));
    let urls =
        [("url", host_of(&content["url"])), ("oauth2.token_url", host_of(&content["oauth2"]["token_url"]))];
    let hosts: Vec<_> = brokers.map(|(host, _)| ("brokers", Some(host.to_owned()))).chain(urls).collect();
    let look_up = async {
        for (key, host) in hosts {
            if let Some(host) = host
                && let Err(refusal) = egress::resolve(&host, 0).await
                && refusal.kind() == ErrorKind::PermissionDenied
            {
                return invalid(&format!("`{key}` cannot be used: {refusal}."));
            }
        }
        Ok(())
    };
    tokio::time::timeout(LOOKUP_LIMIT, look_up).await.unwrap_or(Ok(()))
}

fn invalid<T>(message: &str) -> Result<T, Error> {
    Err(Error::Invalid(message.to_owned()))
}
