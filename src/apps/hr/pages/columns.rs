//! Which columns and sheets an import used, and the form that changes that.

use std::collections::BTreeMap;

use leptos::prelude::*;
use leptos::server_fn::ServerFn;

use crate::apps::hr::model::{ImportId, RosterColumn, RosterField, RosterLayout};
use crate::model::Role;
use crate::ui::components::{Allowed, Fact, Form, Hidden, Panel};
use crate::ui::problem::Problem;
use crate::ui::reply::Reply;

#[server(prefix = "/console", endpoint = "map-columns")]
async fn map_columns(
    id: ImportId,
    #[server(default)] columns: BTreeMap<String, String>,
) -> Result<Reply, Problem> {
    use crate::apps::hr::service::Mapping;

    crate::ui::server::act(|service| async move {
        let mapping =
            Mapping::from_pairs(columns.iter().map(|(letter, field)| (letter.as_str(), field.as_str())));
        let mapping =
            mapping.map_err(|why| Problem::Invalid(format!("The columns are not valid: {why}.")))?;
        let import = service.map_columns(id, mapping).await?;
        Ok(Reply { next: Some(super::paths::import(import.id)), ..Reply::default() })
    })
    .await
}

#[component]
pub fn Columns(id: ImportId, layout: RosterLayout) -> impl IntoView {
    let RosterLayout {
        sheet,
        unused_sheets,
        header_row,
        columns,
        is_mapped,
        needs_mapping,
        can_map,
        notes,
        ..
    } = layout;
    let used =
        columns.iter().filter_map(|column| Some(format!("{} from {}", column.field?.label(), title(column))));
    let unused = columns.iter().filter(|column| column.field.is_none()).map(title);
    let sheet = sheet.map(|name| format!(" of the sheet {name}")).unwrap_or_default();
    let chooser = if is_mapped { ". A person chose the columns" } else { "" };
    let facts = [
        ("Header", vec![format!("Row {header_row}{sheet}{chooser}")]),
        ("Columns used", used.collect()),
        ("Columns not used", unused.collect()),
        ("Sheets not used", unused_sheets),
        ("Notes", notes),
    ];
    let facts = facts.into_iter().filter(|(_, items)| !items.is_empty()).map(fact).collect_view();
    let form = can_map.then(|| view! { <ColumnsForm id columns is_open=needs_mapping /> });
    view! {
        <Panel title="How the file was read" class="layout">
            <dl class="facts">{facts}</dl>
            <Allowed role=Role::Operator>{form}</Allowed>
        </Panel>
    }
    .into_any()
}

fn title(column: &RosterColumn) -> String {
    let heading = if column.heading.is_empty() { "no heading" } else { column.heading.as_str() };
    format!("{} ({heading})", column.letter)
}

fn fact((label, items): (&'static str, Vec<String>)) -> AnyView {
    let items = items.into_iter().map(|item| view! { <bdi>{item}</bdi> }).collect_view();
    view! { <Fact label>{items}</Fact> }.into_any()
}

#[component]
fn ColumnsForm(id: ImportId, columns: Vec<RosterColumn>, is_open: bool) -> impl IntoView {
    let choices = columns.into_iter().filter(|column| !column.heading.is_empty()).map(choice).collect_view();
    view! {
        <details class="padded" open=is_open>
            <summary>"Choose the columns"</summary>
            <Form action=MapColumns::PATH class="stack">
                <Hidden name="id" value=id.to_string() />
                <div class="column-choices">{choices}</div>
                <p class="hint">"Once you apply the import, every later file with these columns is read this way."</p>
                <button class="button primary">"Preview with these columns"</button>
            </Form>
        </details>
    }
    .into_any()
}

fn choice(column: RosterColumn) -> AnyView {
    let (id, label) = (format!("column-{}", column.letter), title(&column));
    let RosterColumn { letter, field: chosen, samples, .. } = column;
    let option = |field: Option<RosterField>| {
        let (value, label) = field.map_or(("none", "Not used"), |field| (field.as_str(), field.label()));
        let selected = field == chosen;
        view! { <option value=value selected=selected>{label}</option> }
    };
    let options = std::iter::once(None).chain(RosterField::ALL.map(Some)).map(option).collect_view();
    let (name, control) = (format!("columns[{letter}]"), id.clone());
    view! {
        <div class="field">
            <label for=control>{label}</label>
            <select id=id name=name>{options}</select>
            <p class="hint">{samples.join(", ")}</p>
        </div>
    }
    .into_any()
}
