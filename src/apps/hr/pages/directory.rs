use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use super::parts::{HrHeader, Record, agreement, failures};
use super::paths;
use crate::apps::hr::model::{Comparison, DirectoryStatus, Employee};
use crate::model::Page;
use crate::ui::base::local;
use crate::ui::components::{Empty, Glyph, Headline, Icon, PagedList};
use crate::ui::live::Snapshot;
use crate::ui::page::live_page;
use crate::ui::problem::Problem;
use crate::ui::steady::{Row, each_row};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sides {
    status: DirectoryStatus,
    pairs: Page<Comparison>,
}

#[server(prefix = "/console", endpoint = "directory", input = leptos::server_fn::codec::GetUrl)]
async fn load_directory(number: String, cursor: String) -> Result<Snapshot<Sides>, Problem> {
    use crate::ui::server;

    server::snapshot(|service| async move {
        let status = service.directory_status().await?;
        let pairs = match status.users {
            Some(_) => service.comparison(number.trim(), &server::page_request(cursor)).await?,
            None => Page { items: Vec::new(), next_cursor: None },
        };
        Ok(Sides { status, pairs })
    })
    .await
}

impl Row for Comparison {
    fn id(&self) -> i64 {
        BuildHasherDefault::<DefaultHasher>::new().hash_one(&self.employee_no).cast_signed()
    }
}

#[component]
pub fn DirectoryPage() -> impl IntoView {
    let [number, cursor] = ["number", "cursor"].map(paths::use_parameter);
    live_page(
        "HR and directory",
        move || load_directory(number.get(), cursor.get()),
        |sides| view! { <SideBySide sides /> }.into_any(),
    )
}

#[component]
fn SideBySide(sides: Memo<Sides>) -> impl IntoView {
    let number = paths::use_parameter("number");
    let failed = move || failures(&sides.read().status);
    view! {
        <HrHeader current="/hr/directory" list="/directory/comparison" />
        <div class="summary standing">
            <Headline verdict=Memo::new(move |_| agreement(&sides.read().status)) minor=true />
            <a class="button" href=local(failed) hidden=move || failed().is_none()>"Show what failed"</a>
        </div>
        <div class="panel" hidden=move || sides.read().status.users.is_none()>
            <form class="search" role="search" action=local("/hr/directory")>
                <label>
                    <span>"Number"</span>
                    <input name="number" value=number placeholder="begins with" autocomplete="off" />
                </label>
                <button class="button">
                    <Icon glyph=Glyph::Search />
                    "Find"
                </button>
            </form>
            <PagedList
                page=move || sides.get().pairs
                address=move || paths::directory_user(&number.read())
                empty=Nobody
                let:rows
            >
                <Pairs rows />
            </PagedList>
        </div>
    }
}

#[component]
fn Pairs(rows: Memo<Vec<Comparison>>) -> impl IntoView {
    view! {
        <table class="rows pairs">
            <thead>
                <tr>
                    <th>"Employee"</th>
                    <th>"HR"</th>
                    <th>"Directory"</th>
                </tr>
            </thead>
            <tbody data-steady>{each_row(rows, pair_row)}</tbody>
        </table>
    }
}

fn pair_row(pair: Memo<Comparison>) -> AnyView {
    let look = move || {
        pair.with(|pair| match (&pair.hr, &pair.directory) {
            (hr, directory) if hr == directory => ("success", "Equal"),
            (_, None) => ("retried", "Only in HR"),
            (None, _) => ("retried", "Only in directory"),
            (Some(hr), Some(user)) if *hr == (Employee { version: hr.version, ..user.clone() }) => {
                ("retried", "Version differs")
            }
            _ => ("retried", "Differs"),
        })
    };
    let side = |record, other| view! { <Record record other absent="No record" /> };
    view! {
        <tr class=move || look().0>
            <td>
                <span class="first code">{pair.get_untracked().employee_no}</span>
                <span class="dotted">{move || look().1}</span>
            </td>
            <td data-side="HR">{move || side(pair.get().hr, pair.get().directory)}</td>
            <td data-side="Directory">{move || side(pair.get().directory, pair.get().hr)}</td>
        </tr>
    }
    .into_any()
}

#[component]
fn Nobody() -> impl IntoView {
    view! {
        <Empty glyph=Glyph::Search title="Nobody to show">
            <p>"Neither side has an employee whose number fits."</p>
        </Empty>
    }
}
