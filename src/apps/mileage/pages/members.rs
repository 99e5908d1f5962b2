use leptos::prelude::*;

use super::parts::MileageHeader;
use super::paths;
use super::signup::{Balance, SignupForm};
use crate::apps::mileage::model::Member;
use crate::model::{Page, Role};
use crate::ui::base::local;
use crate::ui::components::{Allowed, Empty, Glyph, Icon, PagedList, Panel, Time, sees_data};
use crate::ui::live::Snapshot;
use crate::ui::page::live_page;
use crate::ui::problem::Problem;
use crate::ui::steady::{Row, each_row};

#[server(prefix = "/console", endpoint = "members", input = leptos::server_fn::codec::GetUrl)]
async fn load_members(
    #[server(default)] q: String,
    cursor: String,
) -> Result<Snapshot<Page<Member>>, Problem> {
    use crate::ui::server;

    server::snapshot(|service| async move {
        server::require_app(&service, crate::apps::mileage::NAME)?;
        let id = crate::apps::mileage::model::MemberId::of_account(q.trim()).filter(|_| cursor.is_empty());
        let mut page = service.members(&q, &server::page_request(cursor)).await?;
        // Many addresses hold a short number, and would push the member whose id it is to the last page.
        if let Some(id) = id
            && let Ok(member) = service.member(id).await
        {
            page.items.retain(|other| other.id != id);
            page.items.insert(0, member);
        }
        Ok(page)
    })
    .await
}

#[server(prefix = "/console", endpoint = "member-rows", input = leptos::server_fn::codec::GetUrl)]
async fn load_member_rows(ids: Vec<i64>) -> Result<Vec<Member>, Problem> {
    let service: crate::service::Service = expect_context();
    crate::ui::server::require_app(&service, crate::apps::mileage::NAME)?;
    let mut members = Vec::new();
    // No page shows more rows than this.
    for id in ids.into_iter().take(50) {
        members.push(service.member(crate::apps::mileage::model::MemberId(id)).await?);
    }
    Ok(members)
}

impl Row for Member {
    fn id(&self) -> i64 {
        self.id.0
    }

    async fn reload(ids: Vec<i64>) -> Result<Vec<Self>, Problem> {
        load_member_rows(ids).await
    }
}

#[component]
pub fn MembersPage() -> impl IntoView {
    let (text, cursor) = (paths::use_parameter("q"), paths::use_parameter("cursor"));
    live_page(
        "Members",
        move || load_members(text.get(), cursor.get()),
        |page| view! { <Members page /> }.into_any(),
    )
}

#[component]
fn Members(page: Memo<Page<Member>>) -> impl IntoView {
    let text = paths::use_parameter("q");
    view! {
        <MileageHeader title="Members" />
        <div class="with-side side-first">
            <Allowed role=Role::Operator>
                <Panel title="Sign up a member">
                    <div class="stack padded">
                        <SignupForm />
                        <p class="hint">"The member and the event commit together. The mileage follows by itself."</p>
                    </div>
                </Panel>
            </Allowed>
            <div class="panel">
                <Search text />
                <PagedList
                    page=move || page.get()
                    address=move || paths::with_query("/members", &[("q", &text.read())])
                    empty=move || nobody(text.get())
                    let:rows
                >
                    <MemberTable rows />
                </PagedList>
            </div>
        </div>
    }
}

#[component]
fn Search(text: Memo<String>) -> impl IntoView {
    let placeholder = move || if sees_data() { "name, address or id" } else { "id" };
    view! {
        <form class="search" role="search" action=local("/members")>
            <label class="member-search">
                <span>"Search"</span>
                <input name="q" value=text placeholder=placeholder autocomplete="off" />
            </label>
            <button class="button">
                <Icon glyph=Glyph::Search />
                "Find"
            </button>
            <a class="more" href=local("/members") hidden=move || text.read().is_empty()>"Clear"</a>
        </form>
    }
    .into_any()
}

#[component]
fn MemberTable(rows: Memo<Vec<Member>>) -> impl IntoView {
    view! {
        <table class="rows">
            <thead>
                <tr>
                    <th>"Member"</th>
                    <th class="when optional">"Signed up"</th>
                    <th class="amount">"Balance"</th>
                </tr>
            </thead>
            <tbody data-steady>{each_row(rows, member_row)}</tbody>
        </table>
    }
}

fn member_row(member: Memo<Member>) -> AnyView {
    let Member { id, signed_up_at, .. } = member.get_untracked();
    view! {
        <tr>
            <td>
                <span class="first">
                    <a class="subject" href=local(paths::member(id))>{move || member.get().name}</a>
                    <span class="key">{format!("id {id}")}</span>
                </span>
                <span class="second">{move || member.get().email}</span>
            </td>
            <td class="when optional">
                <Time at=move || Some(signed_up_at) />
            </td>
            <td class="amount">
                <Balance points=Memo::new(move |_| member.read().balance) />
            </td>
        </tr>
    }
    .into_any()
}

fn nobody(searched: String) -> AnyView {
    let (glyph, title, text) = match searched.trim() {
        "" => (Glyph::Person, "No members yet", "Sign one up, and watch the points arrive.".to_owned()),
        text => (Glyph::Search, "No member matches", format!("The search for “{text}” found nobody.")),
    };
    view! {
        <Empty glyph title>
            <p>{text}</p>
        </Empty>
    }
    .into_any()
}
