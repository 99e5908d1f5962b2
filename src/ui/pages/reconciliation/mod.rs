//! The checks, what they found, and the repairs.

mod checks;
mod differences;

use leptos::prelude::*;
use leptos::server_fn::ServerFn;
use serde::{Deserialize, Serialize};

use self::checks::Checks;
use self::differences::Differences;
use crate::model::{CheckState, Difference, DifferenceState, Page, RepairPreview};
use crate::ui::components::{Form, Glyph, Headline, Icon, Panel, Verdict};
use crate::ui::live::{Live, Snapshot};
use crate::ui::page::live_page;
use crate::ui::problem::Problem;
use crate::ui::reply::Reply;
use crate::ui::{format, paths};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proof {
    checks: Vec<CheckState>,
    differences: Page<Difference>,
    repairs: RepairPreview,
}

#[server(prefix = "/console", endpoint = "reconciliation", input = leptos::server_fn::codec::GetUrl)]
async fn load_proof(check: String, cursor: String) -> Result<Snapshot<Proof>, Problem> {
    use crate::ui::server;

    server::snapshot(|service| async move {
        let check = Some(check.as_str()).filter(|check| !check.is_empty());
        Ok(Proof {
            checks: service.checks().await?,
            differences: service.differences(check, &server::page_request(cursor)).await?,
            repairs: service.preview_repairs(check).await?,
        })
    })
    .await
}

#[server(prefix = "/console", endpoint = "reconcile")]
async fn check_now() -> Result<Reply, Problem> {
    use crate::ui::reply::Tone;

    crate::ui::server::act(|service| async move {
        let found = service.reconcile().await?;
        Ok(match found.checks.iter().map(|check| check.differences).sum() {
            _ if found.is_clean() => Reply::new(Tone::Done, "Checked. Nothing differs."),
            0 => Reply::new(Tone::Failed, "A check came to no end."),
            total => Reply::new(
                Tone::Neutral,
                format!("Found {}.", format::count(total, "difference", "differences")),
            ),
        })
    })
    .await
}

#[server(prefix = "/console", endpoint = "damage")]
async fn damage_data() -> Result<Reply, Problem> {
    crate::ui::server::act(|service| async move {
        let text = format!("{} Now click “Check now”.", service.damage().await?.join(" "));
        Ok(Reply::new(crate::ui::reply::Tone::Neutral, text))
    })
    .await
}

#[component]
pub fn ReconciliationPage() -> impl IntoView {
    let [check, cursor] = ["check", "cursor"].map(paths::use_parameter);
    live_page("Reconciliation", move || load_proof(check.get(), cursor.get()), proof)
}

fn proof(proof: Memo<Proof>) -> AnyView {
    let is_demo = Live::get().site.read_untracked().demo.is_some();
    view! {
        <div class="proof-header">
            <Headline verdict=Memo::new(move |_| verdict(&proof.read())) />
            <Form action=CheckNow::PATH>
                <button class="button primary large">
                    <Icon glyph=Glyph::Search />
                    "Check now"
                </button>
            </Form>
        </div>
        <div class="with-side">
            <div class="column">
                <Differences proof />
            </div>
            <div class="column">{is_demo.then(Damage)} <Checks proof /></div>
        </div>
    }
    .into_any()
}

#[component]
fn Damage() -> impl IntoView {
    view! {
        <Panel title="Try it" class="demo">
            <Form action=DamageData::PATH class="stack padded">
                <p class="hint">
                    "Change the applications' tables behind Sendoff's back, as a hasty script would. Then check, \
                     repair, and check again."
                </p>
                <button class="button">
                    <Icon glyph=Glyph::Bolt />
                    "Damage some data"
                </button>
            </Form>
        </Panel>
    }
    .into_any()
}

fn verdict(proof: &Proof) -> Verdict {
    let total: i64 = proof.checks.iter().map(|check| check.differences).sum();
    let is_confirming =
        proof.differences.items.iter().any(|listed| listed.state == DifferenceState::Repaired);
    let (class, glyph, text, detail) = if total > 0 {
        let text = format::count(total, "difference needs you", "differences need you");
        ("failed", Glyph::Alert, text, "Each one says what its repair will do.")
    } else if proof.checks.iter().any(|check| check.error.is_some()) {
        ("failed", Glyph::Alert, "A check came to no end".into(), "It is tried again within a minute.")
    } else if is_confirming {
        ("pending", Glyph::Check, "Repaired".into(), "Check again to confirm it.")
    } else if proof.checks.is_empty() || proof.checks.iter().any(|check| check.checked_at.is_none()) {
        (
            "discarded",
            Glyph::Clock,
            "Not checked yet".into(),
            "The checks prove that events had their effect.",
        )
    } else {
        ("success", Glyph::Check, "Everything adds up".into(), "Every check held at its latest run.")
    };
    Verdict { class, glyph, text, detail: detail.into() }
}
