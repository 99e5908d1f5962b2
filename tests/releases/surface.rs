use std::collections::BTreeSet;

use reqwest::Method;
use serde_json::Value;

use super::{FORMATS, losses, recorded};
use crate::support::{Database, Sendoff};

const PROSE: [&str; 4] = ["description", "summary", "version", "examples"];

/// What each operation demands of its caller: its required parameters, and the required fields of its body.
fn demands(document: &Value) -> BTreeSet<(String, String)> {
    let mut demands = BTreeSet::new();
    for (path, item) in document["paths"].as_object().unwrap() {
        for (method, operation) in item.as_object().unwrap() {
            let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
            let body = &operation["requestBody"]["content"]["application/json"]["schema"];
            let body = body["$ref"].as_str().map_or(body, |name| document.pointer(&name[1..]).unwrap());
            let parameters = list(&operation["parameters"]).into_iter().filter(|it| it["required"] == true);
            let names = parameters.map(|it| it["name"].clone()).chain(list(&body["required"]));
            demands.extend(names.map(|name| (format!("{method} {path}"), name.to_string())));
            demands.insert((format!("{method} {path}"), String::new()));
        }
    }
    demands
}

/// Each metric with the names of its labels.
fn series(text: &str) -> BTreeSet<String> {
    let samples = text.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.rsplit_once(' '));
    samples.map(|(name, _)| name.split('"').step_by(2).collect()).collect()
}

#[tokio::test]
async fn no_route_parameter_field_or_metric_of_format_1_is_gone() {
    keeps_routes_and_metrics(1, 11).await;
}

#[tokio::test]
async fn no_route_parameter_field_or_metric_of_format_2_is_gone() {
    keeps_routes_and_metrics(2, 11).await;
}

async fn keeps_routes_and_metrics(format: u32, metric_count: usize) {
    let database = Database::empty().await;
    let sendoff = Sendoff::on(&database).env("ORDERS_URL", "http://127.0.0.1:9");
    let server = sendoff.config(&recorded(format, "sendoff.toml")).serve(&[]).await;
    let old: Value = serde_json::from_str(&recorded(format, "openapi.json")).unwrap();
    let new = server.get("openapi.json").await.json;
    assert_eq!(losses(&old, &new, &PROSE, false, ""), [""; 0]);
    let (old, new) = (demands(&old), demands(&new));
    let is_old = |operation: &String| old.contains(&(operation.clone(), String::new()));
    assert_eq!(new.difference(&old).find(|(operation, _)| is_old(operation)), None);

    let metrics = server.request(Method::GET, "/metrics").send().await.unwrap().text().await.unwrap();
    let old = series(&recorded(format, "metrics.txt"));
    assert_eq!((old.len(), old.difference(&series(&metrics)).next()), (metric_count, None));
}

#[tokio::test]
async fn no_command_or_flag_of_any_format_is_gone() {
    let recorded = FORMATS.map(|format| recorded(format, "flags.txt"));
    for line in BTreeSet::from_iter(recorded.iter().flat_map(|text| text.lines())) {
        let (command, flags) = line.split_once(':').unwrap();
        let help = Sendoff::new().output(&Vec::from_iter(command.split_whitespace().chain(["--help"]))).await;
        let offered: Vec<&str> = help.lines().flat_map(|line| line.split_whitespace().take(2)).collect();
        for flag in flags.split_whitespace() {
            assert!(offered.contains(&flag), "sendoff {command} has lost {flag}");
        }
    }
}
