//! One search in every database.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use futures_util::future::join_all;

use super::Service;
use crate::model::{DeliveryFilter, EventId, Findings, PageRequest, Sighting, Timestamp};
use crate::outbox::{self, Error, Traced};

/// Each of the two rounds waits this long for a database.
const ROUND_LIMIT: Duration = Duration::from_millis(1500);
/// The newest deliveries of a key that are taken from each database.
const PER_DATABASE: u32 = 20;

impl Service {
    /// Finds the events with this key or id, and then those that share a trace with one of them.
    pub(crate) async fn search_everywhere(&self, text: &str) -> Result<Findings, Error> {
        self.require_unlimited()?;
        let id: Option<EventId> = text.trim().parse().ok();
        if text.trim().is_empty() {
            return Ok(Findings::default());
        } else if id.is_none() {
            self.require_data()?;
        }
        let (mut services, mut unsearched) = (self.each_database(), Vec::new());
        let answers =
            join_all(services.iter().map(|service| service.briefly(service.matches(text, id)))).await;
        let mut found = gather(&mut services, answers, &mut unsearched);

        let traces = Vec::from_iter(BTreeSet::from_iter(found.iter().filter_map(|it| it.trace.clone())));
        if !traces.is_empty() {
            let moments: Vec<Timestamp> =
                found.iter().filter(|it| it.trace.is_some()).flat_map(moments).collect();
            let look =
                |service| Self::briefly(service, outbox::events_of_traces(&service.pool, &traces, &moments));
            let answers = join_all(services.iter().map(look)).await;
            found.extend(gather(&mut services, answers, &mut unsearched));
        }
        self.hide(found.iter_mut().flat_map(|it| &mut it.sighting.key));
        Ok(Findings { ways: ways(found), unsearched })
    }

    async fn briefly(&self, read: impl Future<Output = Result<Vec<Traced>, Error>>) -> Option<Vec<Traced>> {
        self.require_open().ok()?;
        tokio::time::timeout(ROUND_LIMIT, read).await.ok()?.ok()
    }

    async fn matches(&self, text: &str, id: Option<EventId>) -> Result<Vec<Traced>, Error> {
        let mut ids = Vec::from_iter(id);
        let key = Some(text).filter(|_| self.caller.sees_data);
        if let Some(key) = key {
            let filter = DeliveryFilter { key: Some(key.to_owned()), ..DeliveryFilter::default() };
            let page = self.deliveries(&filter, &PageRequest::first(PER_DATABASE)).await?;
            ids.extend(page.items.iter().map(|delivery| delivery.event_id));
        }
        outbox::events_with(&self.pool, &ids, key.map(str::trim)).await
    }
}

/// Names each event's database. One that gave no answer is moved from `services` to `unsearched`.
fn gather(
    services: &mut Vec<Service>,
    answers: Vec<Option<Vec<Traced>>>,
    unsearched: &mut Vec<String>,
) -> Vec<Traced> {
    let mut all = Vec::new();
    for (service, answer) in services.iter().zip(answers) {
        let name = &service.database.name;
        unsearched.extend(answer.is_none().then(|| name.clone()));
        for mut event in answer.into_iter().flatten() {
            name.clone_into(&mut event.sighting.database);
            all.push(event);
        }
    }
    services.retain(|service| !unsearched.contains(&service.database.name));
    all
}

/// When the next service may have heard of an event.
fn moments(event: &Traced) -> impl Iterator<Item = Timestamp> {
    let attempts = event.sighting.deliveries.iter().filter_map(|leg| leg.last_attempt_at);
    attempts.chain([event.sighting.created_at])
}

fn ways(found: Vec<Traced>) -> Vec<Vec<Sighting>> {
    let mut by_trace = BTreeMap::<String, BTreeMap<_, Sighting>>::new();
    for Traced { trace, sighting } in found {
        let way = by_trace.entry(trace.unwrap_or_else(|| sighting.event_id.to_string())).or_default();
        way.insert((sighting.created_at, sighting.database.clone(), sighting.event_id), sighting);
    }
    let mut ways: Vec<Vec<_>> = by_trace.into_values().map(|way| way.into_values().collect()).collect();
    ways.sort_by_key(|way| Reverse(way[0].created_at));
    ways
}
