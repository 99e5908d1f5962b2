use leptos::prelude::*;

use crate::ui::base::local;
use crate::ui::components::{Export, PageHeader};

/// Each list's title, its address, and its address in the REST API.
const LISTS: [(&str, &str, &str); 4] = [
    ("Members", "/members", "/members"),
    ("Ledger", "/mileage", "/mileage/entries"),
    ("Policies", "/mileage/policies", "/mileage/policies"),
    ("Earned nothing", "/mileage/unearned", "/mileage/unearned"),
];

#[component]
pub fn MileageHeader(title: &'static str) -> impl IntoView {
    let tabs = LISTS.map(|(label, href, _)| {
        view! { <a href=local(href) aria-current=(label == title).then_some("page")>{label}</a> }
    });
    let list = LISTS.into_iter().find(|(label, ..)| *label == title).map_or("", |(.., list)| list);
    view! {
        <PageHeader title>
            <nav class="views" aria-label="Mileage">{tabs}</nav>
            <Export list />
        </PageHeader>
    }
    .into_any()
}

/// Reads a whole number as people type it, with or without separators.
#[cfg(feature = "ssr")]
pub fn whole_number<T: std::str::FromStr>(text: &str) -> Result<T, String> {
    let number = crate::table::whole_number(text.trim()).and_then(|number| number.to_string().parse().ok());
    number.ok_or_else(|| "Enter a whole number, such as 500.".to_owned())
}

/// Reads a field that may be left empty.
#[cfg(feature = "ssr")]
pub fn optional<T>(text: &str, read: impl Fn(&str) -> Result<T, String>) -> Result<Option<T>, String> {
    Some(text.trim()).filter(|text| !text.is_empty()).map(read).transpose()
}
