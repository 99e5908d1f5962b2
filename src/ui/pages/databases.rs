//! The overview of many databases.

use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use super::search::search_form;
use crate::model::{Stats, Status, Timestamp};
use crate::ui::base::place;
use crate::ui::components::{Glyph, Headline, Icon, Verdict, count_of, is_limited};
use crate::ui::format;
use crate::ui::live::{Live, Snapshot, last_known};
use crate::ui::page::live_page;
use crate::ui::paths::Listing;
use crate::ui::problem::Problem;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Standing {
    name: String,
    /// The class and the words of its verdict.
    class: String,
    text: String,
    detail: String,
    stats: Option<Stats>,
    oldest_pending_at: Option<Timestamp>,
}

#[server(prefix = "/console", endpoint = "databases", input = leptos::server_fn::codec::GetUrl)]
async fn load_databases() -> Result<Snapshot<Vec<Standing>>, Problem> {
    use crate::service::{Glance, Stall};

    let standing = |(name, Glance { seen, stall }): (String, Glance)| {
        let own =
            seen.as_deref().map(|(overview, concerns)| crate::ui::components::verdict(overview, concerns));
        let (class, text, detail) = match (stall, own) {
            (None, Some(verdict)) => (verdict.class, verdict.text, verdict.detail),
            (Some(Stall::Starting), _) => {
                ("discarded", "Not read yet".to_owned(), "It is being reached.".to_owned())
            }
            (stall, _) => {
                let stall = stall.unwrap_or(Stall::Unreachable);
                ("failed", stall.title().to_owned(), stall.advice().to_owned())
            }
        };
        let overview = seen.as_deref().map(|(overview, _)| overview);
        let (stats, oldest_pending_at) =
            (overview.map(|it| it.stats), overview.and_then(|it| it.oldest_pending_at));
        Standing { name, class: class.to_owned(), text, detail, stats, oldest_pending_at }
    };
    crate::ui::server::snapshot_of_all(|service| async move {
        Ok(service.glances().await.into_iter().map(standing).collect())
    })
    .await
}

#[component]
pub fn DatabasesPage() -> impl IntoView {
    live_page("All databases", load_databases, |all| {
        let names = Memo::new(move |_| Vec::from_iter(all.read().iter().map(|one| one.name.clone())));
        let each = move |name: String| {
            let own = move || all.read().iter().find(|one| one.name == name).cloned();
            untrack(&own).map(|first| row(last_known(first, own)))
        };
        view! {
            <div class="column">
                <Headline verdict=Memo::new(move |_| overall(&all.read())) />
                <div class="panel">
                    {(!is_limited()).then(search_form)}
                    <table class="rows roster databases">
                        <thead>
                            <tr>
                                <th class="database">"Database"</th>
                                <th>"State"</th>
                                <th class="tally-of optional">"Oldest wait"</th>
                                <th class="tally-of">"Pending"</th>
                                <th class="tally-of">"Failed"</th>
                                <th class="tally-of optional">"Success"</th>
                            </tr>
                        </thead>
                        <tbody>
                            <For each=move || names.get() key=String::clone children=each />
                        </tbody>
                    </table>
                </div>
            </div>
        }
        .into_any()
    })
}

fn glyph(class: &str) -> Glyph {
    match class {
        "failed" => Glyph::Alert,
        "retried" => Glyph::Pause,
        "success" => Glyph::Check,
        _ => Glyph::Plane,
    }
}

/// The worst that can be said of any database, and of which.
fn overall(all: &[Standing]) -> Verdict {
    let with = |class: &str| Vec::from_iter(all.iter().filter(|one| one.class == class));
    let named = |some: &[&Standing]| {
        String::from_iter(some.iter().map(|one| format!("{}: {}. ", one.name, one.text)))
    };
    let (failed, held, total) = (with("failed"), with("retried"), all.len());
    let pending = all.iter().filter_map(|one| one.stats).map(|stats| stats.pending).sum();
    let (class, text, detail) = if !failed.is_empty() {
        (
            "failed",
            format::count(failed.len() as i64, "database needs", "databases need") + " you",
            named(&failed),
        )
    } else if all.iter().any(|one| one.stats.is_none()) {
        ("discarded", "Reading the databases".into(), "Not all have answered yet.".into())
    } else if !held.is_empty() {
        ("retried", format!("Deliveries are waiting in {} of {total} databases", held.len()), named(&held))
    } else if pending > 0 {
        (
            "pending",
            format::count(pending, "delivery is", "deliveries are") + " on the way",
            "None needs you.".into(),
        )
    } else {
        (
            "success",
            "All caught up".into(),
            "No delivery is waiting in any database, and none needs you.".into(),
        )
    };
    Verdict { class, glyph: glyph(class), text, detail }
}

fn row(standing: Memo<Standing>) -> AnyView {
    let (name, now) = (standing.get_untracked().name, Live::get().now);
    let base = place().base_of(&name);
    let count = |status| {
        let count = move || standing.read().stats.map(|stats| count_of(stats, status));
        view! {
            <a href=base.clone() + &Listing::of_status(status).href() rel="external" class:none=move || count().unwrap_or(0) == 0>
                {move || count().map_or("—".into(), format::number)}
            </a>
        }
    };
    let oldest =
        move || standing.read().oldest_pending_at.map_or("—".into(), |at| format::span(now.get() - at));
    view! {
        <tr class:failed=move || standing.read().class == "failed">
            <td class="database"><a class="subject" href=base.clone() + "/" rel="external">{name}</a></td>
            <td>
                <span class=move || format!("standing {}", standing.read().class)>
                    <Icon glyph=Signal::derive(move || glyph(&standing.read().class)) />
                    <span>{move || standing.get().text}</span>
                </span>
                <span class="second" title=move || standing.get().detail>{move || standing.get().detail}</span>
            </td>
            <td class="tally-of optional">{oldest}</td>
            <td class="tally-of">{count(Status::Pending)}</td>
            <td class="tally-of error">{count(Status::Failed)}</td>
            <td class="tally-of optional">{count(Status::Success)}</td>
        </tr>
    }
    .into_any()
}
