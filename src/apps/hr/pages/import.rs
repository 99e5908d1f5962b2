use leptos::prelude::*;
use leptos::server_fn::ServerFn;
use serde::{Deserialize, Serialize};

use super::columns::Columns;
use super::parts::{ImportBadge, Record, describe_changes, import_look, kind_look};
use super::paths;
use crate::apps::hr::model::{Change, ChangeKind, Import, ImportId, ImportStatus};
use crate::model::Page;
use crate::ui::base::local;
use crate::ui::components::{Export, Form, Hidden, PageHeader, Pager, Time, sees_data};
use crate::ui::format;
use crate::ui::live::Snapshot;
use crate::ui::page::live_page;
use crate::ui::problem::Problem;
use crate::ui::reply::Reply;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    import: Import,
    /// `None` for someone who may not see personal data.
    changes: Option<Page<Change>>,
}

#[server(prefix = "/console", endpoint = "import", input = leptos::server_fn::codec::GetUrl)]
async fn load_import(id: String, kind: String, cursor: String) -> Result<Snapshot<Report>, Problem> {
    use crate::ui::server;

    server::snapshot(|service| async move {
        let id = server::id_in_path(&id)?;
        let kind = (!kind.is_empty()).then(|| kind.parse::<ChangeKind>()).transpose();
        let kind = kind.map_err(|why| Problem::Invalid(format!("The kind is not known: {why}.")))?;
        let import = service.import(id).await?;
        let changes = match service.require_data() {
            Ok(()) => Some(service.import_changes(id, kind, &server::page_request(cursor)).await?),
            Err(_) => None,
        };
        Ok(Report { import, changes })
    })
    .await
}

#[server(prefix = "/console", endpoint = "decide-import")]
async fn decide_import(id: ImportId, apply: bool) -> Result<Reply, Problem> {
    use crate::ui::reply::Tone;

    crate::ui::server::act(|service| async move {
        if !apply {
            service.cancel_import(id).await?;
            return Ok(Reply::new(Tone::Neutral, format!("Import {id} was cancelled. Nothing was changed.")));
        }
        let changes = describe_changes(service.confirm_import(id).await?.counts);
        let reply = Reply::new(Tone::Done, format!("Import {id} was applied. {changes}."));
        Ok(Reply { link: Some(paths::import(id)), next: Some("/hr".into()), ..reply })
    })
    .await
}

#[component]
pub fn ImportPage() -> impl IntoView {
    let (id, kind, cursor) = (paths::use_id(), paths::use_parameter("kind"), paths::use_parameter("cursor"));
    live_page(
        "Import",
        move || load_import(id.get(), kind.get(), cursor.get()),
        |report| view! { <Details report /> }.into_any(),
    )
}

#[component]
fn Details(report: Memo<Report>) -> impl IntoView {
    let import = Memo::new(move |_| report.read().import.clone());
    let title = move || import.get().file_name.unwrap_or_else(|| format!("Import {}", import.read().id));
    // Only a change to these draws the form again, so a live update leaves what was chosen in it.
    let layout = Memo::new(move |_| import.with(|import| Some((import.id, import.layout.clone()?))));
    let has_changes = move || {
        import.with(|import| {
            import.counts.total() > 0 && (import.status.is_open() || import.status == ImportStatus::Applied)
        })
    };
    view! {
        <PageHeader title parent=("HR sync", "/hr")>
            <ImportBadge status=Memo::new(move |_| import.read().status) />
            {sees_data().then(|| view! { <Export list=move || format!("/hr/imports/{}/changes", import.read().id) /> })}
            <p class="subtitle">
                {move || format!("Import {} came from {} ", import.read().id, import.read().created_by)}
                <Time at=move || Some(import.read().created_at) />
            </p>
        </PageHeader>
        <div class="column">
            <Decision import />
            {move || layout.get().map(|(id, layout)| view! { <Columns id layout /> })}
            <Show when=has_changes>
                <div class="with-rail">
                    <Kinds import />
                    <Changes import changes=Memo::new(move |_| report.get().changes) />
                </div>
            </Show>
        </div>
    }
}

#[component]
fn Decision(import: Memo<Import>) -> impl IntoView {
    let class = move || {
        import.with(|import| {
            if import.status.is_open() && import.is_mass_removal {
                "failed"
            } else {
                import_look(import.status).0
            }
        })
    };
    let successor = move || import.read().superseded_by;
    let apply = move || {
        import.with(|import| match (import.is_mass_removal, import.counts.total()) {
            (true, _) => format!("Apply, and remove {}", employees(import.counts.removed)),
            (false, 0) => "Record it anyway".into(),
            (false, total) => format!("Apply {}", format::count(total.into(), "change", "changes")),
        })
    };
    view! {
        <div class=move || format!("callout decision {}", class())>
            <div>
                <strong>{move || standing(&import.read())}</strong>
                <p>{move || import.get().error.unwrap_or_else(|| extent(&import.read()))}</p>
            </div>
            {move || successor().map(|id| view! { <a class="button" href=local(paths::import(id))>{format!("Open import {id}")}</a> })}
            <Show when=move || import.read().status.is_open()>
                <Form action=DecideImport::PATH class="choices">
                    <Hidden name="id" value=move || import.read().id.to_string() />
                    <button class="button" name="apply" value="false">"Cancel"</button>
                    <button class="button" class:primary=move || !import.read().is_mass_removal name="apply" value="true">{apply}</button>
                </Form>
            </Show>
        </div>
    }
}

fn employees(count: i32) -> String {
    format::count(count.into(), "employee", "employees")
}

fn standing(import: &Import) -> String {
    let by = import.decided_by.as_ref().map(|name| format!(" by {name}")).unwrap_or_default();
    match import.status {
        ImportStatus::Previewed | ImportStatus::Held if import.is_mass_removal => format!(
            "This would remove {} of {}. Is the roster whole?",
            format::number(import.counts.removed.into()),
            employees(import.employed_before)
        ),
        ImportStatus::Previewed | ImportStatus::Held => "This is a preview. Nothing has changed yet.".into(),
        ImportStatus::Applied => format!("Applied{by}."),
        ImportStatus::Failed => "The roster was refused. Nothing was changed.".into(),
        ImportStatus::Cancelled => format!("Cancelled{by}. Nothing was changed."),
        ImportStatus::Superseded => {
            let other =
                import.superseded_by.map_or_else(|| "Another import".into(), |id| format!("Import {id}"));
            format!("{other} took its place. Nothing was changed.")
        }
    }
}

fn extent(import: &Import) -> String {
    format!("The roster lists {}. {}.", employees(import.listed), describe_changes(import.counts))
}

fn address(id: ImportId, kind: &str, cursor: &str) -> String {
    paths::with_query(&paths::import(id), &[("kind", kind), ("cursor", cursor)])
}

#[component]
fn Kinds(import: Memo<Import>) -> impl IntoView {
    let current = paths::use_parameter("kind");
    let choice = move |kind: Option<ChangeKind>| {
        let value = kind.map_or("", ChangeKind::as_str);
        let count =
            move || import.with(|import| kind.map_or(import.counts.total(), |kind| import.counts.of(kind)));
        view! {
            <a
                href=local(move || address(import.read().id, value, ""))
                aria-current=move || (current.get() == value).then_some("true")
            >
                <span>{kind.map_or("All", |kind| kind_look(kind).1)}</span>
                <b>{move || format::number(count().into())}</b>
            </a>
        }
        .into_any()
    };
    view! {
        <div class="rail">
            <nav aria-label="Kind of change">{choice(None)} {ChangeKind::ALL.map(|kind| choice(Some(kind)))}</nav>
        </div>
    }
}

#[component]
fn Changes(import: Memo<Import>, changes: Memo<Option<Page<Change>>>) -> impl IntoView {
    let kind = paths::use_parameter("kind");
    let rows = move || changes.get().into_iter().flat_map(|page| page.items).map(change_row).collect_view();
    let no_rows = move || match &*changes.read() {
        None => Some("You may not see personal data."),
        Some(page) if !page.items.is_empty() => None,
        _ if kind.read().parse().is_ok_and(|kind| import.read().counts.of(kind) == 0) => {
            Some("Nobody had this kind of change.")
        }
        _ => Some("These changes are past their retention, and only their counts are kept."),
    };
    view! {
        <div class="panel">
            <table class="rows pairs" hidden=move || no_rows().is_some()>
                <thead>
                    <tr>
                        <th>"Employee"</th>
                        <th>"Before"</th>
                        <th>"After"</th>
                    </tr>
                </thead>
                <tbody>{rows}</tbody>
            </table>
            <p class="empty hint" hidden=move || no_rows().is_none()>{no_rows}</p>
            <Pager
                next_cursor=Signal::derive(move || changes.read().as_ref()?.next_cursor.clone())
                href=move |cursor: String| address(import.read().id, &kind.read(), &cursor)
            />
        </div>
    }
}

fn change_row(Change { employee_no, kind, before, after }: Change) -> AnyView {
    let (class, label) = kind_look(kind);
    view! {
        <tr class=class>
            <td>
                <span class="first code">{employee_no}</span>
                <span class="dotted">{label}</span>
            </td>
            <td data-side="Before"><Record record=before.clone() other=after.clone() absent="Not employed" /></td>
            <td data-side="After"><Record record=after other=before absent="Not employed" /></td>
        </tr>
    }
    .into_any()
}
