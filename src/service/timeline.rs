//! What the engine does not know of a delivery's timeline: what a template sent, and what an application made of it.

use std::time::Duration;

use super::Service;
use crate::definitions::{Stored, Template, in_background};
use crate::model::{DeliveryDetail, Moment, Outcome, Status, Step};
use crate::outbox::{self, Error};

/// The rest of the delivery is shown even while the application does not answer.
const EFFECT_LIMIT: Duration = Duration::from_secs(2);

impl Service {
    /// Puts each body that was not the event's payload before the first attempt that sent it. No body is stored: the
    /// same version and payload make the same bytes again.
    pub(super) async fn add_bodies(&self, detail: &mut DeliveryDetail) -> Result<(), Error> {
        let has_version = detail.attempts.iter().any(|attempt| attempt.version.is_some());
        if !self.caller.sees_data || !has_version && detail.amendments.is_empty() {
            return Ok(());
        }
        let (mut amendments, mut source, mut shown) = (0, None, None);
        for moment in std::mem::take(&mut detail.timeline) {
            match moment.step {
                Step::Amended { .. } => amendments += 1,
                // Neither a person nor a filter sends anything.
                Step::Attempt { outcome: Outcome::ManualRetry, .. }
                | Step::Attempt { outcome: Outcome::Rejected, duration_ms: None, .. } => {}
                Step::Attempt { .. } if source != Some((moment.version, amendments)) => {
                    source = Some((moment.version, amendments));
                    let body = self.body(detail, moment.version, amendments).await?;
                    if let Some(text) = body.clone().filter(|_| body != shown) {
                        detail.timeline.push(Moment {
                            version: moment.version,
                            ..Moment::new(None, Step::Body { text })
                        });
                    }
                    shown = body;
                }
                _ => {}
            }
            detail.timeline.push(moment);
        }
        Ok(())
    }

    /// `None` if it was the event's payload, if the template could not make one, or if the event is erased.
    async fn body(
        &self,
        detail: &DeliveryDetail,
        version: Option<i32>,
        amendments: usize,
    ) -> Result<Option<String>, Error> {
        let amended = detail.amendments[..amendments].last().map(|amendment| amendment.payload.clone());
        let stored = match version {
            Some(_) => Stored::read(&self.pool, &detail.delivery.destination, version).await?,
            None => None,
        };
        let body = match stored.and_then(|stored| Template::of(&stored.content).transpose()) {
            Some(Err(_)) => None,
            Some(Ok(template)) => {
                let event = outbox::event_as_sent(&self.pool, detail.delivery.event_id, amended).await?;
                in_background(move || template.render(&event?).ok()).await.ok().flatten()
            }
            None => amended,
        };
        Ok(body.map(crate::format::shortened))
    }

    /// Adds the effect, and hides what the caller may not see.
    pub(super) async fn complete_timeline(&self, detail: &mut DeliveryDetail) {
        if detail.delivery.status == Status::Success {
            let silence = || Error::TimedOut(format!("No answer within {EFFECT_LIMIT:?}."));
            let effect = tokio::time::timeout(EFFECT_LIMIT, self.effect(detail)).await;
            detail.timeline.extend(effect.unwrap_or_else(|_| Err(silence())).unwrap_or_else(|error| {
                let reason = match error {
                    Error::Database(_) => "The application's tables cannot be read just now.".to_owned(),
                    error => error.to_string(),
                };
                Some(Moment::new(None, Step::EffectUnknown { reason }))
            }));
        }
        self.hide(detail.timeline.iter_mut().filter_map(|moment| match &mut moment.step {
            Step::Attempt { error: text, .. } | Step::Receipt { reason: text, .. } => text.as_mut(),
            Step::Discarded { reason } | Step::Amended { reason, .. } => Some(reason),
            // An application has hidden what its own step holds.
            _ => None,
        }));
    }

    async fn effect(&self, detail: &DeliveryDetail) -> Result<Option<Moment>, Error> {
        for app in &self.apps {
            if let Some(moment) = app.effect(self, detail).await? {
                return Ok(Some(moment));
            }
        }
        Ok(None)
    }
}
