//! What the pages of HR sync have in common.

use leptos::prelude::*;

use super::paths;
use crate::apps::hr::model::{ChangeCounts, ChangeKind, DirectoryStatus, Employee, ImportStatus};
use crate::ui::base::local;
use crate::ui::components::{Export, Glyph, Icon, PageHeader, Verdict, sees_data};
use crate::ui::format;

#[component]
pub fn HrHeader(current: &'static str, list: &'static str) -> impl IntoView {
    let tabs = [("Imports", "/hr"), ("HR and directory", "/hr/directory")].map(|(label, href)| {
        view! { <a href=local(href) aria-current=(href == current).then_some("page")>{label}</a> }
    });
    // The second view is all personal data.
    let views = sees_data().then(|| view! { <nav class="views" aria-label="HR sync">{tabs}</nav> });
    view! {
        <PageHeader title="HR sync">
            {views}
            <Export list />
        </PageHeader>
    }
}

/// Whether the directory has caught up with HR.
pub fn agreement(status: &DirectoryStatus) -> Verdict {
    let employees = format::count(status.employees, "employee", "employees");
    let users = format::count(status.users.unwrap_or_default(), "user", "users");
    let (class, glyph, text, detail) = match status.is_equal {
        _ if status.failed > 0 => {
            let failed = format::count(status.failed, "delivery to it has", "deliveries to it have");
            let detail = format!("{failed} FAILED, and later changes to those employees wait.");
            ("failed", Glyph::Alert, "The directory needs you", detail)
        }
        None => {
            let why = status.error.clone().unwrap_or_default();
            ("retried", Glyph::Pause, "The directory cannot be reached", format!("HR has {employees}. {why}"))
        }
        Some(false) => {
            let detail = format!("HR has {employees}, and the directory has {users}.");
            ("pending", Glyph::Clock, "The directory differs from HR", detail)
        }
        Some(true) if status.employees == 0 => (
            "discarded",
            Glyph::Person,
            "No employees yet",
            "Import a roster, and the directory follows.".into(),
        ),
        Some(true) => {
            ("success", Glyph::Check, "The directory equals HR", format!("Both hold the same {employees}."))
        }
    };
    Verdict { class, glyph, text: text.into(), detail }
}

/// Where the directory's FAILED deliveries are listed, if it has any.
pub fn failures(status: &DirectoryStatus) -> Option<String> {
    let filter = [("status", "FAILED"), ("destination", "directory")];
    (status.failed > 0).then(|| paths::with_query("/deliveries", &filter))
}

pub fn import_look(status: ImportStatus) -> (&'static str, Glyph) {
    match status {
        ImportStatus::Previewed => ("pending", Glyph::Search),
        ImportStatus::Held => ("failed", Glyph::Pause),
        ImportStatus::Applied => ("success", Glyph::Check),
        ImportStatus::Failed => ("retried", Glyph::Close),
        ImportStatus::Cancelled | ImportStatus::Superseded => ("discarded", Glyph::Slash),
    }
}

#[component]
pub fn ImportBadge(status: Memo<ImportStatus>) -> impl IntoView {
    view! {
        <span class=move || format!("badge {}", import_look(status.get()).0)>
            <Icon glyph=Signal::derive(move || import_look(status.get()).1) />
            {move || status.get().as_str().to_ascii_uppercase()}
        </span>
    }
    .into_any()
}

/// A kind of change: its class and its label.
pub fn kind_look(kind: ChangeKind) -> (&'static str, &'static str) {
    match kind {
        ChangeKind::Registered => ("success", "Registered"),
        ChangeKind::ReRegistered => ("success", "Re-registered"),
        ChangeKind::Modified => ("pending", "Modified"),
        ChangeKind::Transferred => ("pending", "Transferred"),
        ChangeKind::TransferredAdmin => ("pending", "Transferred admin"),
        ChangeKind::Removed => ("retried", "Removed"),
    }
}

/// `2 registered, 1 removed`
pub fn describe_changes(counts: ChangeCounts) -> String {
    let describe = |kind| {
        let count = counts.of(kind);
        (count > 0)
            .then(|| format!("{} {}", format::number(count.into()), kind_look(kind).1.to_ascii_lowercase()))
    };
    let parts: Vec<_> = ChangeKind::ALL.into_iter().filter_map(describe).collect();
    if parts.is_empty() { "No changes".into() } else { parts.join(", ") }
}

/// One side of a pair of records. Whatever differs from the `other` side is marked.
#[component]
pub fn Record(record: Option<Employee>, other: Option<Employee>, absent: &'static str) -> impl IntoView {
    let Some(record) = record else { return view! { <span class="hint">{absent}</span> }.into_any() };
    let field = |read: fn(&Employee) -> &str| {
        let text = read(&record).to_owned();
        match other.as_ref().is_some_and(|other| read(other) != text) {
            true => view! { <mark>{text}</mark> }.into_any(),
            false => view! { <span>{text}</span> }.into_any(),
        }
    };
    let role = field(|employee| if employee.is_admin { "Admin" } else { "Not admin" });
    let shows_role = record.is_admin || other.as_ref().is_some_and(|other| other.is_admin);
    view! {
        <span class="record first">
            <bdi class="subject">{field(|employee| &employee.name)}</bdi>
            <bdi class="key">{field(|employee| &employee.department)}</bdi>
            {shows_role.then(|| view! { <span class="key role">{role}</span> })}
        </span>
        <span class="second">{field(|employee| &employee.email)}</span>
    }
    .into_any()
}
