use crate::definitions::{Fault, Settings, SqlKeys};
use crate::model::Source;
use crate::outbox::{Destination, RetryPolicy};
use crate::plain_sql::Statement;
use crate::runtime::document::{Mistake, Table};

/// Reads one `[[destinations]]` table, and builds its sink or handler.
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
    let placed = |fault: Fault| {
        let subject = if fault.is_in_meaning { format!("destination {name:?}: ") } else { String::new() };
        Mistake::new(table.span_of(&fault.path), subject + &fault.message)
    };
    let settings = Settings::read(&content, Source::File).map_err(placed)?;
    let Some(SqlKeys { statement, url }) = settings.sql_keys() else {
        return settings.build(retry, None).map_err(placed);
    };
    let elsewhere = super::sql::elsewhere(url.as_ref(), table.span_of(&["url".into()]))?;
    settings
        .build_sql(retry, |name, timeout| Statement::new(name, statement, timeout, elsewhere))
        .map_err(placed)
}
