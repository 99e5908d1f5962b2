//! The real thing, as a user has it: a database, a config file, relays and their API.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use chrono::{DateTime, TimeDelta, Utc};
use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::receiver::Receiver;
use crate::step::{Definition, Name};
use crate::support::{Answer, Api, Database, Sendoff, Server, eventually};

const MOST_RELAYS: usize = 2;

const TABLES: &str = "
    CREATE TABLE thing (id bigint PRIMARY KEY, version bigint NOT NULL DEFAULT 1);
    SELECT outbox.capture('public.thing');
    CREATE TABLE effect (place bigserial, destination text, tenant text, event jsonb);
";

pub struct System {
    relays: Vec<Server>,
    pub sendoff: Sendoff,
    pub database: Database,
    pub receiver: Receiver,
    token: String,
    /// An operator's, who is limited to the destinations by their names.
    pub limited_token: String,
    /// What the config file says.
    pub file: BTreeMap<Name, Definition>,
    pub has_short_retention: bool,
}

impl System {
    pub async fn start() -> Self {
        let (database, receiver) = (Database::empty().await, Receiver::start().await);
        let mut sendoff = Sendoff::on(&database);
        if let Ok(binary) = std::env::var("SENDOFF_BIN") {
            sendoff = sendoff.binary(std::path::absolute(binary).unwrap());
        }
        sendoff.output(&["migrate"]).await;
        let token = sendoff.output(&["tokens", "create", "simulation", "--role", "admin"]).await;
        let limit = Name::ALL.map(|name| format!("--destination={name:?}"));
        let mut create = vec!["tokens", "create", "limited", "--role", "operator"];
        create.extend(limit.iter().map(String::as_str));
        let limited_token = sendoff.output(&create).await.trim().to_owned();
        database.execute(TABLES).await;
        let (relays, token, file) = (Vec::new(), token.trim().to_owned(), BTreeMap::new());
        let mut system = Self {
            relays,
            sendoff,
            database,
            receiver,
            token,
            limited_token,
            file,
            has_short_retention: false,
        };
        system.write_file();
        system.start_relay().await;
        system
    }

    pub async fn start_relay(&mut self) {
        if self.relays.len() < MOST_RELAYS {
            self.relays.push(self.sendoff.start(&["serve"]).await);
        }
    }

    pub async fn stop_relay(&mut self) {
        if !self.relays.is_empty() {
            self.relays.remove(0).stop().await;
        }
    }

    pub fn kill_relay(&mut self) {
        if !self.relays.is_empty() {
            drop(self.relays.remove(0));
        }
    }

    /// Starts a relay if none runs.
    pub async fn api(&mut self) -> Api {
        if self.relays.is_empty() {
            self.start_relay().await;
        }
        self.relays[self.relays.len() - 1].with_token(Some(&self.token))
    }

    /// A definition as the API and the file take it.
    pub fn settings(&self, name: Name, definition: Definition) -> Value {
        let Definition { types, tenant, filter, is_strict, from_earliest } = definition;
        let value = if is_strict { "payload.value" } else { "(payload.value | default(0))" };
        let mut settings = json!({
            "types": Vec::from_iter(types.iter().map(|it| it.pattern())),
            "tenant": tenant,
            "filter": filter.map(|every| format!("{value} % {every} == 0")),
            "start_from": from_earliest.then_some("earliest"),
            // A relay's death can spend a retry, and no delivery should fail for that.
            "retry": { "max": 20, "first_delay": "10ms", "max_delay": "100ms" },
        });
        // Each tenant has an address of its own, so an attempt shows which definition it began under.
        if name.is_sql() {
            let values = format!("'{name:?}', nullif('{}', ''), $1", tenant.unwrap_or_default());
            settings["kind"] = json!("sql");
            settings["statement"] =
                json!(format!("INSERT INTO public.effect (destination, tenant, event) VALUES ({values})"));
        } else {
            let tenant = tenant.map(|tenant| format!("/{tenant}")).unwrap_or_default();
            settings["kind"] = json!("webhook");
            settings["url"] = json!(format!("{}/{name:?}{tenant}", self.receiver.url));
        }
        settings.as_object_mut().unwrap().retain(|_, value| !value.is_null());
        settings
    }

    fn write_file(&self) {
        let destinations = self.file.iter().map(|(&name, &definition)| {
            let mut settings = self.settings(name, definition);
            settings["name"] = json!(format!("{name:?}"));
            settings
        });
        let config = json!({
            "lease": "1s",
            "retention": if self.has_short_retention { "1s" } else { "7d" },
            "egress": { "allow": ["127.0.0.1"] },
            "destinations": Vec::from_iter(destinations),
        });
        std::fs::write(self.sendoff.path("sendoff.toml"), toml::to_string(&config).unwrap()).unwrap();
    }

    /// Writes the file, and waits until it holds. With no relay running, the next one reads it as it starts.
    pub async fn reload(&mut self) {
        self.write_file();
        for relay in &self.relays {
            let readings = || relay.log().matches("SIGHUP").count();
            let before = readings();
            relay.signal(Signal::SIGHUP);
            eventually("the relay has read the file", async || readings() > before).await;
        }
        let api = self.api().await;
        for (&name, &definition) in &self.file {
            let wanted = self.settings(name, definition);
            eventually("the file's definition holds", async || {
                let now = api.get(&format!("destinations/{name:?}")).await.json;
                let types = |of: &Value| of["types"].as_array().map(Vec::len);
                let keys = ["types", "tenant", "filter", "start_from"];
                types(&now) == types(&wanted) && keys.iter().all(|key| now["definition"][key] == wanted[key])
            })
            .await;
        }
        let url = &self.receiver.url;
        let trial = json!({ "kind": "webhook", "types": ["none"], "url": url, "start_from": "earliest" });
        eventually("the file's retention holds", async || {
            let preview = api.post("destinations/none/preview", trial.clone()).await.json;
            let since = serde_json::from_value::<DateTime<Utc>>(preview["past"]["retained_since"].clone());
            since.is_ok_and(|since| (Utc::now() - since < TimeDelta::days(1)) == self.has_short_retention)
        })
        .await;
    }

    /// The warnings and errors of the relays that run.
    pub fn complaints(&self) -> Vec<String> {
        let logs = String::from_iter(self.relays.iter().map(Server::log));
        logs.lines()
            .filter(|line| line.contains("WARN") || line.contains("ERROR"))
            .map(String::from)
            .collect()
    }
}

/// The body of an answer that must be a success.
pub fn body(answer: Answer) -> Result<Value> {
    ensure!(answer.status < 300, "Sendoff answered {}: {}", answer.status, answer.json);
    Ok(answer.json)
}

/// Every page of a list, whose `path` has a query.
pub async fn list(api: &Api, path: &str) -> Result<Vec<Value>> {
    let (mut items, mut cursor) = (Vec::new(), String::new());
    loop {
        let mut page = body(api.get(&format!("{path}&limit=1000&cursor={cursor}")).await)?;
        items.append(page["items"].as_array_mut().unwrap());
        match page["next_cursor"].as_str() {
            Some(next) => cursor = form_urlencoded::byte_serialize(next.as_bytes()).collect(),
            None => return Ok(items),
        }
    }
}
