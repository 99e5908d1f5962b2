use std::ops::Range;

use reqwest::Method;
use serde_json::Value;

use crate::access::fixture::{Browser, add_user};
use crate::support::{Answer, Api, Database, Sendoff, Server, eventually};

pub const HEADER: &str = "employee_no,name,email,department,is_admin\n";
pub const NO_CHANGE: [i64; 6] = [0; 6];

pub fn sample_path(name: &str) -> String {
    format!("{}/tests/hr/rosters/{name}", env!("CARGO_MANIFEST_DIR"))
}

pub fn sample(name: &str) -> Vec<u8> {
    std::fs::read(sample_path(name)).unwrap()
}

/// A roster of these numbers, all in one department.
pub fn staff(numbers: Range<u32>, department: &str) -> String {
    let row = |number| format!("{number:06},Person {number},p{number}@example.com,{department},N\n");
    HEADER.to_owned() + &numbers.map(row).collect::<String>()
}

/// A server with HR and the directory in its own process.
pub async fn start() -> (Database, Server) {
    let database = Database::empty().await;
    let server = Sendoff::on(&database).config("apps = ['hr']").serve(&[]).await;
    (database, server)
}

/// Stops the clock for servers that start later. They ask the database, where this function comes first.
pub async fn stop_clock(database: &Database, utc: &str) {
    let path = format!("ALTER DATABASE \"{}\" SET search_path = public, pg_catalog", database.name);
    database.execute(&path).await;
    let clock =
        format!("CREATE OR REPLACE FUNCTION public.now() RETURNS timestamptz RETURN '{utc}Z'::timestamptz");
    database.execute(&clock).await;
}

pub async fn operator(server: &Server) -> Browser {
    add_user(server, "olga", "operator").await;
    Browser::logged_in(server, "olga").await
}

pub async fn import(api: &Api, query: &str, roster: impl Into<reqwest::Body>) -> Answer {
    Answer::to(api.request(Method::POST, &format!("hr/imports?{query}")).body(roster)).await
}

/// Imports a roster that must be applied, and gives its counts.
pub async fn apply(api: &Api, roster: impl Into<reqwest::Body>) -> [i64; 6] {
    let answer = import(api, "", roster).await;
    assert_eq!((answer.status, answer.json["status"].as_str()), (200, Some("applied")), "{answer:?}");
    counts(&answer.json)
}

/// Imports a roster that must be refused, and gives the reason.
pub async fn refusal(api: &Api, roster: impl Into<reqwest::Body>) -> String {
    import(api, "", roster).await.problem(422).to_owned()
}

/// Registered, modified, re-registered, transferred, transferred admin and removed.
pub fn counts(import: &Value) -> [i64; 6] {
    ["registered", "modified", "re_registered", "transferred", "transferred_admin", "removed"]
        .map(|kind| import[kind].as_i64().unwrap_or_else(|| panic!("{import}")))
}

pub async fn until_equal(api: &Api) {
    eventually("the directory equals HR", async || api.get("directory").await.json["is_equal"] == true).await;
}

/// One field of every item of a list.
pub async fn column(api: &Api, path: &str, field: &str) -> Vec<String> {
    api.items(path).await.iter().map(|item| item[field].as_str().unwrap().to_owned()).collect()
}

pub async fn texts(database: &Database, sql: &'static str) -> Vec<String> {
    sqlx::query_scalar(sql).fetch_all(&database.pool).await.unwrap()
}
