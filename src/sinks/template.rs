use crate::outbox::{Error, Event};

/// A topic or a routing key, in which `{type}` and `{aggregatetype}` stand for the event's.
#[derive(Debug)]
pub(super) struct Template(Vec<Part>);

#[derive(Debug)]
enum Part {
    Text(String),
    Type,
    AggregateType,
}

impl Template {
    /// Reads the value of the setting called `setting`.
    pub(super) fn parse(setting: &str, template: &str) -> Result<Self, Error> {
        let mut parts = Vec::new();
        let mut rest = template;
        while let Some(brace) = rest.find(['{', '}']) {
            let (text, placeholder) = rest.split_at(brace);
            let (part, after) = if let Some(after) = placeholder.strip_prefix("{type}") {
                (Part::Type, after)
            } else if let Some(after) = placeholder.strip_prefix("{aggregatetype}") {
                (Part::AggregateType, after)
            } else {
                return Err(Error::Invalid(format!(
                    "`{setting}` may use only {{type}} and {{aggregatetype}}, but it is {template:?}."
                )));
            };
            parts.extend([Part::Text(text.to_owned()), part]);
            rest = after;
        }
        parts.push(Part::Text(rest.to_owned()));
        Ok(Self(parts))
    }

    /// An event with no aggregate type gets the first segment of its type: `order` for `order.placed`.
    pub(super) fn render(&self, event: &Event) -> String {
        let event_type = event.event_type.as_str();
        let first_segment = event_type.split_once('.').map_or(event_type, |(first, _)| first);
        self.fill(event_type, event.aggregate_type.as_deref().unwrap_or(first_segment))
    }

    /// The shortest text that the template can give. If that is refused, every event would be.
    pub(super) fn shortest(&self) -> String {
        self.fill("a", "a")
    }

    fn fill(&self, event_type: &str, aggregate_type: &str) -> String {
        let texts = self.0.iter().map(|part| match part {
            Part::Text(text) => text.as_str(),
            Part::Type => event_type,
            Part::AggregateType => aggregate_type,
        });
        texts.collect()
    }
}
