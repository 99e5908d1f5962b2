//! A definition as the fields of its form.

use leptos::prelude::*;
use serde::{Deserialize, Serialize};
#[cfg(feature = "ssr")]
use serde_json::{Value, json};

use crate::model::TimeZone;
#[cfg(feature = "ssr")]
use crate::service::{Error, GENERATE, SIGNING_KEYS, from_toml, to_toml};
use crate::ui::components::{Field, Hidden};
use crate::ui::live::zone;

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
    /// That in which `start_from` was typed.
    pub zone: String,
    /// `start_from` as it was when the form was opened.
    pub stored_start: String,
    /// `new` asks for a signing secret, and `off` for none. Anything else leaves signing as it is.
    pub signing: String,
    /// Every other key, in TOML. It shows no signing keys, but takes them.
    pub more: String,
}

/// The field for `start_from`, in the reader's zone.
pub(super) fn start_field(stored: String) -> impl IntoView {
    move || {
        let zone = zone();
        let (name, first) = (zone.name().to_owned(), zone.for_field(&stored));
        view! {
            <Field name="draft[start_from]" label=format!("Start from: now, earliest or a time in {name}") placeholder="now" first />
            <Hidden name="draft[zone]" value=name />
            <Hidden name="draft[stored_start]" value=stored.clone() />
        }
    }
}

#[cfg(feature = "ssr")]
impl Draft {
    pub(super) fn of(definition: Value) -> Self {
        let Value::Object(mut keys) = definition else { return Self::default() };
        keys.retain(|key, _| !SIGNING_KEYS.contains(&key.as_str()));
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
            more: to_toml(&keys.into()),
            ..Self::default()
        }
    }

    /// `stored` is the definition that is being edited, as an admin reads it.
    pub(super) fn content(&self, stored: &Value) -> Result<Value, Error> {
        let mut content = from_toml(&self.more)?;
        content["types"] =
            json!(Vec::from_iter(self.types.split([',', ' ']).filter(|text| !text.is_empty())));
        let own = match self.kind.as_str() {
            "kafka" => vec![("brokers", &self.address), ("topic", &self.topic)],
            "rabbitmq" => vec![("url", &self.address), ("exchange", &self.exchange)],
            _ => vec![("url", &self.address)],
        };
        let start_from = self.start()?;
        let common = [
            ("kind", &self.kind),
            ("tenant", &self.tenant),
            ("filter", &self.filter),
            ("body", &self.body),
            ("start_from", &start_from),
        ];
        // An empty exchange is RabbitMQ's default one.
        for (key, text) in
            own.into_iter().chain(common).filter(|(key, text)| !text.trim().is_empty() || *key == "exchange")
        {
            content[key] = json!(if key == "body" { text } else { text.trim() }.replace("\r\n", "\n"));
        }
        if self.kind == "webhook" {
            self.sign(&mut content, stored);
        }
        Ok(content)
    }

    fn sign(&self, content: &mut Value, stored: &Value) {
        let [secret, previous, until] = SIGNING_KEYS;
        if ["new", "off"].contains(&self.signing.as_str()) {
            SIGNING_KEYS.iter().for_each(|&key| content[key] = Value::Null);
            content[secret] = json!((self.signing == "new").then_some(GENERATE));
            return;
        }
        // The stored end of an overlap does not hold for other secrets.
        let kept = if content[previous].is_null() { &[secret, previous, until][..] } else { &[secret] };
        for &key in kept {
            if content[key].is_null() {
                content[key] = stored[key].clone();
            }
        }
    }

    /// Any change to the text of `start_from` starts a backfill, so the same moment keeps its stored spelling.
    fn start(&self) -> Result<String, Error> {
        let start = crate::ui::zone::Zone::named(&self.zone)
            .and_then(|zone| zone.qualify("`start_from`", &self.start_from));
        let start = start.map_err(Error::Invalid)?;
        let moment = |text| crate::model::read_time("", text).ok();
        let is_same = moment(&start).is_some() && moment(&start) == moment(&self.stored_start);
        Ok(if is_same { self.stored_start.clone() } else { start })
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
