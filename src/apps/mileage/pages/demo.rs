//! The demo's way through a signup, on the overview.

use leptos::prelude::*;
use leptos::server_fn::ServerFn;

use super::signup::SignupForm;
use crate::model::Generation;
use crate::ui::components::{FaultSwitches, Form, Glyph, Icon, Panel};
use crate::ui::format;
use crate::ui::live::Live;
use crate::ui::problem::Problem;
use crate::ui::reply::Reply;

/// What the demo shows, from a signup onwards: class, glyph, title and text.
const STAGES: [(&str, Glyph, &str, &str); 4] = [
    (
        "discarded",
        Glyph::Person,
        "A member signs up",
        "The member and an event commit together, or not at all.",
    ),
    ("pending", Glyph::Clock, "PENDING", "A relay picks the event up, and retries it if an attempt fails."),
    ("success", Glyph::Check, "SUCCESS", "The mileage is credited, exactly once."),
    ("retried", Glyph::Retry, "Or FAILED", "After three retries it waits for you. Nothing is lost."),
];

/// Signs up `count` demo users, or without a count a mix of lucky and unlucky ones.
#[server(prefix = "/console", endpoint = "generate")]
async fn generate_signups(count: Option<u32>) -> Result<Reply, Problem> {
    crate::ui::server::act(|service| async move {
        service.generate(count)?;
        Ok(Reply::default())
    })
    .await
}

/// Its button sits where a panel's title will be, so the pointer is not left holding the first rows still.
#[component]
pub fn DemoGuide() -> impl IntoView {
    let stages = STAGES.map(|(class, glyph, title, text)| {
        view! {
            <li class=class>
                <span class="emblem">
                    <Icon glyph />
                </span>
                <h3>{title}</h3>
                <p class="hint">{text}</p>
            </li>
        }
    });
    view! {
        <section class="panel guide" aria-label="Start here">
            <header>
                <h2>"Start here"</h2>
                <MixButton />
                <p class="hint">"One click signs up 40 people, and a few are unlucky. Or take the steps in “Try it”."</p>
            </header>
            <ol>{stages}</ol>
        </section>
    }
}

#[component]
pub fn DemoPanel() -> impl IntoView {
    view! {
        <Panel title="Try it" class="demo">
            <ol>
                <li>
                    <h3>"Sign up a member"</h3>
                    <SignupForm />
                </li>
                <li>
                    <h3>"Switch on a fault"</h3>
                    <FaultSwitches />
                </li>
                <li>
                    <h3>"Sign up demo users"</h3>
                    <Generator />
                </li>
                <li>
                    <h3>"Switch it off, and retry"</h3>
                    <p class="hint">"Click Retry on a FAILED row. Its member is credited exactly once."</p>
                </li>
            </ol>
        </Panel>
    }
    .into_any()
}

#[component]
fn Generator() -> impl IntoView {
    let site = Live::get().site;
    let run = Memo::new(move |_| site.read().demo.as_ref()?.generation.clone());
    let buttons = [1, 100, 10_000].map(|count| {
        let label = format!("Sign up {}", format::count(count, "demo user", "demo users"));
        view! { <button class="button" name="count" value=count aria-label=label>{format::number(count)}</button> }
    });
    view! {
        <Form action=GenerateSignups::PATH class="choices">
            {buttons}
            <button class="button" title="Most succeed, some after a retry, and a few end FAILED">"A mix"</button>
        </Form>
        <div class="progress">
            <progress
                aria-label="Demo signups"
                max=move || run.get().map_or(1, |run| run.total)
                value=move || run.get().map_or(0, |run| run.done)
            ></progress>
            <span class="hint" title=move || progress(run.get())>{move || progress(run.get())}</span>
        </div>
    }
    .into_any()
}

fn progress(run: Option<Generation>) -> String {
    let Some(Generation { done, total, error }) = run else { return "None yet".into() };
    let [done, total] = [done, total].map(|count| format::number(count.into()));
    match error {
        Some(error) => format!("Stopped at {done}: {error}"),
        None => format!("{done} of {total} signed up"),
    }
}

#[component]
fn MixButton() -> impl IntoView {
    view! {
        <Form action=GenerateSignups::PATH>
            <button class="button primary">
                <Icon glyph=Glyph::Play />
                "Send a realistic mix"
            </button>
        </Form>
    }
    .into_any()
}
