use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use super::parts::{HrHeader, ImportBadge, agreement, describe_changes, failures, import_look};
use super::paths;
use super::upload::{SamplesPanel, UploadPanel};
use crate::apps::hr::model::{
    DirectoryStatus, HrStatus, Import, ImportSchedule, ImportSource, ImportStatus, SampleRoster,
};
use crate::model::{Page, Role};
use crate::ui::base::local;
use crate::ui::components::{Allowed, Empty, Fact, Glyph, Headline, PagedList, Panel, Time, Verdict};
use crate::ui::format;
use crate::ui::live::{Snapshot, zone};
use crate::ui::page::live_page;
use crate::ui::problem::Problem;
use crate::ui::steady::{Row, each_row};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct History {
    status: HrStatus,
    directory: DirectoryStatus,
    imports: Page<Import>,
    samples: Vec<SampleRoster>,
}

#[server(prefix = "/console", endpoint = "imports", input = leptos::server_fn::codec::GetUrl)]
async fn load_imports(cursor: String) -> Result<Snapshot<History>, Problem> {
    use crate::ui::server;

    server::snapshot(|service| async move {
        Ok(History {
            status: service.hr_status().await?,
            directory: service.directory_status().await?,
            imports: service.imports(&server::page_request(cursor)).await?,
            samples: service.sample_rosters(),
        })
    })
    .await
}

impl Row for Import {
    fn id(&self) -> i64 {
        self.id.0
    }
}

#[component]
pub fn ImportsPage() -> impl IntoView {
    let cursor = paths::use_parameter("cursor");
    live_page("HR", move || load_imports(cursor.get()), |history| view! { <Imports history /> }.into_any())
}

#[component]
fn Imports(history: Memo<History>) -> impl IntoView {
    let samples = history.get_untracked().samples;
    let schedule = Memo::new(move |_| history.read().status.schedule.clone());
    view! {
        <HrHeader current="/hr" list="/hr/imports" />
        <Standing history />
        <div class="with-side side-first">
            <div class="column">
                <Allowed role=Role::Operator>
                    <UploadPanel />
                </Allowed>
                {(!samples.is_empty()).then(|| view! { <SamplesPanel samples /> })}
                {move || schedule.get().map(|schedule| view! { <Schedule schedule /> })}
            </div>
            <Panel title="Imports">
                <PagedList page=move || history.get().imports address="/hr" empty=NoImports let:rows>
                    <ImportTable rows />
                </PagedList>
            </Panel>
        </div>
    }
}

#[component]
fn Standing(history: Memo<History>) -> impl IntoView {
    let verdict =
        Memo::new(move |_| history.with(|all| trouble(&all.status).unwrap_or(agreement(&all.directory))));
    let held = move || history.read().status.held.as_ref().map(|import| paths::import(import.id));
    let failed = move || failures(&history.read().directory);
    view! {
        <div class="summary standing">
            <Headline verdict minor=true />
            <a class="button primary" href=local(held) hidden=move || held().is_none()>"Review"</a>
            <a class="button" href=local(failed) hidden=move || failed().is_none()>"Show what failed"</a>
        </div>
    }
}

/// What a person has to see to, if anything.
fn trouble(status: &HrStatus) -> Option<Verdict> {
    let (text, detail) = if let Some(held) = &status.held {
        let [removed, all] =
            [held.counts.removed, held.employed_before].map(|count| format::number(count.into()));
        ("An import needs you", format!("It would remove {removed} of {all} employees, so it was held."))
    } else if let Some(failed) = status.latest.as_ref().filter(|import| is_unseen_failure(import)) {
        ("The scheduled import failed", failed.error.clone().unwrap_or_default())
    } else {
        let overdue = status.schedule.as_ref().filter(|schedule| schedule.is_overdue)?;
        (
            "The scheduled import is overdue",
            format!("It was due at {}.", zone().write(overdue.due_at, format::clock)),
        )
    };
    Some(Verdict { class: "failed", glyph: Glyph::Alert, text: text.into(), detail })
}

/// Whoever sends a roster by hand is told at once that it was refused.
fn is_unseen_failure(import: &Import) -> bool {
    import.status == ImportStatus::Failed && import.source == ImportSource::Schedule
}

#[component]
fn ImportTable(rows: Memo<Vec<Import>>) -> impl IntoView {
    view! {
        <table class="rows imports">
            <thead>
                <tr>
                    <th class="status">"Status"</th>
                    <th>"Roster"</th>
                    <th class="amount optional">"Employees listed"</th>
                    <th class="amount short optional">"Arrived"</th>
                </tr>
            </thead>
            <tbody data-steady>{each_row(rows, import_row)}</tbody>
        </table>
    }
}

fn import_row(row: Memo<Import>) -> AnyView {
    let Import { id, counts, listed, error, file_name, created_by, created_at, .. } = row.get_untracked();
    let status = Memo::new(move |_| row.read().status);
    let listed = if status.get_untracked() == ImportStatus::Failed {
        "—".into()
    } else {
        format::number(listed.into())
    };
    let outcome = error.unwrap_or_else(|| describe_changes(counts));
    view! {
        <tr class=move || import_look(status.get()).0>
            <td class="status">
                <ImportBadge status />
            </td>
            <td>
                <span class="first">
                    <a class="subject" href=local(paths::import(id))>{file_name.unwrap_or_else(|| format!("Import {id}"))}</a>
                    <span class="key">{created_by}</span>
                </span>
                <span class="second" title=outcome.clone()>{outcome.clone()}</span>
            </td>
            <td class="amount optional">{listed}</td>
            <td class="when amount short optional">
                <Time at=move || Some(created_at) />
            </td>
        </tr>
    }
    .into_any()
}

#[component]
fn NoImports() -> impl IntoView {
    view! {
        <Empty glyph=Glyph::Person title="No roster has arrived">
            <p>"You see what a roster would change before it does. Each change then becomes one event."</p>
        </Empty>
    }
}

#[component]
fn Schedule(schedule: ImportSchedule) -> impl IntoView {
    let ImportSchedule { cron, time_zone, due_at, .. } = schedule;
    view! {
        <Panel title="Schedule">
            <dl class="facts">
                <Fact label="Cron"><code>{cron}</code></Fact>
                <Fact label="Time zone">{time_zone}</Fact>
                <Fact label="Next run"><Time at=move || Some(due_at) /></Fact>
            </dl>
        </Panel>
    }
}
