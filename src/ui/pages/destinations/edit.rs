//! The form that adds a destination, or changes one.

use leptos::prelude::*;
use leptos::server_fn::ServerFn;
use serde::{Deserialize, Serialize};

use super::draft::Draft;
use crate::model::{Role, Sample, TimeZone, Trial};
use crate::ui::components::{Field, Form, Hidden, PageHeader, Panel, Select, TextArea};
use crate::ui::format;
use crate::ui::live::{Snapshot, zone};
use crate::ui::page::live_page;
use crate::ui::paths;
use crate::ui::problem::Problem;
use crate::ui::reply::{Replies, Reply};
#[cfg(feature = "ssr")]
use crate::ui::server;

const KINDS: &[(&str, &str)] = &[("webhook", "Webhook"), ("kafka", "Kafka"), ("rabbitmq", "RabbitMQ")];
const UNSIGNED: &[(&str, &str)] = &[("new", "Sign requests with a new secret"), ("", "Leave them unsigned")];
const SIGNED: &[(&str, &str)] = &[
    ("", "Keep signing with the current secret"),
    ("new", "Replace the secret at once"),
    ("off", "Stop signing"),
];
const MORE: &str = "method = \"PUT\"\nheaders = { authorization = \"Bearer …\" }\nanswers = { 409 = \"delivered\" }\nretry = { max = 5 }";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Start {
    draft: Draft,
    /// 0 for a new destination.
    version: i32,
    is_new: bool,
    is_signed: bool,
    can_store_secrets: bool,
}

/// An empty `name` asks for a new destination.
#[server(prefix = "/console", endpoint = "draft", input = leptos::server_fn::codec::GetUrl)]
async fn load_draft(#[server(default)] name: String) -> Result<Snapshot<Start>, Problem> {
    server::snapshot(|service| async move {
        service.require(Role::Admin)?;
        let can_store_secrets = service.can_store_secrets();
        if !name.is_empty() {
            // The version is read first, so that a change in between is a conflict and is not overwritten.
            let state = service.destination(&name).await?;
            let declared = serde_json::json!({ "name": name, "kind": state.kind, "types": state.types });
            let definition = service.definition(&name).await?.unwrap_or(declared);
            return Ok(Start {
                is_signed: definition.get("secret").is_some(),
                draft: Draft::of(definition),
                version: state.version.unwrap_or(0),
                is_new: false,
                can_store_secrets,
            });
        }
        let mut draft =
            Draft { signing: if can_store_secrets { "new" } else { "" }.into(), ..Draft::default() };
        if let Ok(receiver) = service.demo_receiver() {
            let [name, types, start_from] = ["my-webhook", "*", "earliest"].map(str::to_owned);
            draft = Draft { name, types, start_from, address: receiver.url.clone(), ..draft };
        }
        Ok(Start { draft, version: 0, is_new: true, is_signed: false, can_store_secrets })
    })
    .await
}

/// `intent` is `save`, `test`, or else a preview.
#[server(prefix = "/console", endpoint = "define")]
async fn define(draft: Draft, version: i32, #[server(default)] intent: String) -> Result<Reply, Problem> {
    use serde_json::json;

    use crate::service::{Error, key_at_fault};

    server::act(|service| async move {
        service.require(Role::Admin)?;
        let name = draft.name.trim();
        let act = async {
            let stored = if version == 0 { None } else { service.definition(name).await? };
            let content = draft.content(&stored.unwrap_or_default())?;
            Ok(match intent.as_str() {
                "save" => {
                    let saved = service.define(name, content, Some(version)).await?;
                    let text = format!("Saved {name} as version {}.", saved.version);
                    Reply {
                        next: Some(paths::destination(name)),
                        ..super::definition::saved_reply(saved, text)
                    }
                }
                "test" => draft.reply(None).with(
                    "test",
                    json!(service.test_definition(name, content).await?).to_string(),
                    None,
                ),
                _ => {
                    let mut trial = service.preview_definition(name, content).await?;
                    server::fit(&mut trial.samples);
                    draft.reply(None).with("trial", json!(trial).to_string(), None)
                }
            })
        };
        match act.await {
            Err(Error::Invalid(why)) => {
                Ok(draft.reply(Some((key_at_fault(&why).unwrap_or("more"), why.clone()))))
            }
            Err(Error::Conflict(why)) => Ok(draft.reply(Some(("name", why)))),
            outcome => Ok(outcome?),
        }
    })
    .await
}

#[component]
pub fn EditPage() -> impl IntoView {
    let name = paths::use_segment("name");
    live_page(
        "Define a destination",
        move || load_draft(name.get()),
        |start| {
            // What is typed stays, whatever happens to the stored definition meanwhile.
            let name = move || [start.read().draft.name.clone()];
            view! { <For each=name key=String::clone children=move |_| form(start.get_untracked()) /> }
                .into_any()
        },
    )
}

fn form(Start { draft, version, is_new, is_signed, can_store_secrets }: Start) -> AnyView {
    let Draft {
        name,
        kind,
        address,
        topic,
        exchange,
        types,
        tenant,
        filter,
        body,
        start_from,
        signing,
        more,
        ..
    } = draft;
    let title = if is_new { "Add a destination".to_owned() } else { format!("Edit {name}") };
    let replies = Replies::get();
    let error_of = move |field: &str| replies.latest.read().as_ref()?.fields.get(field)?.error.clone();
    let name = match is_new {
        true => {
            view! { <Field name="draft[name]" label="Name" placeholder="partner" first=name /> }.into_any()
        }
        false => view! { <Hidden name="draft[name]" value=name /> }.into_any(),
    };
    let conflict = move || error_of("draft[name]").filter(|_| !is_new).or_else(|| error_of("draft[kind]"));
    view! {
        <PageHeader title parent=("Destinations", "/destinations") />
        <Form action=Define::PATH class="with-side draft" role=Role::Admin keeps_text=true>
            <div class="column">
                <Panel title="Where">
                    <div class="pairs padded">
                        <Hidden name="version" value=version.to_string() />
                        {name}
                        <Select name="draft[kind]" label="Kind" options=KINDS first=kind />
                        <div class="wide">
                            <Field name="draft[address]" label="Address" placeholder="https://partner.example/orders" first=address />
                            <p class="hint for-kafka">"Brokers as host:port, with commas between them."</p>
                            <p class="hint for-rabbitmq">"Such as amqps://user:password@broker.example/vhost."</p>
                        </div>
                        <div class="for-kafka"><Field name="draft[topic]" label="Topic" placeholder="outbox.event.{aggregatetype}" first=topic /></div>
                        <div class="for-rabbitmq"><Field name="draft[exchange]" label="Exchange" first=exchange /></div>
                        <div class="for-webhook wide">
                            <Select name="draft[signing]" label="Signature" options={if is_signed { SIGNED } else { UNSIGNED }} first=signing />
                            <p class="hint" hidden=can_store_secrets>"Until SENDOFF_SECRET_KEY is set, no secret can be stored, and a dump of the database shows the address."</p>
                        </div>
                    </div>
                </Panel>
                <Panel title="Which events">
                    <div class="pairs padded">
                        <Field name="draft[types]" label="Types" placeholder="order.*, refund.made" first=types />
                        <Field name="draft[tenant]" label="Tenant" placeholder="Any" first=tenant />
                        <div class="wide"><TextArea name="draft[filter]" label="Filter" rows=1 placeholder="payload.total >= 100000" first=filter /></div>
                        <div class="wide">{super::draft::start_field(start_from)}</div>
                    </div>
                </Panel>
                <Panel title="What is sent">
                    <div class="stack padded">
                        <TextArea name="draft[body]" label="Template" rows=3 placeholder=r#"{"ref": {{ payload.id }}, "kind": {{ type }}}"# first=body />
                        <p class="hint">"Without one, the payload goes as it is. Filters and templates are MiniJinja, and see id, type, key, headers, created_at and payload."</p>
                        <TextArea name="draft[more]" label="More settings, as in the config file" rows=4 placeholder=MORE first=more />
                    </div>
                </Panel>
            </div>
            <Panel title="Try it, then save">
                <div class="stack padded">
                    <div class="choices">
                        <button class="button" name="intent" value="preview">"Preview"</button>
                        <button class="button" name="intent" value="test">"Test the connection"</button>
                    </div>
                    <button class="button primary" name="intent" value="save">"Save"</button>
                    <p class="callout failed" role="alert" hidden=move || conflict().is_none()>{conflict}</p>
                </div>
                <div aria-live="polite">
                    {move || replies.data("test").map(test_outcome)}
                    {move || replies.data("trial").map(trial)}
                </div>
            </Panel>
        </Form>
    }
    .into_any()
}

fn test_outcome(outcome: Result<String, String>) -> AnyView {
    let class = if outcome.is_ok() { "callout success" } else { "callout failed" };
    view! { <div class="padded"><p class=class>{outcome.unwrap_or_else(|why| why)}</p></div> }.into_any()
}

fn trial(Trial { samples, past, warning }: Trial) -> AnyView {
    let summary = match samples.len() {
        0 => "No recent event has such a type and tenant.".to_owned(),
        count => {
            format!("What it makes of {}:", format::count(count as i64, "recent event", "recent events"))
        }
    };
    let row = |Sample { event_type, key, body, error, .. }| {
        let (class, word) = match (&body, &error) {
            (Some(_), _) => ("dotted success", "Would go"),
            (_, Some(_)) => ("dotted failed", "FAILED"),
            _ => ("dotted", "Turned down"),
        };
        view! {
            <li>
                <span class="first"><span class="subject">{event_type}</span> <span class=class>{word}</span></span>
                <span class="second">{key}</span>
                <pre>{body.or(error)}</pre>
            </li>
        }
    };
    view! {
        {warning.map(|warning| view! { <p class="callout retried" role="alert">{warning}</p> })}
        {past.map(|past| view! { <p class="hint padded">{zone().localize(&format::past_events(&past))}</p> })}
        <p class="hint padded">{summary}</p>
        <ul class="entries samples">{samples.into_iter().map(row).collect_view()}</ul>
    }
    .into_any()
}
