use leptos::prelude::*;

use crate::model::CapturedTable;
use crate::ui::components::Panel;
use crate::ui::format;

/// Shows nothing where no table is captured.
pub(super) fn captures_panel(tables: Memo<Vec<CapturedTable>>) -> AnyView {
    view! {
        <Show when=move || !tables.read().is_empty()>
            <Panel title="Captured tables">
                <ul class="entries" id="captures">{move || tables.get().into_iter().map(row).collect_view()}</ul>
            </Panel>
        </Show>
    }
    .into_any()
}

fn row(table: CapturedTable) -> AnyView {
    let makes = if table.is_outbox {
        "An outbox: each new row is an event".to_owned()
    } else {
        format!("Makes {}", table.events())
    };
    let snapshot = table.snapshot_began_at.map(|_| {
        let (done, rows) = (table.snapshot_rows, format::count(table.snapshot_rows, "row", "rows"));
        let (share, text) = match table.snapshot_ended_at {
            Some(_) => (1.0, format!("Snapshot done: {rows}")),
            None => (done as f64 / table.estimated_rows.max(done + 1) as f64, format!("Snapshot: {rows} so far")),
        };
        view! { <div class="progress"><progress value=share aria-label="Snapshot"></progress><span class="hint">{text}</span></div> }
    });
    view! {
        <li>
            <span class="first"><span class="subject">{table.table}</span></span>
            <span class="second">{makes}</span>
            {snapshot}
            {table.problem.map(|problem| view! { <p class="callout failed">{problem}</p> })}
        </li>
    }
    .into_any()
}
