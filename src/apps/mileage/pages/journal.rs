use leptos::prelude::*;
use leptos::server_fn::ServerFn;
use serde::{Deserialize, Serialize};

use super::entries::EntryTable;
use super::parts::MileageHeader;
use super::paths::{self, Listing};
use crate::apps::mileage::model::{LedgerEntry, MileageTotals, Owed};
use crate::model::{Page, Role};
use crate::ui::base::local;
use crate::ui::components::{Empty, Field, Form, Glyph, PagedList, Panel};
use crate::ui::format;
use crate::ui::live::Snapshot;
use crate::ui::page::live_page;
use crate::ui::problem::Problem;
use crate::ui::reply::Reply;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Journal {
    totals: MileageTotals,
    owed: Option<Owed>,
    entries: Page<LedgerEntry>,
}

#[server(prefix = "/console", endpoint = "journal", input = leptos::server_fn::codec::GetUrl)]
async fn load_journal(cursor: String) -> Result<Snapshot<Journal>, Problem> {
    use crate::ui::server;

    server::snapshot(|service| async move {
        server::require_app(&service, crate::apps::mileage::NAME)?;
        Ok(Journal {
            totals: service.mileage_totals().await?,
            owed: service.owed().await?,
            entries: service.journal(&server::page_request(cursor)).await?,
        })
    })
    .await
}

#[server(prefix = "/console", endpoint = "find-member")]
async fn find_member(member: String) -> Result<Reply, Problem> {
    use crate::service::Error;

    crate::ui::server::act(|service| async move {
        match service.mileage(member.trim(), &crate::model::PageRequest::first(1)).await {
            Ok(_) => Ok(Reply { next: Some(paths::statement(member.trim())), ..Reply::default() }),
            Err(Error::NotFound(why) | Error::Forbidden(why)) => {
                Ok(crate::ui::server::field_errors([("member", member, Some(why))]))
            }
            Err(error) => Err(error.into()),
        }
    })
    .await
}

#[component]
pub fn JournalPage() -> impl IntoView {
    let cursor = paths::use_parameter("cursor");
    live_page("Ledger", move || load_journal(cursor.get()), journal)
}

fn journal(journal: Memo<Journal>) -> AnyView {
    let nothing = || {
        view! {
            <Empty glyph=Glyph::Database title="No entries yet">
                <p>"Sign up a member, or enqueue an event that a policy names."</p>
            </Empty>
        }
    };
    view! {
        <MileageHeader title="Ledger" />
        <div class="with-side">
            <div class="column">
                <Totals journal />
                <div class="panel">
                    <PagedList page=move || journal.get().entries address="/mileage" empty=nothing let:rows>
                        <EntryTable rows />
                    </PagedList>
                </div>
            </div>
            <Panel title="Open a statement">
                <Form action=FindMember::PATH class="stack padded" role=Role::Viewer>
                    <Field name="member" label="Member's id, ours or another system's" />
                    <button class="button">"Open"</button>
                </Form>
            </Panel>
        </div>
    }
    .into_any()
}

#[component]
fn Totals(journal: Memo<Journal>) -> impl IntoView {
    let total = move |label: &'static str, read: fn(&MileageTotals) -> i128| {
        let text = move || format::total(read(&journal.read().totals));
        view! {
            <div class="count">
                <span class="label">{label}</span>
                <b title=text>{text}</b>
            </div>
        }
    };
    let owed = move || match journal.read().owed {
        None => "What is still owed cannot be read just now.".to_owned(),
        Some(Owed { members: 0, is_exact: false, .. }) => {
            "Credits are waiting that cannot be priced. Their deliveries say why.".to_owned()
        }
        Some(owed) => owed.sentence().unwrap_or_else(|| "No credit is waiting.".into()),
    };
    view! {
        <section class="panel totals" aria-label="Totals">
            <div class="counts">
                {total("Issued", |all| all.issued)}
                {total("Spent", |all| all.spent)}
                {total("Expired", |all| all.expired)}
                {total("Outstanding", |all| all.outstanding)}
            </div>
            <p class="bulk">
                <span class="hint">{owed}</span>
                <a class="more" href=local(Listing { destination: "mileage".into(), ..Listing::default() }.href())>"Deliveries"</a>
            </p>
        </section>
    }
    .into_any()
}
