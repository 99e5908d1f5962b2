use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use super::entries::EntryTable;
use super::paths;
use super::postings::Postings;
use super::signup::Balance;
use crate::apps::mileage::model::{Expiring, Member, Mileage};
use crate::model::Delivery;
use crate::ui::components::{DeliveryTable, Export, Fact, PageHeader, Pager, Panel, Time};
use crate::ui::format;
use crate::ui::live::{Snapshot, zone};
use crate::ui::page::live_page;
use crate::ui::problem::Problem;
use crate::ui::steady::steady;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Account {
    id: String,
    /// `None` for another system's member.
    member: Option<Member>,
    mileage: Mileage,
    deliveries: Vec<Delivery>,
    nonce: String,
}

#[server(prefix = "/console", endpoint = "member", input = leptos::server_fn::codec::GetUrl)]
async fn load_member(id: String, #[server(default)] cursor: String) -> Result<Snapshot<Account>, Problem> {
    use crate::service::Error;
    use crate::ui::server;

    server::snapshot(|service| async move {
        server::require_app(&service, crate::apps::mileage::NAME)?;
        // In this order, a delivery never shows SUCCESS beside a ledger that lacks its credit.
        let (deliveries, member) = match crate::apps::mileage::model::MemberId::of_account(&id) {
            None => (Vec::new(), None),
            Some(own) => match (service.member_deliveries(own).await?, service.member(own).await) {
                (deliveries, Err(Error::NotFound(_))) => (deliveries, None),
                (deliveries, member) => (deliveries, Some(member?)),
            },
        };
        let mileage = service.mileage(&id, &server::page_request(cursor)).await?;
        Ok(Account { id, member, mileage, deliveries, nonce: uuid::Uuid::now_v7().simple().to_string() })
    })
    .await
}

#[component]
pub fn MemberPage() -> impl IntoView {
    let (in_path, [in_query, cursor]) = (paths::use_id(), ["id", "cursor"].map(paths::use_parameter));
    let id = Memo::new(move |_| {
        if *in_path.read() == "-" && !in_query.read().is_empty() { in_query } else { in_path }.get()
    });
    live_page(
        "Member",
        move || load_member(id.get(), cursor.get()),
        |account| {
            // A link to another member keeps the route, but must not keep a half-typed amount.
            let id = move || [account.read().id.clone()];
            view! { <For each=id key=String::clone children=move |_| view! { <Statement account /> } /> }
                .into_any()
        },
    )
}

#[component]
fn Statement(account: Memo<Account>) -> impl IntoView {
    let Account { id, nonce, .. } = account.get_untracked();
    let deliveries = steady(move || account.get().deliveries);
    let heading = Memo::new(move |_| match &*account.read() {
        Account { id, member: Some(member), .. } => {
            (member.name.clone(), format!("Member {id} · {}", member.email))
        }
        Account { id, .. } => (format!("Member {id}"), "A member of another system".into()),
    });
    let is_unclaimed = move || account.read().mileage.entries.iter().any(|entry| entry.is_unclaimed);
    let list = format!("/members/{}/mileage/entries", paths::escaped(&id));
    view! {
        <PageHeader title=move || heading.get().0 parent=("Members", "/members")>
            <Export list />
            <p class="subtitle">{move || heading.get().1}</p>
        </PageHeader>
        <div class="with-side statement">
            <Standing account />
            <div class="column">
                <Show when=is_unclaimed>
                    <p class="callout retried">
                        "No member has this id yet, and whoever signs up with it will get these points. "
                        "If they are another system's, reverse them and give its policy a prefix."
                    </p>
                </Show>
                <Show when=move || !deliveries.read().is_empty()>
                    <Panel title="Deliveries">
                        <DeliveryTable rows=deliveries />
                    </Panel>
                </Show>
                <Ledger account />
            </div>
            <div class="column">
                <Postings member=id nonce />
            </div>
        </div>
    }
    .into_any()
}

#[component]
fn Standing(account: Memo<Account>) -> impl IntoView {
    // The statement has the balance from the same snapshot as the entries.
    let points = Memo::new(move |_| {
        account.with(|Account { mileage, .. }| {
            (mileage.balance > 0 || !mileage.entries.is_empty()).then_some(mileage.balance)
        })
    });
    let expiring = Memo::new(move |_| account.read().mileage.expiring.clone());
    let expiry = |Expiring { points, at }| {
        view! { <Fact label="Expiring">{format!("{} on {}", format::points(points), zone().minute(at))}</Fact> }
    };
    let signed_up = account.get_untracked().member.map(|Member { signed_up_at, .. }| {
        view! { <Fact label="Signed up"><Time at=move || Some(signed_up_at) /></Fact> }
    });
    view! {
        <Panel title="Balance">
            <p class="figure padded">
                <Balance points />
            </p>
            <dl class="facts">{move || expiring.get().into_iter().map(expiry).collect_view()} {signed_up}</dl>
        </Panel>
    }
    .into_any()
}

#[component]
fn Ledger(account: Memo<Account>) -> impl IntoView {
    let rows = steady(move || account.get().mileage.entries);
    view! {
        <Panel title="Ledger">
            <EntryTable rows is_statement=true />
            <p class="hint padded" hidden=move || !rows.read().is_empty()>
                "Nothing has been credited yet. The entry commits together with its delivery's SUCCESS."
            </p>
            <Pager
                next_cursor=Signal::derive(move || account.read().mileage.next_cursor.clone())
                href=move |cursor: String| paths::with_query(&paths::statement(&account.read().id), &[("cursor", &cursor)])
            />
        </Panel>
    }
    .into_any()
}
