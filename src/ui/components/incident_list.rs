use leptos::prelude::*;

use super::{Glyph, Icon, Time};
use crate::model::{Alert, AlertKind, AlertState, Incident};
use crate::ui::base::local;
use crate::ui::format;
use crate::ui::live::{Live, zone};
use crate::ui::steady::{Row, each_row};

impl Row for Incident {
    fn id(&self) -> i64 {
        self.id
    }
}

#[component]
pub fn IncidentList(rows: Memo<Vec<Incident>>) -> impl IntoView {
    view! { <ol class="incidents" aria-label="Incidents" data-steady>{each_row(rows, incident_row)}</ol> }
        .into_any()
}

fn incident_row(incident: Memo<Incident>) -> AnyView {
    let Incident { kind, destination, opened_at, .. } = incident.get_untracked();
    let look = Memo::new(move |_| match *incident.read() {
        Incident { resolved_at: Some(_), .. } => ("success", Glyph::Check, "RESOLVED"),
        Incident { calm_since: Some(_), .. } => ("pending", Glyph::Clock, "RECOVERING"),
        _ => ("failed", Glyph::Alert, "OPEN"),
    });
    let alerts = Memo::new(move |_| incident.read().alerts.clone());
    let held = Live::get().held;
    // Taking the links away would move the rows below, so it waits until nobody is using the list.
    let is_past = Memo::new(move |was: Option<&bool>| {
        let (is_resolved, is_held) = (incident.read().resolved_at.is_some(), held.get());
        is_resolved && (was != Some(&false) || !is_held)
    });
    let link = |(label, href)| view! { <a class="button" href=local(href)>{label}</a> };
    view! {
        <li class=move || look.get().0>
            <div class="heading">
                <span class=move || format!("badge {}", look.get().0)>
                    <Icon glyph=Signal::derive(move || look.get().1) />
                    {move || look.get().2}
                </span>
                <h3>{move || incident.read().title.clone()}</h3>
                <span class="hint">"Opened " <Time at=move || Some(opened_at) /></span>
            </div>
            <p>{move || incident.read().detail.clone()}</p>
            <dl class="told" hidden=move || alerts.read().is_empty()>{move || by_channel(&alerts.read())}</dl>
            <div class="links" hidden=move || is_past.get()>
                {kind.links(destination.as_deref(), &crate::ui::apps::incident_pages()).into_iter().map(link).collect_view()}
            </div>
        </li>
    }
    .into_any()
}

fn by_channel(alerts: &[Alert]) -> AnyView {
    let mut alerts: Vec<&Alert> = alerts.iter().collect();
    alerts.sort_by_key(|alert| &alert.channel);
    let line = |alerts: &[&Alert]| {
        let messages = alerts.iter().map(|alert| message(alert)).collect_view();
        view! {
            <div>
                <dt>{alerts[0].channel.clone()}</dt>
                <dd>{messages}</dd>
            </div>
        }
    };
    alerts.chunk_by(|one, next| one.channel == next.channel).map(line).collect_view().into_any()
}

fn message(alert: &Alert) -> AnyView {
    let kind = match alert.kind {
        AlertKind::Opening => "Opening",
        AlertKind::Reminder => "Reminder",
        AlertKind::Recovery => "Recovery",
    };
    let tries = format::count(alert.attempts.into(), "try", "tries");
    let (class, glyph, state) = match alert.state {
        AlertState::Sent => ("success", Glyph::Check, "sent".to_owned()),
        AlertState::Waiting if alert.attempts == 0 => ("pending", Glyph::Clock, "queued".to_owned()),
        AlertState::Waiting => ("retried", Glyph::Retry, format!("not sent after {tries}")),
        AlertState::Dropped => ("discarded", Glyph::Slash, "dropped".to_owned()),
    };
    let more = alert.last_error.clone().or(alert.sent_at.map(|at| zone().write(at, format::exact)));
    view! {
        <span class=class title=more>
            <Icon glyph />
            {format!("{kind} {state}")}
        </span>
    }
    .into_any()
}
