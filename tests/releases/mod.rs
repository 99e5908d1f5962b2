//! The two promises to those who run a release. Each numbered folder is one format, as `end2end/release` recorded
//! it from the first release that had it. None of those files is ever edited.

mod data;
mod format_2;
mod surface;

use std::path::PathBuf;

use serde_json::Value;

const FORMATS: [u32; 2] = [1, 2];

fn recorded(format: u32, name: &str) -> String {
    let folder = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join(format!("tests/releases/{format}"));
    std::fs::read_to_string(folder.join(name)).unwrap()
}

/// Lists the places where `new` lacks something of `old`, apart from members with the `ignored` names.
fn losses(old: &Value, new: &Value, ignored: &[&str], is_ordered: bool, at: &str) -> Vec<String> {
    let inside = |old, new, name: &str| losses(old, new, ignored, is_ordered, &format!("{at}/{name}"));
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => {
            // A schema's properties may have any name.
            let is_kept = |name: &str| at.ends_with("/properties") || !ignored.contains(&name);
            let kept = old.iter().filter(|(name, _)| is_kept(name));
            kept.flat_map(|(name, old)| match new.get(name) {
                Some(new) => inside(old, new, name),
                None => vec![format!("{at}/{name} is gone")],
            })
            .collect()
        }
        (Value::Array(old), Value::Array(new)) if is_ordered && old.len() == new.len() => old
            .iter()
            .zip(new)
            .enumerate()
            .flat_map(|(n, (old, new))| inside(old, new, &n.to_string()))
            .collect(),
        (Value::Array(old), Value::Array(new)) if !is_ordered => {
            let gone = old.iter().filter(|old| new.iter().all(|new| !inside(old, new, "*").is_empty()));
            gone.map(|old| format!("{at} lacks {old}")).collect()
        }
        (Value::Number(old), Value::Number(new)) if old.as_f64() == new.as_f64() => Vec::new(),
        _ if old == new => Vec::new(),
        _ => vec![format!("{at} was {old}, and is {new}")],
    }
}

#[test]
fn a_loss_is_reported_and_an_addition_is_not() {
    use serde_json::json;
    let old = json!({ "a": [{ "b": 1 }, 2], "note": "x" });
    let lost = |new, is_ordered| losses(&old, &new, &["note"], is_ordered, "");
    assert_eq!(lost(json!({ "a": [3, 2, { "b": 1, "c": 1 }], "d": 1 }), false), [""; 0]);
    assert_eq!(lost(json!({ "a": [{ "c": 1 }, 2] }), false), [r#"/a lacks {"b":1}"#]);
    assert_eq!(lost(json!({ "a": [{}, 3] }), true), ["/a/0/b is gone", "/a/1 was 2, and is 3"]);
}
