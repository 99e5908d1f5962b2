//! Trying a definition before it is saved.

use serde_json::Value;

use super::shape::{Filter, Template, absent_fields, in_background};
use super::{Definitions, Settings, Stored, confine};
use crate::model::{BackfillRequest, Sample, Source, Trial};
use crate::outbox::{self, Error, Event, RetryPolicy, clean_error};

const SAMPLES: i64 = 10;
const SHOWN_BYTES: usize = 2000;
const SHOWN_FIELDS: usize = 5;

impl Definitions {
    /// What its filter and its template make of recent events, and what its `start_from` would find.
    pub(crate) async fn preview(&self, name: &str, content: Value) -> Result<Trial, Error> {
        let content = self.draft(name, content).await?;
        drop(Settings::read(&content, Source::Api)?.build(RetryPolicy::default(), None)?);
        let settings = Settings::read(&content, Source::Api)?;
        let (types, tenant) = (&settings.common.types, settings.common.tenant.as_deref());
        let events = outbox::recent_events(&self.pool, types, tenant, SAMPLES).await?;
        let past = match settings.start_from {
            Some(since) => {
                let request = BackfillRequest { since, ..BackfillRequest::default() };
                Some(outbox::count_past_events(&self.pool, name, (types, tenant), request).await?)
            }
            None => None,
        };
        let of_tenant = self.warn_of_new_tenant(name, tenant).await?;
        let (filter, template) = (settings.filter, settings.template);
        let tried = in_background(move || {
            let (filter, template) = (filter.as_ref(), template.as_ref());
            let of_fields = warn_of_fields(absent_fields(filter, template, &events));
            (of_fields, events.into_iter().map(|event| sample(filter, template, event)).collect())
        });
        let (of_fields, samples) = tried.await.map_err(|error| sqlx::Error::Io(error.into()))?;
        let warning =
            of_tenant.into_iter().chain(of_fields).reduce(|first, second| format!("{first} {second}"));
        Ok(Trial { warning, samples, past })
    }

    async fn warn_of_new_tenant(&self, name: &str, tenant: Option<&str>) -> Result<Option<String>, Error> {
        let Some(tenant) = tenant else { return Ok(None) };
        let states = outbox::overview(&self.pool).await?.destinations;
        let changing =
            states.iter().find(|state| state.name == name && state.tenant.as_deref() != Some(tenant));
        let waiting = changing.map_or(0, |state| state.pending + state.failed);
        Ok((waiting > 0).then(|| {
            let waiting = crate::format::count(waiting, "delivery is", "deliveries are");
            format!("{waiting} still open. Those that are not the new tenant's will be FAILED, and not sent.")
        }))
    }

    /// Tries its connection. Gives what came of that, in a sentence.
    pub(crate) async fn test(&self, name: &str, content: Value) -> Result<Result<String, String>, Error> {
        let content = self.draft(name, content).await?;
        let settings = Settings::read(&content, Source::Api)?;
        Ok(settings.test().await?.map_err(|why| clean_error(&why)))
    }

    async fn draft(&self, name: &str, content: Value) -> Result<Value, Error> {
        let content = confine::admit(name, content)?;
        confine::check_addresses(&content).await?;
        Ok(self.complete(content, Stored::read(&self.pool, name, None).await?.as_ref())?.0)
    }
}

fn warn_of_fields(absent: Vec<String>) -> Option<String> {
    let shown = Vec::from_iter(absent.iter().take(SHOWN_FIELDS).map(|field| format!("{field:.80}")));
    let more = if absent.len() > SHOWN_FIELDS { " and others" } else { "" };
    (!shown.is_empty())
        .then(|| format!("No recent event has {}{more}. Check the spelling.", shown.join(", ")))
}

fn sample(filter: Option<&Filter>, template: Option<&Template>, event: Event) -> Sample {
    let body = || template.map_or(Ok(event.payload.clone()), |template| template.render(&event));
    let outcome = filter
        .map_or(Ok(true), |filter| filter.takes(&event))
        .and_then(|is_taken| is_taken.then(body).transpose());
    let (mut body, error) = outcome.map_or_else(|why| (None, Some(clean_error(&why))), |body| (body, None));
    if let Some(body) = body.as_mut().filter(|body| body.len() > SHOWN_BYTES) {
        body.replace_range(body.floor_char_boundary(SHOWN_BYTES).., "…");
    }
    Sample { event_id: event.id, event_type: event.event_type, key: event.key, body, error }
}
