use crate::definitions::Settings;
use crate::model::Source;
use crate::outbox::{Destination, RetryPolicy};
use crate::runtime::document::{Mistake, Table};

/// Reads one `[[destinations]]` table, and builds its sink.
pub(super) fn wire(
    table: &Table<'_>,
    retry: RetryPolicy,
    earlier: &[Destination],
) -> Result<Destination, Mistake> {
    let (content, name) = (table.to_json()?, table.text("name").unwrap_or_default());
    if earlier.iter().any(|other| other.name() == name) {
        let message = format!("there is already a destination named {name:?}");
        return Err(Mistake::new(table.span_of(&["name".into()]), message));
    }
    Settings::read(&content, Source::File).and_then(|settings| settings.build(retry, None)).map_err(|fault| {
        let subject = if fault.is_in_meaning { format!("destination {name:?}: ") } else { String::new() };
        Mistake::new(table.span_of(&fault.path), subject + &fault.message)
    })
}
