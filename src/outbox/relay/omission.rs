//! Capture never fails a write, so it stores an event even where the data does not fit. No such event is sent or judged.

use crate::outbox::Event;

/// Why the event cannot go, if it lacks its data.
pub(super) fn refusal(event: &Event) -> Option<String> {
    let reason = event.headers.get("sendoff-omitted")?;
    Some(format!(
        "The event lacks its data. {reason} Amend its payload and retry. Or discard it, raise payload_limit or \
         leave the column out with `without`, and CALL outbox.snapshot."
    ))
}
