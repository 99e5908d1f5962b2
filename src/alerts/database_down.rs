//! The one incident that cannot be stored while it lasts. Each instance keeps it in memory and sends its
//! own messages. Once the database is back, they store one incident between them, with one recovery.

use std::time::{Duration, Instant};

use chrono::TimeDelta;
use futures_util::future::join_all;
use sqlx::PgPool;

use super::channel::Channel;
use super::message::Message;
use super::rules::{self, Decision};
use super::stall::Stall;
use super::{Alerts, courier, incidents};
use crate::format;
use crate::model::{AlertKind, IncidentKind};

pub(super) struct Outage {
    began_at: Instant,
    /// Set while the database answers again.
    calm_since: Option<Instant>,
    /// Set once it has lasted long enough to be an incident.
    opening: Option<(Stall, Message)>,
    /// One for each channel, in their order.
    progress: Vec<Progress>,
}

#[derive(Default)]
struct Progress {
    /// When the opening and each reminder went.
    sent_at: Vec<Instant>,
    refusals: u32,
    not_before: Option<Instant>,
}

impl Outage {
    pub fn new(began_at: Instant, alerts: &Alerts) -> Self {
        let progress = alerts.channels.iter().map(|_| Progress::default()).collect();
        Self { began_at, calm_since: None, opening: None, progress }
    }

    /// Takes in a check that failed, and sends what is due.
    pub async fn go_on(&mut self, stall: Stall, alerts: &Alerts) {
        self.calm_since = None;
        let length = self.began_at.elapsed();
        if length < alerts.timings.down_after {
            return;
        }
        let (_, opening) =
            &*self.opening.get_or_insert_with(|| (stall, message(AlertKind::Opening, stall, length)));
        let channels = self.progress.iter_mut().zip(&alerts.channels);
        let reminder = || message(AlertKind::Reminder, stall, length);
        join_all(channels.map(|(progress, channel)| progress.tell(alerts, channel, opening, reminder())))
            .await;
    }

    /// Takes in a check that passed, and says whether the outage is over.
    pub async fn end(&mut self, alerts: &Alerts, pool: &PgPool) -> sqlx::Result<bool> {
        let Some((stall, opening)) = &self.opening else { return Ok(true) };
        let calm_since = *self.calm_since.get_or_insert_with(Instant::now);
        if calm_since.elapsed() < alerts.timings.recover_after {
            return Ok(false);
        }

        let mut tx = incidents::lock(pool).await?;
        let incident = sqlx::query_scalar(include_str!("sql/past_outage.sql"));
        let incident = incident.bind(self.began_at.elapsed().as_secs_f64()).bind(&opening.title);
        let id: i64 = incident.fetch_one(&mut *tx).await?;
        for (progress, channel) in self.progress.iter().zip(&alerts.channels) {
            let sent_at = progress.sent_at.first();
            sqlx::query(include_str!("sql/past_opening.sql"))
                .bind(id)
                .bind(&channel.name)
                .bind(opening.message_id)
                .bind(&opening.title)
                .bind(&opening.detail)
                .bind(i64::from(progress.refusals) + i64::from(sent_at.is_some()))
                .bind(sent_at.map(|at| at.elapsed().as_secs_f64()))
                .execute(&mut *tx)
                .await?;
        }
        let title = title(*stall, true);
        let detail = format!("It lasted {}.", span(calm_since - self.began_at));
        incidents::take(&mut tx, Decision::Resolve { id, title, detail }).await?;
        tx.commit().await?;
        Ok(true)
    }
}

impl Progress {
    async fn tell(&mut self, alerts: &Alerts, channel: &Channel, opening: &Message, reminder: Message) {
        let is_due =
            |last: &Instant| alerts.timings.is_reminder_due(self.sent_at.len() as u32 - 1, last.elapsed());
        let message = match self.sent_at.last() {
            _ if self.not_before > Some(Instant::now()) => return,
            None => opening.clone(),
            Some(last) if is_due(last) => reminder,
            Some(_) => return,
        };
        match channel.send(&message, &alerts.console).await {
            Ok(()) => self.sent_at.push(Instant::now()),
            Err(refusal) => {
                tracing::warn!(channel = channel.name, error = refusal.reason, "alert not sent");
                self.not_before = Some(Instant::now() + courier::backoff(&refusal, self.refusals));
                self.refusals += 1;
            }
        }
    }
}

fn title(stall: Stall, is_over: bool) -> String {
    match stall {
        Stall::Unreachable => rules::title(IncidentKind::DatabaseDown, None, 0, is_over).unwrap_or_default(),
        _ if is_over => stall.title().replacen(" is ", " was ", 1).replacen(" are ", " were ", 1),
        _ => stall.title().to_owned(),
    }
}

fn message(kind: AlertKind, stall: Stall, length: Duration) -> Message {
    let detail = format!(
        "An instance of Sendoff has been unable to use the database for {}. {} Committed events are kept, \
         and delivery resumes by itself.",
        span(length),
        stall.advice()
    );
    Message::unstored(Some((kind, IncidentKind::DatabaseDown)), &title(stall, false), detail)
}

fn span(length: Duration) -> String {
    format::span(TimeDelta::from_std(length).unwrap_or(TimeDelta::MAX))
}
