use leptos::prelude::*;

use crate::model::{AuditEntry, Page, TimeZone};
use crate::ui::base::local;
use crate::ui::components::{Empty, Export, Glyph, PageHeader, PagedList, Time};
use crate::ui::live::{Live, Snapshot, zone};
use crate::ui::page::live_page;
use crate::ui::paths;
use crate::ui::problem::Problem;
use crate::ui::steady::{Row, each_row};

#[server(prefix = "/console", endpoint = "audit", input = leptos::server_fn::codec::GetUrl)]
async fn load_audit(cursor: String) -> Result<Snapshot<Page<AuditEntry>>, Problem> {
    use crate::ui::server;

    server::snapshot(|service| async move { Ok(service.audit_log(&server::page_request(cursor)).await?) })
        .await
}

impl Row for AuditEntry {
    fn id(&self) -> i64 {
        self.id
    }
}

#[component]
pub fn AuditPage() -> impl IntoView {
    let cursor = paths::use_parameter("cursor");
    live_page("Audit log", move || load_audit(cursor.get()), |page| view! { <Audit page /> }.into_any())
}

#[component]
fn Audit(page: Memo<Page<AuditEntry>>) -> impl IntoView {
    let database = Live::get().site.get_untracked().database;
    view! {
        <PageHeader title="Audit log">
            <Export list="/audit" />
            {database.map(|name| view! { <p class="subtitle">{format!("What was done in {name}. Logins and changes of access are in the first database’s log.")}</p> })}
        </PageHeader>
        <div class="panel">
            <PagedList page=move || page.get() address="/audit" empty=NoEntries let:rows>
                <table class="rows audit">
                    <thead>
                        <tr>
                            <th class="who">"Who"</th>
                            <th>"What, and why"</th>
                        </tr>
                    </thead>
                    <tbody data-steady>{each_row(rows, entry_row)}</tbody>
                </table>
            </PagedList>
        </div>
    }
}

fn entry_row(entry: Memo<AuditEntry>) -> AnyView {
    let AuditEntry { at, actor, action, target, reason, .. } = entry.get_untracked();
    let target = match target.strip_prefix("delivery ").and_then(|rest| rest.split(':').next()?.parse().ok())
    {
        Some(id) => view! { <a href=local(paths::delivery(id))>{target}</a> }.into_any(),
        None => (move || zone().localize(&target)).into_any(),
    };
    view! {
        <tr>
            <td class="who">
                <span class="subject">{actor}</span>
                <span class="second">
                    <Time at=move || Some(at) />
                </span>
            </td>
            <td>
                <code>{action}</code>
                " "
                {target}
                {reason.map(|reason| view! { <p class="hint">{reason}</p> })}
            </td>
        </tr>
    }
    .into_any()
}

#[component]
fn NoEntries() -> impl IntoView {
    view! {
        <Empty glyph=Glyph::Person title="Nobody has acted yet">
            <p>"Each retry, discard, pause and change of access is recorded here, with who did it and why."</p>
        </Empty>
    }
}
