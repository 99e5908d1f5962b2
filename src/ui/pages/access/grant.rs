use leptos::prelude::*;

use crate::model::{Grant, Role, Scope};
use crate::ui::base::place;
use crate::ui::components::Field;
use crate::ui::reply::{Replies, Reply};

/// Each grant that can be chosen, with what it allows.
pub const CHOICES: [(Grant, &str); 5] = [
    (Grant { role: Role::Viewer, sees_data: false }, "Reads, without payloads or personal data"),
    (Grant { role: Role::Viewer, sees_data: true }, "Reads everything"),
    (Grant { role: Role::Operator, sees_data: true }, "Also retries, discards, pauses and imports"),
    (Grant::ADMIN, "Also manages destinations, users and tokens, and erases"),
    (Grant { role: Role::Consumer, sees_data: false }, "For a token that only reports receipts"),
];

#[cfg(feature = "ssr")]
pub fn chosen(value: &str) -> Result<Grant, crate::ui::problem::Problem> {
    let grant = CHOICES.into_iter().map(|(grant, _)| grant).find(|grant| grant.to_string() == value);
    grant.ok_or_else(|| crate::ui::problem::Problem::Invalid("Choose a role.".into()))
}

/// The limit that [`ScopeFields`] sent.
#[cfg(feature = "ssr")]
pub fn scope(tenant: &str, destinations: &str, databases: &str) -> Scope {
    let names = |list: &str| {
        let names = list.split([',', ' ']).filter(|name| !name.is_empty()).map(str::to_owned);
        (!list.trim().is_empty()).then(|| names.collect())
    };
    let tenant = Some(tenant.trim().to_owned()).filter(|tenant| !tenant.is_empty());
    Scope { tenant, destinations: names(destinations), databases: names(databases) }
}

/// Sends a tenant, some destinations and some databases under these names.
#[component]
pub fn ScopeFields(names: [&'static str; 3], #[prop(optional)] first: Scope) -> impl IntoView {
    let is_typed = |reply: Reply| {
        names.iter().any(|name| reply.fields.get(*name).is_some_and(|entry| !entry.value.is_empty()))
    };
    let databases = (place().has_many || first.databases.is_some()).then(|| {
        let first = first.databases.clone().unwrap_or_default().join(", ");
        view! { <Field name=names[2] label="Databases" placeholder="Any" first /> }
    });
    let is_open = first != Scope::default() || Replies::get().latest.get_untracked().is_some_and(is_typed);
    view! {
        <details class="fold" open=is_open>
            <summary>"Limit to some deliveries"</summary>
            <div class="stack">
                <Field name=names[0] label="Tenant" placeholder="Any" first=first.tenant.unwrap_or_default() />
                <Field name=names[1] label="Destinations" placeholder="Any" first=first.destinations.unwrap_or_default().join(", ") />
                {databases}
            </div>
        </details>
    }
    .into_any()
}

/// Sends `role`. A refused form's choice is in its reply under `id`.
#[component]
pub fn RoleField(
    id: &'static str,
    #[prop(default = CHOICES[0].0)] first: Grant,
    #[prop(optional)] for_token: bool,
) -> impl IntoView {
    let refused = Replies::get().latest.get_untracked().and_then(|mut reply| reply.fields.remove(id));
    let selected = refused.map_or(first.to_string(), |entry| entry.value);
    let options = CHOICES.into_iter().filter(|(grant, _)| for_token || grant.role != Role::Consumer);
    let options = options.map(|(grant, _)| {
        let value = grant.to_string();
        view! { <option selected=value == selected>{value.clone()}</option> }
    });
    let options = options.collect_view();
    view! {
        <div class="field">
            <label for=id>"Role"</label>
            <select id=id name="role">{options}</select>
        </div>
    }
    .into_any()
}

#[component]
pub fn RoleBadge(#[prop(into)] grant: Signal<Grant>) -> impl IntoView {
    view! { <span class="badge" class:pending=move || grant.read().role == Role::Admin>{move || grant.read().to_string()}</span> }
    .into_any()
}
