use leptos::prelude::*;

use super::paths::{self, Listing};
use super::postings::Reverse;
use crate::apps::mileage::model::{EntryKind, LedgerEntry, MemberId};
use crate::ui::base::local;
use crate::ui::components::{Time, sees_data};
use crate::ui::format;
use crate::ui::live::zone;
use crate::ui::steady::{Row, each_row};

impl Row for LedgerEntry {
    fn id(&self) -> i64 {
        self.id
    }
}

/// Ledger entries. A statement offers to reverse them, and a list of all members' says whose they are.
#[component]
pub fn EntryTable(rows: Memo<Vec<LedgerEntry>>, #[prop(optional)] is_statement: bool) -> impl IntoView {
    view! {
        <table class="rows entries" hidden=move || rows.read().is_empty()>
            <thead>
                <tr>
                    <th>"Entry"</th>
                    <th class="when optional">"When"</th>
                    <th class="amount short">"Points"</th>
                    <th class="amount short">"Balance"</th>
                </tr>
            </thead>
            <tbody data-steady>{each_row(rows, move |entry| row(entry, is_statement))}</tbody>
        </table>
    }
    .into_any()
}

fn row(entry: Memo<LedgerEntry>, is_statement: bool) -> AnyView {
    let first = entry.get_untracked();
    let LedgerEntry { id, kind, points, balance, event_id, created_at, .. } = first;
    let href = match event_id {
        _ if !is_statement => (sees_data() || MemberId::of_account(&first.member_id).is_some())
            .then(|| paths::statement(&first.member_id)),
        Some(event) => Some(Listing { event_id: event.to_string(), ..Listing::default() }.href()),
        None => None,
    };
    let member =
        (!is_statement).then(|| view! { <span class="key">"member " {first.member_id.clone()}</span> });
    let can_be_reversed =
        is_statement && matches!(kind, EntryKind::Earn | EntryKind::Spend | EntryKind::Adjustment);
    let is_reversed = move || entry.read().reversed_by.is_some();
    view! {
        <tr class:reversed=is_reversed>
            <td>
                <span class="first">
                    <a class="subject" href=local(href)>{title(&first)}</a>
                    {member}
                    <Show when=move || can_be_reversed && !is_reversed()>
                        <Reverse id points />
                    </Show>
                </span>
                <span class="second" title=move || remarks(&entry.read())>{move || remarks(&entry.read())}</span>
            </td>
            <td class="when optional">
                <Time at=move || Some(created_at) />
            </td>
            <td class="amount short points">{format!("{}{}", if points > 0 { "+" } else { "" }, format::number(points))}</td>
            <td class="amount short">{format::number(balance)}</td>
        </tr>
    }
    .into_any()
}

fn title(entry: &LedgerEntry) -> String {
    match entry.kind {
        EntryKind::Earn => entry.policy.clone().unwrap_or_else(|| "Earned".into()),
        EntryKind::Spend => "Spent".into(),
        EntryKind::Expiry => "Expired".into(),
        EntryKind::Adjustment => "Adjusted".into(),
        EntryKind::Reversal => format!("Reversal of #{}", entry.reverses.unwrap_or_default()),
    }
}

fn remarks(entry: &LedgerEntry) -> String {
    let remarks = [
        Some(format!("#{}", entry.id)),
        entry.is_unclaimed.then(|| "no member has this id yet".to_owned()),
        entry.reversed_by.map(|id| format!("reversed by #{id}")),
        entry.policy_version.map(|version| format!("policy version {version}")),
        entry.reason.clone(),
        entry.actor.as_ref().map(|actor| format!("by {actor}")),
        entry.expires_at.filter(|_| entry.points > 0).map(|at| format!("expires {}", zone().minute(at))),
    ];
    remarks.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}
