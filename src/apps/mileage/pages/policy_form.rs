use leptos::prelude::*;
use leptos::server_fn::ServerFn;
use serde::{Deserialize, Serialize};

use crate::apps::mileage::model::{OncePer, Policy};
use crate::model::{Role, TimeZone, Timestamp};
use crate::ui::components::{Field, Form, Hidden, Panel, Select};
use crate::ui::format;
use crate::ui::live::{Live, zone};
use crate::ui::problem::Problem;
use crate::ui::reply::{Replies, Reply};
#[cfg(feature = "ssr")]
use crate::ui::zone::Zone;

/// The field of a reply that says what would be paid.
const FORECAST: &str = "forecast";
const ONCE_PER: &[(&str, &str)] = &[("event", "Once per event"), ("member", "Once per member")];

/// A policy as it is typed. The fields have the names of a draft's.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Typed {
    id: String,
    version: String,
    name: String,
    event_type: String,
    member_field: String,
    member_prefix: String,
    points: String,
    amount_field: String,
    per_amount: String,
    once_per: String,
    reference_field: String,
    expires_after_days: String,
    in_force_from: String,
    in_force_until: String,
    /// That in which the two times were typed.
    zone: String,
    /// Set by the button that only shows what would be paid.
    preview: String,
    /// The [`fingerprint`] of the forecast that was on the page.
    seen: String,
}

/// The same in the browser and on the server, which the standard library's hashes are not.
fn fingerprint(forecast: &str) -> String {
    forecast.bytes().fold(0_u64, |hash, byte| hash.wrapping_mul(131).wrapping_add(byte.into())).to_string()
}

#[server(prefix = "/console", endpoint = "save-policy")]
async fn save_policy(#[server(flatten)] typed: Typed) -> Result<Reply, Problem> {
    use super::forecast::{describe, is_plain};
    use crate::apps::mileage::service::Forecast;
    use crate::service::Error;
    use crate::ui::reply::{Entry, Tone};

    crate::ui::server::act(|service| async move {
        service.may_govern_mileage()?;
        let zone = Zone::named(&typed.zone).map_err(Problem::Invalid)?;
        let (draft, mut faults) = typed.read(&zone);
        faults.extend(crate::apps::mileage::service::draft_faults(&draft));
        if !faults.is_empty() {
            return Ok(typed.refuse(&faults));
        }
        let agrees = |it: &Forecast| {
            typed.preview.is_empty() && (is_plain(it) || typed.seen == fingerprint(&describe(it, &zone)))
        };
        match service.propose_policy(typed.id.parse().ok(), &draft, agrees).await {
            Ok((Forecast { saved: Policy { name, version, .. }, .. }, true)) => {
                let saved = Reply::new(Tone::Done, format!("Version {version} of “{name}” is saved."));
                Ok(Reply { next: Some("/mileage/policies".into()), ..saved })
            }
            Ok((forecast, false)) => {
                let mut reply = typed.refuse(&[]);
                reply
                    .fields
                    .insert(FORECAST.into(), Entry { value: describe(&forecast, &zone), error: None });
                Ok(reply)
            }
            Err(Error::Invalid(text) | Error::Conflict(text)) => Ok(Reply { text, ..typed.refuse(&[]) }),
            Err(error) => Err(error.into()),
        }
    })
    .await
}

#[cfg(feature = "ssr")]
type Fault = (&'static str, String);

#[cfg(feature = "ssr")]
impl Typed {
    /// A field that cannot be read has its fault, and is empty in the draft.
    fn read(&self, zone: &Zone) -> (crate::apps::mileage::model::PolicyDraft, Vec<Fault>) {
        use super::parts::{optional, whole_number};

        fn keep<T: Default>(faults: &mut Vec<Fault>, field: &'static str, read: Result<T, String>) -> T {
            read.map_err(|fault| faults.push((field, fault))).unwrap_or_default()
        }
        let mut faults = Vec::new();
        let text = |text: &str| Some(text.trim().to_owned()).filter(|text| !text.is_empty());
        let time = |text| optional(text, |text| crate::model::read_time("It", &zone.qualify("It", text)?));
        let draft = crate::apps::mileage::model::PolicyDraft {
            name: self.name.trim().into(),
            event_type: self.event_type.trim().into(),
            member_field: self.member_field.trim().into(),
            member_prefix: text(&self.member_prefix),
            points: keep(&mut faults, "points", whole_number(&self.points)),
            amount_field: text(&self.amount_field),
            per_amount: keep(&mut faults, "per_amount", optional(&self.per_amount, whole_number)),
            once_per: if self.once_per == "member" { OncePer::Member } else { OncePer::Event },
            reference_field: text(&self.reference_field),
            expires_after_days: keep(
                &mut faults,
                "expires_after_days",
                optional(&self.expires_after_days, whole_number),
            ),
            in_force_from: keep(&mut faults, "in_force_from", time(&self.in_force_from)),
            in_force_until: keep(&mut faults, "in_force_until", time(&self.in_force_until)),
            replaces_version: self.version.parse().ok(),
        };
        (draft, faults)
    }

    /// Gives back all that was typed, each field with its first fault.
    fn refuse(&self, faults: &[Fault]) -> Reply {
        use crate::ui::reply::{Entry, Tone};

        let texts: std::collections::BTreeMap<String, String> =
            serde_json::from_value(serde_json::json!(self)).unwrap_or_default();
        let entry = |(name, value): (String, String)| {
            let error = faults.iter().find(|(field, _)| *field == name).map(|(_, fault)| fault.clone());
            (name, Entry { value, error })
        };
        Reply { fields: texts.into_iter().map(entry).collect(), ..Reply::new(Tone::Failed, "") }
    }
}

impl Typed {
    /// The next version starts as the last one is, but for a period that is already running or over.
    fn after(policy: Policy, now: Timestamp) -> Self {
        let to_come = |at: Option<Timestamp>| {
            at.filter(|at| *at > now.max(policy.saved_at)).map(|at| format::exact(at)[..19].to_owned())
        };
        let number = |value: Option<i64>| value.map(|value| value.to_string()).unwrap_or_default();
        Self {
            in_force_from: to_come(Some(policy.in_force_from)).unwrap_or_default(),
            in_force_until: to_come(policy.in_force_until.filter(|end| *end > policy.in_force_from))
                .unwrap_or_default(),
            id: policy.id.to_string(),
            version: policy.version.to_string(),
            name: policy.name,
            event_type: policy.event_type,
            member_field: policy.member_field,
            member_prefix: policy.member_prefix,
            points: policy.points.to_string(),
            amount_field: policy.amount_field.unwrap_or_default(),
            per_amount: number(policy.per_amount),
            once_per: if policy.once_per == OncePer::Member { "member" } else { "event" }.into(),
            reference_field: policy.reference_field.unwrap_or_default(),
            expires_after_days: number(policy.expires_after_days.map(i64::from)),
            ..Self::default()
        }
    }
}

/// A time in the reader's zone. The browser's picker cannot hold an offset, which a time at a clock change needs.
fn time_field(name: &'static str, label: &'static str, in_utc: String) -> impl IntoView {
    let has_offset = |text: &str| text.get(10..).is_some_and(|time| time.contains(['+', '-', 'Z']));
    let replies = Replies::get();
    let was_typed = Memo::new(move |before| {
        let entry = replies.latest.read().as_ref().and_then(|reply| reply.fields.get(name).cloned());
        before == Some(&true) || entry.is_some_and(|entry| entry.error.is_some() || has_offset(&entry.value))
    });
    move || {
        let first = zone().for_field(&in_utc);
        let kind = if was_typed.get() || has_offset(&first) { "text" } else { "datetime-local" };
        view! { <Field name label=format!("{label} ({})", zone().name()) kind first /> }
    }
}

/// Saves a new policy, or the version after `before`.
#[component]
pub fn PolicyForm(before: Option<Policy>) -> impl IntoView {
    let (title, deed) =
        if before.is_some() { ("Change it", "Save a new version") } else { ("Terms", "Save the policy") };
    let typed =
        before.map(|policy| Typed::after(policy, Live::get().now.get_untracked())).unwrap_or_default();
    view! {
        <Panel title>
            <Form action=SavePolicy::PATH class="policy" role=Role::Admin>
                <Hidden name="id" value=typed.id />
                <Hidden name="version" value=typed.version />
                <Hidden name="zone" value=|| zone().name().to_owned() />
                <Group legend="What earns" hint="Saving subscribes the mileage destination to the type.">
                    <Field name="name" label="Name" placeholder="Order reward" first=typed.name />
                    <Field name="event_type" label="Event type" placeholder="order.completed" first=typed.event_type />
                </Group>
                <Group legend="Who earns" hint="A prefix keeps another system's customer 42 apart from member 42.">
                    <Field name="member_field" label="Field with the member's id" placeholder="customer.id" first=typed.member_field />
                    <Field name="member_prefix" label="Prefix (optional)" placeholder="shop-" first=typed.member_prefix />
                </Group>
                <Group legend="How much" hint="For fixed points, leave the other two empty. A rate rounds down.">
                    <Field name="points" label="Points" placeholder="1" first=typed.points />
                    <Field name="per_amount" label="For every (optional)" placeholder="100" first=typed.per_amount />
                    <Field name="amount_field" label="Of the field (optional)" placeholder="total" first=typed.amount_field />
                </Group>
                <Group legend="How often" hint="Events with the same reference, such as an order's number, earn once.">
                    <Select name="once_per" label="Paid" options=ONCE_PER first=typed.once_per />
                    <Field name="reference_field" label="Reference field (optional)" placeholder="order_id" first=typed.reference_field />
                </Group>
                <Group legend="When" hint="Left empty, it starts now, and nothing ends or expires. A version replaces all earlier ones from its start, scheduled ones too.">
                    {time_field("in_force_from", "From", typed.in_force_from)}
                    {time_field("in_force_until", "Until", typed.in_force_until)}
                    <Field name="expires_after_days" label="Days until points expire" placeholder="365" first=typed.expires_after_days />
                </Group>
                <WouldPay />
                <div class="actions">
                    <button class="button" name="preview" value="true">"Preview"</button>
                    <button class="button primary">{deed}</button>
                    <p class="hint">"Past entries never change."</p>
                </div>
            </Form>
        </Panel>
    }
    .into_any()
}

/// Shows what the form would pay. Saving again agrees to just that.
#[component]
fn WouldPay() -> impl IntoView {
    let replies = Replies::get();
    let forecast = Memo::new(move |_| {
        let latest = replies.latest.read();
        let entry = latest.as_ref().and_then(|reply| reply.fields.get(FORECAST));
        entry.map(|entry| entry.value.clone()).unwrap_or_default()
    });
    let lines =
        move || forecast.get().lines().map(|line| view! { <li>{line.to_owned()}</li> }).collect_view();
    view! {
        <div class="forecast" aria-live="polite">
            <Hidden name="seen" value=move || fingerprint(&forecast.read()) />
            <div class="callout retried" hidden=move || forecast.read().is_empty()>
                <b>"Not saved yet. Save it to pay this:"</b>
                <ul>{lines}</ul>
            </div>
        </div>
    }
    .into_any()
}

#[component]
fn Group(legend: &'static str, hint: &'static str, children: Children) -> impl IntoView {
    view! {
        <div role="group" aria-label=legend>
            <div>
                <h3>{legend}</h3>
                <p class="hint">{hint}</p>
            </div>
            <div class="fields">{children()}</div>
        </div>
    }
    .into_any()
}
