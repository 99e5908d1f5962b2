//! The rules of docs/architecture.md, held against the source.

use std::collections::BTreeSet;
use std::path::Path;

/// Each of these imports only itself and those before it.
const UPWARDS: [&str; 18] = [
    "model",
    "format",
    "secret",
    "text",
    "outbox",
    "table",
    "sinks",
    "definitions",
    "inbox",
    "reconcile",
    "plain_sql",
    "access",
    "alerts",
    "demo",
    "service",
    "api",
    "ui",
    "runtime",
];
/// These hand the list of applications to the platform, or re-export their released types.
const WIRING: [&str; 3] = ["lib.rs", "model/mod.rs", "runtime/mod.rs"];

/// Each Rust file's path under `src`, with its code.
fn sources() -> Vec<(String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let (mut unread, mut files) = (vec![root.clone()], Vec::new());
    while let Some(path) = unread.pop() {
        if path.is_dir() {
            unread.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let text = std::fs::read_to_string(&path).unwrap();
            let code: Vec<_> = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
            files.push((path.strip_prefix(&root).unwrap().display().to_string(), code.join("\n")));
        }
    }
    assert!(files.len() > 100);
    files
}

/// The names that follow `start`, alone or in braces.
fn names_after<'a>(start: &str, code: &'a str) -> BTreeSet<&'a str> {
    let first = |path: &'a str| path.trim().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap();
    let paths = code.split(start).skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(list) => list.split('}').next().unwrap().split(',').collect(),
        None => vec![rest],
    });
    paths.map(first).filter(|name| !name.is_empty()).collect()
}

#[test]
fn the_platform_imports_downwards_and_no_application() {
    for (path, code) in sources() {
        let module = path.split(['/', '.']).next().unwrap();
        if ["apps", "lib", "main"].contains(&module) {
            continue;
        }
        let rank = UPWARDS.iter().position(|name| *name == module).expect(&path);
        for name in names_after("crate::", &code) {
            let is_wiring = name == "apps" && WIRING.contains(&path.as_str());
            assert!(UPWARDS[..=rank].contains(&name) || is_wiring, "{path} imports {name}");
        }
    }
}

#[test]
fn an_application_imports_no_other() {
    for (path, code) in sources() {
        let ["apps", own, _, ..] = path.split('/').collect::<Vec<_>>()[..] else { continue };
        assert!(names_after("crate::apps::", &code).iter().all(|name| *name == own), "{path}");
    }
}

#[test]
fn routes_and_pages_only_call_the_service() {
    for (path, code) in sources() {
        let within = match path.split('/').collect::<Vec<_>>()[..] {
            ["api" | "ui", ..] => BTreeSet::new(),
            ["apps", own, "api" | "pages", ..] => names_after(&format!("crate::apps::{own}::"), &code),
            _ => continue,
        };
        let allowed = ["service", "model", "format", "secret", "table", "api", "ui", "apps", "NAME"];
        for name in names_after("crate::", &code).union(&within) {
            assert!(allowed.contains(name), "{path} imports {name}");
        }
        let used = names_after("service.", &code);
        assert!(["pool", "access", "alerts", "demo"].iter().all(|field| !used.contains(field)), "{path}");
    }
}
