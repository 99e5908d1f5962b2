//! A definition as the fields of its form.

use serde::{Deserialize, Serialize};
#[cfg(feature = "ssr")]
use serde_json::{Value, json};

#[cfg(feature = "ssr")]
use crate::service::{Error, GENERATE, from_toml, to_toml};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Draft {
    pub name: String,
    pub kind: String,
    /// `url`, or Kafka's `brokers`.
    pub address: String,
    pub topic: String,
    pub exchange: String,
    pub types: String,
    pub tenant: String,
    pub filter: String,
    pub body: String,
    pub start_from: String,
    /// `new` asks for a signing secret.
    pub signing: String,
    /// Every other key, in TOML.
    pub more: String,
}

#[cfg(feature = "ssr")]
impl Draft {
    pub(super) fn of(definition: Value) -> Self {
        let Value::Object(mut keys) = definition else { return Self::default() };
        let mut take = |key| match keys.remove(key) {
            Some(Value::Array(items)) => Vec::from_iter(items.iter().filter_map(Value::as_str)).join(", "),
            value => value.as_ref().and_then(Value::as_str).unwrap_or_default().to_owned(),
        };
        Self {
            name: take("name"),
            kind: take("kind"),
            address: take("url") + &take("brokers"),
            topic: take("topic"),
            exchange: take("exchange"),
            types: take("types"),
            tenant: take("tenant"),
            filter: take("filter"),
            body: take("body"),
            start_from: take("start_from"),
            signing: String::new(),
            more: to_toml(&keys.into()),
        }
    }

    pub(super) fn content(&self) -> Result<Value, Error> {
        let mut content = from_toml(&self.more)?;
        content["types"] =
            json!(Vec::from_iter(self.types.split([',', ' ']).filter(|text| !text.is_empty())));
        let own = match self.kind.as_str() {
            "kafka" => vec![("brokers", &self.address), ("topic", &self.topic)],
            "rabbitmq" => vec![("url", &self.address), ("exchange", &self.exchange)],
            _ => vec![("url", &self.address)],
        };
        let common = [
            ("kind", &self.kind),
            ("tenant", &self.tenant),
            ("filter", &self.filter),
            ("body", &self.body),
            ("start_from", &self.start_from),
        ];
        // An empty exchange is RabbitMQ's default one.
        for (key, text) in
            own.into_iter().chain(common).filter(|(key, text)| !text.trim().is_empty() || *key == "exchange")
        {
            content[key] = json!(if key == "body" { text } else { text.trim() }.replace("\r\n", "\n"));
        }
        if self.kind == "webhook" && self.signing == "new" {
            content["secret"] = json!(GENERATE);
            for key in ["previous_secrets", "previous_secrets_until"] {
                content[key] = Value::Null;
            }
        }
        Ok(content)
    }

    /// Each field's name with what was typed, and the one that has `key` with `error`. A reply may travel in a cookie,
    /// so it leaves out what holds a secret.
    pub(super) fn reply(&self, fault: Option<(&str, String)>) -> crate::ui::reply::Reply {
        let holds_secret = |content: Value| crate::service::has_secrets(&content);
        let at_fault = fault.as_ref().map(|(key, _)| match *key {
            "url" | "brokers" => "address",
            key if json!(self).get(key).is_some() => key,
            _ => "more",
        });
        let mut reply = crate::ui::server::field_errors([]);
        for (field, value) in json!(self).as_object().into_iter().flatten() {
            let is_secret = match field.as_str() {
                "address" => {
                    self.kind != "kafka"
                        && value.as_str().is_some_and(|url| url.contains("://"))
                        && holds_secret(json!({ "url": value }))
                }
                "more" => from_toml(&self.more).map_or(true, holds_secret),
                _ => false,
            };
            let text = value.as_str().filter(|_| !is_secret).unwrap_or_default();
            let error = fault.as_ref().filter(|_| at_fault == Some(field)).map(|(_, why)| why.clone());
            reply = reply.with(&format!("draft[{field}]"), crate::ui::server::echo(text), error);
        }
        reply
    }
}
