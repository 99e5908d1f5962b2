use leptos::prelude::*;

use super::Proof;
use crate::model::CheckState;
use crate::ui::base::local;
use crate::ui::components::{Glyph, Icon, Panel, Time};
use crate::ui::steady::{Row, each_row, id_of, steady};
use crate::ui::{format, paths};

impl Row for CheckState {
    fn id(&self) -> i64 {
        id_of(&[&self.name])
    }
}

#[component]
pub fn Checks(proof: Memo<Proof>) -> impl IntoView {
    let rows = steady(move || proof.get().checks);
    view! {
        <Panel title="Checks">
            <ul class="checks">{each_row(rows, check)}</ul>
        </Panel>
    }
    .into_any()
}

fn check(check: Memo<CheckState>) -> AnyView {
    let CheckState { name, claim, .. } = check.get_untracked();
    let (chosen, href) =
        (paths::use_parameter("check"), paths::with_query("/reconciliation", &[("check", &name)]));
    let look = Memo::new(move |_| look(&check.read()));
    view! {
        <li class=move || look.read().0>
            <Icon glyph=Signal::derive(move || look.read().1) />
            <a class="subject" href=local(href) aria-current=move || (*chosen.read() == name).then_some("true")>{claim}</a>
            <span class="outcome">{move || look.get().2}</span>
            <span class="hint">
                <span hidden=move || check.read().checked_at.is_none()>
                    "Checked " <Time at=move || check.read().checked_at /> ". "
                </span>
                "Next " <Time at=move || Some(check.read().due_at) /> "."
            </span>
        </li>
    }
    .into_any()
}

fn look(check: &CheckState) -> (&'static str, Glyph, String) {
    let in_flight = match check.in_flight {
        0 => String::new(),
        count => format!(", {} on the way", format::number(count)),
    };
    // A query that lists what is wrong does not say how much it looked at.
    let (examined, within) = match check.examined {
        0 => (format!("Nothing differs{in_flight}"), in_flight),
        count => {
            let compared = format!("{} compared{in_flight}", format::number(count));
            (compared.clone(), format!(" in {compared}"))
        }
    };
    match check {
        CheckState { error: Some(error), .. } => ("failed", Glyph::Alert, error.clone()),
        CheckState { checked_at: None, .. } => ("discarded", Glyph::Clock, "Not run yet".into()),
        CheckState { differences: 0, .. } => ("success", Glyph::Check, examined),
        CheckState { differences, .. } => (
            "failed",
            Glyph::Alert,
            format!("{}{within}", format::count(*differences, "difference", "differences")),
        ),
    }
}
