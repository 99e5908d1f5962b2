//! The controls that only `--demo` has.

use leptos::prelude::*;
use leptos::server_fn::ServerFn;

use super::{Form, Glyph, Hidden, Icon};
use crate::model::{Fault, FaultMode};
use crate::ui::live::{Live, last_known};
use crate::ui::problem::Problem;
use crate::ui::reply::Reply;

/// The API sets those of any further destinations.
const SWITCHES_SHOWN: usize = 5;
/// Each mode with its value in a form, its label, and what it does to a destination.
const MODES: [(FaultMode, &str, &str, &str); 5] = [
    (FaultMode::None, "none", "Off", "works normally"),
    (FaultMode::Fail, "fail", "Fail", "fails every attempt"),
    (FaultMode::Flaky, "flaky", "Flaky", "fails some attempts"),
    (FaultMode::Outage, "outage", "Outage", "is unreachable"),
    (FaultMode::Slow, "slow", "Slow", "answers slowly"),
];

#[server(prefix = "/console", endpoint = "set-fault")]
async fn set_fault(destination: String, mode: FaultMode) -> Result<Reply, Problem> {
    crate::ui::server::act(|service| async move {
        service.set_fault(&destination, mode).await?;
        Ok(Reply::default())
    })
    .await
}

#[server(prefix = "/console", endpoint = "clear-faults")]
async fn clear_faults() -> Result<Reply, Problem> {
    crate::ui::server::act(|service| async move {
        for fault in service.demo_state()?.faults.iter().filter(|fault| fault.mode != FaultMode::None) {
            service.set_fault(&fault.destination, FaultMode::None).await?;
        }
        Ok(Reply::default())
    })
    .await
}

fn use_faults() -> Memo<Vec<Fault>> {
    let site = Live::get().site;
    Memo::new(move |_| site.read().demo.as_ref().map(|demo| demo.faults.clone()).unwrap_or_default())
}

/// A strip that is always there in the demo, so that a fault coming on moves nothing.
#[component]
pub fn FaultBanner() -> impl IntoView {
    let faults = use_faults();
    let describe = |fault: &Fault| {
        let (.., effect) = MODES[1..].iter().find(|(mode, ..)| *mode == fault.mode)?;
        Some(format!("{} {effect}", fault.destination))
    };
    let active = Memo::new(move |_| faults.read().iter().filter_map(describe).collect::<Vec<_>>().join(", "));
    let is_on = move || !active.read().is_empty();
    let text = move || match is_on() {
        true => format!("{}.", active.read()),
        false => "No fault is on. The database and every attempt are real.".into(),
    };
    view! {
        <div class="fault-banner" class:on=is_on>
            <div class="bar">
                <Icon glyph=Glyph::Bolt />
                <strong>{move || if is_on() { "Fault on" } else { "Demo" }}</strong>
                <span title=text>{text}</span>
                <Form action=ClearFaults::PATH>
                    <button hidden=move || !is_on()>"Switch off"</button>
                </Form>
            </div>
        </div>
    }
    .into_any()
}

#[component]
pub fn FaultSwitches() -> impl IntoView {
    let faults = use_faults();
    let shown = move || faults.get().into_iter().take(SWITCHES_SHOWN);
    let switch = move |first: Fault| {
        let name = first.destination.clone();
        let fault =
            last_known(first, move || faults.get().into_iter().find(|fault| fault.destination == name));
        view! { <FaultSwitch fault /> }
    };
    view! { <For each=shown key=|fault| fault.destination.clone() children=switch /> }.into_any()
}

#[component]
fn FaultSwitch(fault: Memo<Fault>) -> impl IntoView {
    let name = fault.get_untracked().destination;
    let buttons = MODES.map(|(mode, value, label, effect)| {
        let pressed = move || (fault.read().mode == mode).to_string();
        view! {
            <button name="mode" value=value aria-pressed=pressed title=format!("{name} {effect}")>{label}</button>
        }
    });
    view! {
        <Form action=SetFault::PATH>
            <Hidden name="destination" value=name.clone() />
            <fieldset class="switch">
                <legend>{name}</legend>
                <div class="segments">{buttons}</div>
            </fieldset>
        </Form>
    }
    .into_any()
}
