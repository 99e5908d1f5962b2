use serde_json::Value;

use crate::support::{Api, Database};

/// Runs the checks, which must all come to an end, and gives each difference as "check subject", sorted.
pub async fn differences(api: &Api) -> Vec<String> {
    let found = api.act("reconciliations").await;
    assert_eq!(found.status, 200, "{found:?}");
    assert!(
        found.json["checks"].as_array().unwrap().iter().all(|check| check["error"].is_null()),
        "{found:?}"
    );
    let name =
        |item: &Value| format!("{} {}", item["check"].as_str().unwrap(), item["subject"].as_str().unwrap());
    let mut names: Vec<_> = found.json["differences"].as_array().unwrap().iter().map(name).collect();
    names.sort();
    names
}

/// One check, as its latest run left it.
pub async fn check(api: &Api, name: &str) -> Value {
    api.items("checks").await.into_iter().find(|check| check["name"] == name).unwrap()
}

/// Repairs all that is listed, one by one, and gives what each repair said that it would do, sorted.
pub async fn repair_all(api: &Api) -> Vec<String> {
    let mut repairs = Vec::new();
    for difference in api.items("differences").await {
        let answer = api.act(&format!("differences/{}/repair", difference["id"])).await;
        assert_eq!((answer.status, answer.json["state"].as_str()), (200, Some("repaired")), "{answer:?}");
        repairs.push(difference["repair"].as_str().unwrap().to_owned());
    }
    repairs.sort();
    repairs
}

pub const NONE: [&str; 0] = [];

/// Inserts members with no event.
pub fn smuggle(count: u32, signed_up_at: &str) -> String {
    format!(
        "INSERT INTO members.member (email, folded_email, name, signed_up_at)
         SELECT email, email, 'Smuggled', {signed_up_at}
         FROM (SELECT gen_random_uuid() || '@example.com' FROM generate_series(1, {count})) AS made_up (email)"
    )
}

/// Removes every trace of the PENDING deliveries that meet an SQL condition.
pub async fn lose(database: &Database, condition: &str) {
    let lose = format!(
        "SELECT outbox.route();
         WITH lost AS (DELETE FROM outbox.log WHERE {condition} RETURNING id)
         DELETE FROM outbox.ready_batch WHERE ids <@ ARRAY(TABLE lost)"
    );
    database.execute(&lose).await;
}
