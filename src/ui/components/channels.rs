use leptos::prelude::*;
use leptos::server_fn::ServerFn;

use super::{Form, Glyph, Icon, Panel, Time};
use crate::model::AlertChannel;
use crate::ui::format;
use crate::ui::live::last_known;
use crate::ui::problem::Problem;
use crate::ui::reply::Reply;

#[server(prefix = "/console", endpoint = "test-alert")]
async fn send_test_alert() -> Result<Reply, Problem> {
    use crate::ui::reply::Tone;

    crate::ui::server::act(|service| async move {
        let (sent, refused): (Vec<_>, Vec<_>) =
            service.test_alerts().await?.into_iter().partition(|test| test.sent);
        let tone = if refused.is_empty() { Tone::Done } else { Tone::Failed };
        let names: Vec<_> = sent.into_iter().map(|test| test.channel).collect();
        let sent = (!names.is_empty()).then(|| format!("The test alert was sent to {}.", names.join(", ")));
        let refused = refused
            .into_iter()
            .map(|test| format!("Not sent to {}: {}", test.channel, test.error.unwrap_or_default()));
        Ok(Reply::new(tone, sent.into_iter().chain(refused).collect::<Vec<_>>().join(" ")))
    })
    .await
}

/// Where alerts go, and whether they get there.
#[component]
pub fn Channels(channels: Memo<Vec<AlertChannel>>) -> impl IntoView {
    let row = move |first: AlertChannel| {
        let name = first.name.clone();
        let channel =
            last_known(first, move || channels.get().into_iter().find(|channel| channel.name == name));
        view! { <Channel channel /> }
    };
    view! {
        <Panel title="Channels" class="channels">
            <Show when=move || !channels.read().is_empty() fallback=NoChannels>
                <Form action=SendTestAlert::PATH class="stack padded">
                    <button class="button">
                        <Icon glyph=Glyph::Plane />
                        "Send a test alert"
                    </button>
                </Form>
                <ul>
                    <For each=move || channels.get() key=|channel| channel.name.clone() children=row />
                </ul>
            </Show>
        </Panel>
    }
    .into_any()
}

#[component]
fn Channel(channel: Memo<AlertChannel>) -> impl IntoView {
    let AlertChannel { name, kind, .. } = channel.get_untracked();
    let kind = (kind != name).then(|| view! { <span class="key">{kind}</span> });
    let condition = move || match *channel.read() {
        AlertChannel { last_error: Some(_), .. } => ("dotted failed", "Failing"),
        AlertChannel { last_sent_at: Some(_), .. } => ("dotted success", "Working"),
        _ => ("dotted discarded", "Not tried"),
    };
    let waiting = move || match channel.read().waiting {
        0 => String::new(),
        waiting => format!(" · {} waiting", format::number(waiting)),
    };
    view! {
        <li>
            <span class="first">
                <span class="subject">{name}</span>
                {kind}
                <span class=move || condition().0>{move || condition().1}</span>
            </span>
            <span class="second">
                <Show when=move || channel.read().last_sent_at.is_some() fallback=|| "Nothing sent yet">
                    "Last sent "
                    <Time at=move || channel.read().last_sent_at />
                </Show>
                {waiting}
            </span>
            <p class="failed" hidden=move || channel.read().last_error.is_none()>
                {move || channel.read().last_error.clone()}
            </p>
        </li>
    }
    .into_any()
}

#[component]
fn NoChannels() -> impl IntoView {
    view! {
        <div class="stack padded">
            <p class="hint">"To be told in Slack, by email or through a webhook, add a channel to the config file:"</p>
            <pre>"[[alerts]]\nkind = \"slack\"\nurl = { env = \"SLACK_URL\" }"</pre>
        </div>
    }
}
