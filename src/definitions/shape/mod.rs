//! Filters and templates, both in MiniJinja.

mod output;
mod program;
#[cfg(test)]
mod tests;
mod values;

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use serde_json::Value;

use self::output::Form;
use self::program::Program;
use crate::model::Position;
use crate::outbox::{Event, Failure, Filters, Sink};

const MAX_CACHED_FILTERS: usize = 4096;

/// Says which events a destination takes.
pub(crate) struct Filter(Program);

impl Filter {
    /// The error says what is wrong, and where.
    pub(super) fn new(expression: &str) -> Result<Self, String> {
        Program::expression(expression).map(Self)
    }

    pub(super) fn takes(&self, event: &Event) -> Result<bool, String> {
        let output = self.0.run(event).map_err(|why| format!("The filter cannot judge this event: {why}"))?;
        Ok(!output.is_empty())
    }
}

/// The filters that a relay has met, compiled.
#[derive(Default)]
pub(crate) struct FilterCache(Mutex<HashMap<String, Filter>>);

impl Filters for FilterCache {
    fn takes(&self, filter: &str, event: &Event) -> Result<bool, String> {
        let mut cache = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if !cache.contains_key(filter) {
            if cache.len() >= MAX_CACHED_FILTERS {
                cache.clear();
            }
            cache.insert(filter.to_owned(), Filter::new(filter)?);
        }
        cache[filter].takes(event)
    }
}

/// Makes the body that is sent in place of an event's payload. The same event always gives the same bytes.
pub(crate) struct Template {
    program: Program,
    form: Form,
}

impl Template {
    /// That of a definition, if it has a `body`. The error says what is wrong, and where.
    pub(crate) fn of(definition: &Value) -> Result<Option<Self>, String> {
        let Some(source) = definition["body"].as_str() else { return Ok(None) };
        let form = Form::of(definition["content_type"].as_str());
        let program = Program::template(source, form)?;
        if let Some(skeleton) = program.skeleton() {
            form.finish(skeleton).map_err(|why| format!("with null for each value, {why}"))?;
        }
        Ok(Some(Self { program, form }))
    }

    pub(crate) fn render(&self, event: &Event) -> Result<String, String> {
        let body = self.program.run(event).and_then(|output| self.form.finish(output));
        body.map_err(|why| format!("The template cannot make this event's body: {why}"))
    }
}

/// A sink that sends a template's output as the payload, and so also signs that.
pub(super) struct Shaped<S> {
    pub sink: S,
    pub template: Template,
}

impl<S: Sink> Sink for Shaped<S> {
    fn kind(&self) -> &'static str {
        self.sink.kind()
    }

    fn timeout(&self) -> Duration {
        self.sink.timeout()
    }

    fn concurrency(&self) -> usize {
        self.sink.concurrency()
    }

    async fn send(&self, event: &Event) -> Result<(), Failure> {
        self.publish(event).await.map(drop)
    }

    async fn publish(&self, event: &Event) -> Result<Option<Position>, Failure> {
        let payload = self.template.render(event).map_err(Failure::Reject)?;
        self.sink.publish(&Event { payload, ..event.clone() }).await
    }
}
