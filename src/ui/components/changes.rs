use leptos::prelude::*;

use crate::model::JsonChange;

/// Each place where two JSON documents differ, with what it was and what it became.
pub(crate) fn changes_table(changes: Vec<JsonChange>) -> AnyView {
    let row = |JsonChange { path, before, after }| {
        view! {
            <div>
                <dt>{if path.is_empty() { "All of it".to_owned() } else { path }}</dt>
                <dd>
                    {before.map(|text| view! { <del class="failed">{text}</del> })}
                    {after.map(|text| view! { <ins class="success">{text}</ins> })}
                </dd>
            </div>
        }
    };
    view! { <dl class="changes code">{changes.into_iter().map(row).collect_view()}</dl> }.into_any()
}
