use leptos::prelude::*;

use super::parts::MileageHeader;
use super::paths;
use crate::apps::mileage::model::{OncePer, Policy};
use crate::model::{Page, Role, Timestamp};
use crate::ui::base::local;
use crate::ui::components::{Allowed, Pager};
use crate::ui::format;
use crate::ui::live::{Live, Snapshot, zone};
use crate::ui::page::live_page;
use crate::ui::problem::Problem;
use crate::ui::steady::{Row, each_row, steady};

#[server(prefix = "/console", endpoint = "policies", input = leptos::server_fn::codec::GetUrl)]
async fn load_policies(cursor: String) -> Result<Snapshot<Page<Policy>>, Problem> {
    use crate::ui::server;

    server::snapshot(|service| async move {
        server::require_app(&service, crate::apps::mileage::NAME)?;
        Ok(service.current_versions(&server::page_request(cursor)).await?)
    })
    .await
}

impl Row for Policy {
    fn id(&self) -> i64 {
        self.id << 24 | i64::from(self.version)
    }
}

#[component]
pub fn PoliciesPage() -> impl IntoView {
    let cursor = paths::use_parameter("cursor");
    live_page("Policies", move || load_policies(cursor.get()), list)
}

fn list(page: Memo<Page<Policy>>) -> AnyView {
    view! {
        <MileageHeader title="Policies" />
        <div class="panel">
            <div class="bulk">
                <p class="hint">"Any service earns points for a member by enqueuing an event that a policy names."</p>
                <Allowed role=Role::Admin>
                    <a class="button primary" href=local("/mileage/policies/new")>"New policy"</a>
                </Allowed>
            </div>
            <PolicyTable rows=steady(move || page.get().items) />
            <Pager
                next_cursor=Signal::derive(move || page.read().next_cursor.clone())
                href=|cursor: String| paths::with_query("/mileage/policies", &[("cursor", &cursor)])
            />
        </div>
    }
    .into_any()
}

#[component]
pub fn PolicyTable(rows: Memo<Vec<Policy>>) -> impl IntoView {
    view! {
        <table class="rows wrapped policies">
            <thead>
                <tr>
                    <th>"Policy"</th>
                    <th class="status">"Status"</th>
                </tr>
            </thead>
            <tbody data-steady>{each_row(rows, row)}</tbody>
        </table>
    }
    .into_any()
}

fn row(policy: Memo<Policy>) -> AnyView {
    let (first, now) = (policy.get_untracked(), Live::get().now);
    let standing = Memo::new(move |_| standing(&policy.read(), now.get()));
    view! {
        <tr>
            <td>
                <span class="first">
                    <a class="subject" href=local(paths::policy(first.id))>{first.name.clone()}</a>
                    <span class="key">{first.event_type.clone()}</span>
                </span>
                <span class="second">{terms(&first)}</span>
                <span class="second">{history(&first)}</span>
            </td>
            <td class="status">
                <span class=move || format!("dotted {}", standing.get().0)>{move || standing.get().1}</span>
            </td>
        </tr>
    }
    .into_any()
}

fn standing(policy: &Policy, now: Timestamp) -> (&'static str, &'static str) {
    match policy.version_in_force {
        Some(version) if version == policy.version => ("success", "In force"),
        _ if policy.next_due_at.is_some() => ("pending", "Scheduled"),
        _ if policy.is_cancelled => ("discarded", "Cancelled"),
        Some(version) if version > policy.version => ("discarded", "Replaced"),
        _ if policy.in_force_until.is_some_and(|end| end <= now.max(policy.in_force_from)) => {
            ("discarded", "Ended")
        }
        _ => ("discarded", "Not in force"),
    }
}

/// `1 point for every 100 of total, once per order_id, to the member in customer.id.`
pub(super) fn terms(policy: &Policy) -> String {
    let rate = policy.amount_field.as_ref().zip(policy.per_amount);
    let rate = rate
        .map(|(field, amount)| format!(" for every {} of {field}", format::number(amount)))
        .unwrap_or_default();
    let once = match (policy.once_per, &policy.reference_field) {
        (OncePer::Member, _) => "member",
        (OncePer::Event, Some(field)) => field,
        (OncePer::Event, None) => "event",
    };
    let prefix = match policy.member_prefix.as_str() {
        "" => String::new(),
        prefix => format!(", with {prefix} before it"),
    };
    let expiry = policy
        .expires_after_days
        .map(|days| format!(" They expire after {}.", format::count(days.into(), "day", "days")));
    let (points, member) = (format::points(policy.points), &policy.member_field);
    format!(
        "{points}{rate}, once per {once}, to the member in {member}{prefix}.{}",
        expiry.unwrap_or_default()
    )
}

fn history(policy: &Policy) -> String {
    let (from, until) = (policy.in_force_from, policy.in_force_until);
    let period = match until {
        Some(until) if until == from => format!("ends the policy at {}", zone().minute(until)),
        Some(until) => format!("from {} until {}", zone().minute(from), zone().minute(until)),
        None if from == Timestamp::UNIX_EPOCH => "from the start".to_owned(),
        None => format!("from {}", zone().minute(from)),
    };
    let author = policy.saved_by.as_ref().map(|name| format!(", saved by {name}"));
    format!("Version {}, {period}{}", policy.version, author.unwrap_or_default())
}
