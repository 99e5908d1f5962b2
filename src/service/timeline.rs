//! The end of a delivery's timeline: what an application made of the event.

use std::time::Duration;

use super::Service;
use crate::model::{DeliveryDetail, Moment, Status, Step};
use crate::outbox::Error;

/// The rest of the delivery is shown even while the application does not answer.
const EFFECT_LIMIT: Duration = Duration::from_secs(2);

impl Service {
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
                Some(Moment { at: None, step: Step::EffectUnknown { reason } })
            }));
        }
        self.hide(detail.timeline.iter_mut().filter_map(|moment| match &mut moment.step {
            Step::Attempt { error: text, .. } | Step::Receipt { reason: text, .. } => text.as_mut(),
            Step::Discarded { reason } => Some(reason),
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
