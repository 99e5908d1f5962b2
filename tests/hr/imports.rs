use futures_util::future::join_all;
use serde_json::json;

use super::fixture::*;
use crate::support::{Database, Sendoff, Server, eventually};

const EVENTS: &str = "SELECT count(*) FROM outbox.event";

#[tokio::test]
async fn three_days_give_the_six_kinds_of_change_and_the_directory_follows() {
    let (database, server) = start().await;
    assert_eq!(apply(&server, sample("day1.csv")).await, [6, 0, 0, 0, 0, 0]);
    assert_eq!(apply(&server, sample("day1.csv")).await, NO_CHANGE);
    assert_eq!(apply(&server, sample("day2.csv")).await, [1, 1, 0, 1, 1, 1]);
    until_equal(&server).await;
    let numbers = column(&server, "directory/users", "employee_no").await;
    assert_eq!(numbers, ["00101", "00102", "00103", "00104", "00106", "00107"]);
    assert_eq!(apply(&server, sample("day3.csv")).await, [0, 0, 1, 0, 0, 0]);

    let later = "SELECT concat_ws(' ', key, type, payload ->> 'version') FROM outbox.event
                 WHERE payload ->> 'import_id' <> '1' ORDER BY created_at";
    let expected = [
        "employee-00102 employee.modified 2",
        "employee-00103 employee.transferred 2",
        "employee-00104 employee.transferred_admin 2",
        "employee-00105 employee.removed 2",
        "employee-00107 employee.registered 1",
        "employee-00105 employee.re_registered 3",
    ];
    assert_eq!(texts(&database, later).await, expected);
    assert_eq!(server.settled().await, (12, 0));
    assert_eq!(database.count("SELECT count(*) FROM outbox.inbox WHERE consumer = 'directory'").await, 12);
    let zoe = json!({
        "employee_no": "00103", "name": "Zoë Müller", "email": "zoe@example.com",
        "department": "Marketing", "is_admin": false, "version": 2,
    });
    assert_eq!(server.items("directory/users?prefix=00103").await, [zoe]);
    assert_eq!(server.items("directory/users").await, server.items("hr/employees").await);
}

#[tokio::test]
async fn preview_applies_nothing_until_it_is_confirmed_and_then_only_once() {
    let (database, server) = start().await;
    apply(&server, sample("day1.csv")).await;
    let preview = import(&server, "preview=true", sample("day2.csv")).await.json;
    assert_eq!((&preview["status"], counts(&preview)), (&json!("previewed"), [1, 1, 0, 1, 1, 1]));
    let moved = &server.items("hr/imports/2/changes?kind=transferred").await[0];
    assert_eq!([&moved["before"]["department"], &moved["after"]["department"]], ["Sales, EMEA", "Marketing"]);
    // An import that changes nothing leaves the preview true.
    assert_eq!(apply(&server, sample("day1.csv")).await, NO_CHANGE);
    assert_eq!(database.count(EVENTS).await, 6);

    let answers = join_all([0, 1].map(|_| server.act("hr/imports/2/confirm"))).await;
    assert_eq!(answers.iter().map(|answer| answer.status).sum::<u16>(), 200 + 409);
    assert_eq!(database.count(EVENTS).await, 11);
    assert_eq!(apply(&server, sample("day2.csv")).await, NO_CHANGE);
    let audited = "SELECT action FROM outbox.audit WHERE target = 'import 2' ORDER BY id";
    assert_eq!(texts(&database, audited).await, ["import.preview", "import.confirm"]);
}

#[tokio::test]
async fn preview_cannot_be_confirmed_after_the_employees_have_changed() {
    let (database, server) = start().await;
    apply(&server, sample("day1.csv")).await;
    import(&server, "preview=true", sample("day2.csv")).await;
    apply(&server, sample("day3.csv")).await;
    let events = database.count(EVENTS).await;

    assert!(server.act("hr/imports/2/confirm").await.problem(409).contains("changed since, with import 3"));
    assert!(operator(&server).await.open("/hr/imports/2").await.text.contains("Import 3 took its place"));
    assert_eq!(database.count(EVENTS).await, events);
    assert!(server.items("hr/imports/2/changes").await.is_empty());
    server.act("hr/imports/99/confirm").await.problem(404);
}

#[tokio::test]
async fn removing_over_a_fifth_and_more_than_five_waits_for_a_person() {
    let (_database, server) = start().await;
    apply(&server, staff(0..50, "A")).await;
    assert_eq!(apply(&server, staff(0..40, "A")).await, [0, 0, 0, 0, 0, 10], "exactly 20% passes");

    let held = import(&server, "", staff(0..31, "B")).await;
    assert_eq!((held.status, &held.json["status"], &held.json["removed"]), (202, &json!("held"), &json!(9)));
    assert_eq!(server.get("hr").await.json["held"]["id"], 3);
    assert_eq!(server.items("audit").await[0]["action"], "import.hold");
    assert_eq!(column(&server, "hr/employees", "department").await, ["A"; 40]);
    assert_eq!(server.act("hr/imports/3/cancel").await.json["status"], "cancelled");
    server.act("hr/imports/3/confirm").await.problem(409);

    // The whole roster arrives after one that was cut short.
    assert_eq!(import(&server, "", staff(0..10, "A")).await.status, 202);
    assert_eq!(apply(&server, staff(0..40, "A")).await, NO_CHANGE);
    assert!(server.get("hr").await.json["held"].is_null());
    server.act("hr/imports/4/confirm").await.problem(409);

    assert_eq!(import(&server, "", staff(0..10, "A")).await.status, 202);
    assert_eq!(counts(&server.act("hr/imports/6/confirm").await.json), [0, 0, 0, 0, 0, 30]);
    assert_eq!(apply(&server, staff(0..5, "A")).await, [0, 0, 0, 0, 0, 5], "five always pass");
}

#[tokio::test]
async fn refused_roster_changes_nothing_and_is_in_the_history() {
    let (database, server) = start().await;
    apply(&server, staff(0..3, "A")).await;
    import(&server, "preview=true", "nonsense").await.problem(422);
    assert_eq!(server.get("hr").await.json["latest"]["status"], "applied");

    assert!(refusal(&server, "").await.contains("empty"));
    let reason = import(&server, "confirm=true", HEADER).await.problem(422).to_owned();
    assert!(reason.contains("no employees"), "{reason}");
    assert_eq!(column(&server, "hr/imports", "status").await, ["failed", "failed", "failed", "applied"]);
    assert_eq!(server.get("hr").await.json["latest"]["error"], reason);
    assert_eq!(database.count(EVENTS).await, 3);
    let audited = "SELECT action FROM outbox.audit WHERE target IN ('import 1', 'import 4') ORDER BY id";
    assert_eq!(texts(&database, audited).await, ["import.run", "import.refuse"]);
}

#[tokio::test]
async fn import_whose_last_event_is_refused_leaves_no_change_behind() {
    let (database, server) = start().await;
    database.execute("ALTER TABLE outbox.event ADD CHECK (key <> 'employee-00106')").await;
    import(&server, "", sample("day1.csv")).await.problem(500);

    assert_eq!(database.count(EVENTS).await, 0);
    assert!(server.items("hr/employees").await.is_empty());
    assert_eq!(column(&server, "hr/imports", "status").await, ["failed"]);
}

#[tokio::test]
async fn imports_on_two_instances_take_turns() {
    let (database, first) = start().await;
    let second = Sendoff::on(&database).config("apps = ['hr']").serve(&[]).await;
    let servers = [&first, &second].into_iter().cycle().take(6).enumerate();
    let all = join_all(servers.map(|(turn, server)| apply(server, staff(0..300, &format!("D{turn}"))))).await;

    let total = |kind: usize| all.iter().map(|counts| counts[kind]).sum::<i64>();
    assert_eq!((total(0), total(3)), (300, 1500));
    let versions = "SELECT count(DISTINCT (key, payload ->> 'version')) FROM outbox.event";
    assert_eq!(database.count(versions).await, 1800);
    until_equal(&first).await;
}

#[tokio::test]
async fn directory_ignores_older_versions_even_of_a_removed_user() {
    let (database, server) = start().await;
    apply(&server, sample("day1.csv")).await;
    apply(&server, sample("day2.csv")).await;
    server.settled().await;
    let again =
        "SELECT outbox.enqueue(type, key, payload) FROM outbox.event WHERE payload ->> 'version' = '1'";
    database.execute(again).await;

    assert_eq!(server.settled().await, (18, 0));
    assert_eq!(server.items("directory/users").await, server.items("hr/employees").await);
    assert_eq!(texts(&database, "SELECT name || email FROM directory.user WHERE is_removed").await, [""]);
}

#[tokio::test]
async fn comparison_pages_through_both_sides_and_shows_where_they_differ() {
    let (_database, server) = start().await;
    apply(&server, sample("day1.csv")).await;
    until_equal(&server).await;
    server.act("destinations/directory/pause").await;
    apply(&server, sample("day2.csv")).await;

    let status = server.get("directory").await.json;
    assert_eq!(json!([status["employees"], status["users"], status["is_equal"]]), json!([6, 6, false]));
    let (mut cursor, mut versions) = (Some(String::new()), Vec::new());
    while let Some(after) = cursor {
        let page = server.get(&format!("directory/comparison?limit=2&cursor={after}")).await.json;
        let pairs = page["items"].as_array().unwrap().iter();
        versions.extend(pairs.map(|pair| json!([pair["hr"]["version"], pair["directory"]["version"]])));
        cursor = page["next_cursor"].as_str().map(str::to_owned);
    }
    assert_eq!(json!(versions), json!([[1, 1], [2, 1], [2, 1], [2, 1], [null, 1], [1, 1], [1, null]]));
}

#[tokio::test]
async fn demo_rosters_do_what_they_say() {
    let database = Database::empty().await;
    let server = Server::demo(&database).await;
    let mut outcomes = Vec::new();
    for name in column(&server, "demo/rosters", "file_name").await {
        let download = server.request(reqwest::Method::GET, &format!("demo/rosters/{name}")).send();
        let answer = import(&server, "", download.await.unwrap().bytes().await.unwrap()).await;
        outcomes.push((answer.status, if answer.status < 300 { counts(&answer.json) } else { NO_CHANGE }));
    }
    let expected = [
        (200, [10, 0, 0, 0, 0, 0]),
        (200, [1, 1, 0, 1, 1, 1]),
        (200, [0, 0, 1, 0, 0, 0]),
        (202, [0, 0, 0, 0, 0, 9]),
        (422, NO_CHANGE),
    ];
    assert_eq!(outcomes, expected);
}

#[tokio::test]
async fn old_preview_with_no_changes_leaves_a_newer_held_import_waiting() {
    let (_database, server) = start().await;
    apply(&server, staff(0..20, "A")).await;
    import(&server, "preview=true", staff(0..20, "A")).await;
    assert_eq!(import(&server, "", staff(0..5, "A")).await.status, 202);
    assert_eq!(counts(&server.act("hr/imports/2/confirm").await.json), NO_CHANGE);

    assert_eq!(server.get("hr").await.json["held"]["id"], 3);
    assert_eq!(counts(&server.act("hr/imports/3/confirm").await.json), [0, 0, 0, 0, 0, 15]);
}

#[tokio::test]
async fn hr_pages_say_when_the_directory_has_failed_deliveries() {
    let (database, server) = start().await;
    let browser = operator(&server).await;
    assert!(!browser.open("/hr").await.text.contains("needs you"));
    database.execute("SELECT outbox.enqueue('employee.modified', 'employee-1', '{}')").await;
    eventually("it has failed", async || server.get("directory").await.json["failed"] == 1).await;
    for path in ["/hr", "/hr/directory"] {
        let page = browser.open(path).await.text;
        assert!(page.contains("The directory needs you") && page.contains("destination=directory"), "{page}");
    }
}
