//! Filters and templates, both in MiniJinja.

mod arithmetic;
mod compare;
mod decimal;
mod environment;
mod filters;
mod limits;
mod mistakes;
mod numbers;
mod output;
mod printf;
mod program;
mod rewrite;
mod sink;
mod sort;
#[cfg(test)]
mod tests;
mod time;
mod values;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use indexmap::IndexSet;
use serde_json::Value;

use self::output::Form;
use self::program::{Outcome, Program};
pub(super) use self::sink::Shaped;
pub(crate) use self::sink::in_background;
use crate::outbox::{Event, Filters};

const MAX_CACHED_FILTERS: usize = 4096;

/// Says which events a destination takes.
pub(crate) struct Filter(Program);

impl Filter {
    /// The error says what is wrong, and where.
    pub(super) fn new(expression: &str) -> Result<Self, String> {
        Program::expression(expression).map(Self)
    }

    pub(super) fn takes(&self, event: &Event) -> Result<bool, String> {
        let (is_true, _) =
            self.0.run(event).map_err(|why| format!("The filter cannot judge this event: {why}"))?;
        Ok(is_true)
    }
}

/// The filters that a relay has met, compiled.
#[derive(Default)]
pub(crate) struct FilterCache(Mutex<HashMap<String, Arc<Filter>>>);

impl FilterCache {
    /// Other destinations must not wait while this one's filter is compiled or run, so the lock is held for neither.
    fn get(&self, source: &str) -> Result<Arc<Filter>, String> {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(filter) = lock().get(source) {
            return Ok(filter.clone());
        }
        let (filter, mut cache) = (Arc::new(Filter::new(source)?), lock());
        if cache.len() >= MAX_CACHED_FILTERS {
            cache.clear();
        }
        cache.insert(source.to_owned(), filter.clone());
        Ok(filter)
    }
}

impl Filters for FilterCache {
    fn takes(&self, filter: &str, event: &Event) -> Result<bool, String> {
        let refused = |why| {
            format!("This event came under a filter that is now refused, and a retry asks the latest: {why}")
        };
        self.get(filter).map_err(refused)?.takes(event)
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
        if form == Form::Json {
            program.check_json()?;
        }
        Ok(Some(Self { program, form }))
    }

    pub(crate) fn render(&self, event: &Event) -> Result<String, String> {
        self.finish(self.program.run(event))
    }

    /// `None` if it takes more work than may be done in an async task.
    fn render_briefly(&self, event: &Event) -> Option<Result<String, String>> {
        self.program.run_briefly(event).map(|outcome| self.finish(outcome))
    }

    fn finish(&self, outcome: Outcome) -> Result<String, String> {
        let body = outcome.and_then(|(_, output)| self.form.finish(output));
        body.map_err(|why| format!("The template cannot make this event's body: {why}"))
    }
}

/// What keeps a stored definition's filter or template from being used. An earlier release may have accepted it.
pub(crate) fn mistake(definition: &Value) -> Option<String> {
    let filter = definition["filter"].as_str().and_then(|filter| Filter::new(filter).err());
    let (key, why) =
        filter.map(|why| ("filter", why)).or_else(|| Some(("body", Template::of(definition).err()?)))?;
    Some(format!("`{key}` has a mistake: {why}."))
}

/// The fields that a filter or a template names and that none of the events has, such as `payload.totl`.
pub(super) fn absent_fields(
    filter: Option<&Filter>,
    template: Option<&Template>,
    events: &[Event],
) -> Vec<String> {
    let programs =
        filter.map(|filter| &filter.0).into_iter().chain(template.map(|template| &template.program));
    let paths = Vec::from_iter(programs.flat_map(|program| &program.paths));
    // For each path, the most of its steps that any event has.
    let mut found = vec![None; paths.len()];
    for context in events.iter().filter_map(|event| values::context(event, |_| !paths.is_empty()).ok()) {
        for (path, found) in paths.iter().zip(&mut found) {
            let steps = path.iter().scan(context.clone(), |value, step| {
                *value = value.get_item(step).ok().filter(|value| !value.is_undefined())?;
                Some(())
            });
            *found = Some(steps.count()).max(*found);
        }
    }
    let absent = paths.iter().zip(found).filter_map(|(path, found)| {
        Some(Vec::from_iter(path.get(..=found?)?.iter().map(ToString::to_string)).join("."))
    });
    Vec::from_iter(absent.collect::<IndexSet<_>>())
}
