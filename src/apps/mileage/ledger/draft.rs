use chrono::Datelike;

use super::{SIGNED_UP, check_name};
use crate::apps::mileage::model::{OncePer, PolicyDraft};
use crate::model::Timestamp;

/// Each field of a draft that breaks a rule, with a sentence that says which.
pub(crate) fn draft_faults(draft: &PolicyDraft) -> Vec<(&'static str, String)> {
    let rule = |holds: bool, fault: &str| if holds { Ok(()) } else { Err(fault.to_owned()) };
    let path = |path: &String| {
        check_name("The field", path, 200)?;
        rule(!path.split('.').any(str::is_empty), "Write the field as a name or a path, such as customer.id.")
    };
    let time = |at: Option<Timestamp>| {
        rule(
            at.is_none_or(|at| (1970..9999).contains(&at.year())),
            "The year must lie between 1970 and 9998.",
        )
    };
    let is_signup = draft.event_type == SIGNED_UP;
    let signup = |holds: bool| rule(!is_signup || holds, "A signup earns fixed points, once per member_id.");
    let prefix = draft.member_prefix.as_deref().filter(|prefix| !prefix.is_empty());
    let mut faults = Vec::new();
    let mut check =
        |field, outcome: Result<(), String>| faults.extend(outcome.err().map(|fault| (field, fault)));

    check("name", check_name("The name", &draft.name, 100));
    check("event_type", check_name("The type", &draft.event_type, 255));
    check("event_type", rule(!draft.event_type.contains([' ', '*']), "Name one type, without a space or *."));
    check("member_field", path(&draft.member_field).and(signup(draft.member_field == "member_id")));
    if let Some(prefix) = prefix {
        check("member_prefix", check_name("The prefix", prefix, 50).and(signup(false)));
    }
    check("points", rule(draft.points >= 0, "The points cannot be below zero."));
    if let Some(field) = &draft.amount_field {
        check("amount_field", path(field).and(signup(false)));
        check("per_amount", rule(draft.per_amount > Some(0), "A rate needs an amount of 1 or more."));
    } else {
        check(
            "amount_field",
            rule(draft.per_amount.is_none(), "A rate needs the field that holds the amount."),
        );
    }
    check("once_per", signup(draft.once_per == OncePer::Member));
    if let Some(field) = &draft.reference_field {
        let is_per_event = rule(draft.once_per == OncePer::Event, "Only once per event takes a reference.");
        check("reference_field", path(field).and(is_per_event));
    }
    if let Some(days) = draft.expires_after_days {
        check("expires_after_days", rule((1..=36_500).contains(&days), "Points may last 1 to 36,500 days."));
    }
    check("in_force_from", time(draft.in_force_from));
    check("in_force_until", time(draft.in_force_until));
    faults
}
