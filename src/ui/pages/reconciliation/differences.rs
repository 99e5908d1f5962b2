use leptos::prelude::*;
use leptos::server_fn::ServerFn;

use super::Proof;
use crate::model::{Difference, DifferenceId, DifferenceState, Role};
use crate::ui::base::local;
use crate::ui::components::{
    Allowed, Confirmation, Empty, Export, Form, Glyph, Hidden, Icon, Pager, fixed_while, sees_data,
};
use crate::ui::format;
use crate::ui::paths::{self, Listing};
use crate::ui::problem::Problem;
use crate::ui::reply::Reply;
use crate::ui::steady::{Row, each_row, steady};

#[server(prefix = "/console", endpoint = "repair")]
async fn repair_one(id: DifferenceId) -> Result<Reply, Problem> {
    use crate::ui::reply::Tone;

    crate::ui::server::act(|service| async move {
        Ok(match service.repair(id).await?.state {
            DifferenceState::Repaired => Reply::new(Tone::Done, "Repaired. The next check will confirm it."),
            _ => Reply::new(Tone::Neutral, "The service that has this check will repair it."),
        })
    })
    .await
}

#[server(prefix = "/console", endpoint = "repair-all")]
async fn repair_all(check: String, up_to: DifferenceId) -> Result<Reply, Problem> {
    crate::ui::server::act(|service| async move {
        let count =
            service.request_repairs(Some(check.as_str()).filter(|check| !check.is_empty()), up_to).await?;
        let text = format!("Repairing {}.", format::count(count as i64, "difference", "differences"));
        Ok(Reply::new(Default::default(), text))
    })
    .await
}

impl Row for Difference {
    fn id(&self) -> i64 {
        self.id.0
    }
}

#[component]
pub fn Differences(proof: Memo<Proof>) -> impl IntoView {
    let check = paths::use_parameter("check");
    let rows = steady(move || proof.get().differences.items);
    let nothing = move || {
        let finder = move || {
            if check.read().is_empty() {
                "a check".to_owned()
            } else {
                format!("the check “{}”", check.read())
            }
        };
        view! {
            <Empty glyph=Glyph::Search title="No differences are listed">
                <p>"What " {finder} " finds shows here, with its repair. Work that is still on the way does not count."</p>
            </Empty>
        }
    };
    view! {
        <section class="panel" aria-label="Differences">
            <div class="bulk">
                <h2>"Differences"</h2>
                <a class="more" href=local("/reconciliation") hidden=move || check.read().is_empty()>"Show those of all checks"</a>
                <Export list=move || paths::with_query("/differences", &[("check", &check.read())]) />
            </div>
            <Show when=move || !rows.read().is_empty() fallback=nothing>
                <ul class="differences" data-steady>{each_row(rows, difference)}</ul>
            </Show>
            <Allowed role=Role::Operator>
                <BulkRepair proof check />
            </Allowed>
            <Pager
                next_cursor=Signal::derive(move || proof.read().differences.next_cursor.clone())
                href=move |cursor: String| {
                    paths::with_query("/reconciliation", &[("check", &check.read()), ("cursor", &cursor)])
                }
            />
        </section>
    }
    .into_any()
}

#[component]
fn BulkRepair(proof: Memo<Proof>, check: Memo<String>) -> impl IntoView {
    let is_open = RwSignal::new(false);
    let asked = fixed_while(is_open, move || proof.with(|proof| (proof.repairs.count, proof.repairs.up_to)));
    view! {
        <div class="repair-all" hidden=move || { asked.get().0 < 2 }>
            <button class="button" popovertarget="repair-all">"Repair all…"</button>
            <Confirmation id="repair-all" question="Repair them all?" is_open>
                <Form action=RepairAll::PATH class="stack">
                    <Hidden name="check" value=move || check.get() />
                    <Hidden name="up_to" value=move || asked.get().1.map_or(0, |id| id.0).to_string() />
                    <p class="hint">"Each gets the repair that it lists, and a row in the audit log."</p>
                    <button class="button primary">
                        "Repair " {move || format::count(asked.get().0, "difference", "differences")}
                    </button>
                </Form>
            </Confirmation>
        </div>
    }
    .into_any()
}

fn difference(difference: Memo<Difference>) -> AnyView {
    let Difference { id, check, subject, problem, repair, .. } = difference.get_untracked();
    let (label, href) = about(&check, &subject);
    let has_no_repair = repair == Difference::NO_REPAIR;
    let look = move || match difference.read().state {
        DifferenceState::Open => ("failed", Glyph::Alert, "DIFFERS"),
        DifferenceState::Requested => ("pending", Glyph::Clock, "REPAIRING"),
        DifferenceState::Repaired => ("success", Glyph::Check, "REPAIRED"),
    };
    let is_closed = move || (difference.read().state != DifferenceState::Open).then_some("true");
    view! {
        <li class=move || look().0>
            <span class="first">
                <span class=move || format!("badge {}", look().0)>
                    <Icon glyph=Signal::derive(move || look().1) />
                    {move || look().2}
                </span>
                <a class="subject" href=local(href.filter(|_| sees_data()))>{label}</a>
            </span>
            <Form action=RepairOne::PATH>
                <Hidden name="id" value=id.to_string() />
                <button class="button" aria-disabled=is_closed hidden=has_no_repair>"Repair"</button>
            </Form>
            <p>{problem}</p>
            <p class="hint">"Repair: " {repair}</p>
            <p class="error" hidden=move || difference.read().error.is_none()>
                "The repair failed: " {move || difference.get().error}
            </p>
        </li>
    }
    .into_any()
}

/// What a check's subject is called, and the page that shows it.
fn about(check: &str, subject: &str) -> (String, Option<String>) {
    let (noun, href) = match check {
        "counters" => {
            ("Destination", Some(Listing { destination: subject.into(), ..Listing::default() }.href()))
        }
        _ => crate::ui::apps::all().find_map(|app| app.subject(check, subject)).unwrap_or((check, None)),
    };
    (format!("{noun} {subject}"), href)
}
