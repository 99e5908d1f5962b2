//! The differences between two JSON documents, with each value as it was written.

use indexmap::IndexMap;
use serde_json::value::RawValue;

use crate::model::JsonChange;

/// Below this, a part that differs is shown whole.
const MAX_DEPTH: usize = 8;

pub(crate) fn changes(before: &str, after: &str) -> Vec<JsonChange> {
    let mut found = Vec::new();
    compare(&mut Vec::new(), Some(before.trim()), Some(after.trim()), &mut found);
    found
}

fn compare(path: &mut Vec<String>, before: Option<&str>, after: Option<&str>, found: &mut Vec<JsonChange>) {
    if before == after {
        return;
    }
    let Some((old, new)) = before.zip(after).filter(|_| path.len() < MAX_DEPTH).and_then(parts) else {
        return found.push(JsonChange {
            path: path.join("."),
            before: before.map(Into::into),
            after: after.map(Into::into),
        });
    };
    for key in old.keys().chain(new.keys().filter(|key| !old.contains_key(*key))) {
        path.push(key.clone());
        compare(path, old.get(key).map(|value| value.get()), new.get(key).map(|value| value.get()), found);
        path.pop();
    }
}

type Parts<'a> = IndexMap<String, &'a RawValue>;

/// The parts of two objects, or of two lists of one length.
fn parts<'a>((before, after): (&'a str, &'a str)) -> Option<(Parts<'a>, Parts<'a>)> {
    let object = |text| serde_json::from_str::<Parts>(text).ok();
    let list = |text| -> Option<Parts> {
        let items: Vec<&RawValue> = serde_json::from_str(text).ok()?;
        Some(items.into_iter().enumerate().map(|(index, item)| (index.to_string(), item)).collect())
    };
    let lists = || list(before).zip(list(after)).filter(|(old, new)| old.len() == new.len());
    object(before).zip(object(after)).or_else(lists)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_differs_is_named_and_numbers_keep_their_digits() {
        let before =
            r#"{"a": {"b": 1, "c": [1, 2]}, "n": 100000000000000000001, "gone": null, "same": { "x": 1 }}"#;
        let after = r#"{"same": {"x":1}, "a": {"b": 1, "c": [1, 3]}, "n": 100000000000000000002, "new": []}"#;
        let told = |JsonChange { path, before, after }| format!("{path} {before:?} {after:?}");
        assert_eq!(
            Vec::from_iter(changes(before, after).into_iter().map(told)),
            [
                r#"a.c.1 Some("2") Some("3")"#,
                r#"n Some("100000000000000000001") Some("100000000000000000002")"#,
                r#"gone Some("null") None"#,
                r#"new None Some("[]")"#,
            ]
        );
    }
}
