use futures_util::future::join_all;
use serde_json::json;

use crate::support::{Database, Server, eventually};

const REFUSE: &str =
    "CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''secret cause''; END'";

async fn members_and_events(database: &Database) -> (i64, i64) {
    let members = database.count("SELECT count(*) FROM members.member").await;
    (members, database.count("SELECT count(*) FROM outbox.event").await)
}

#[tokio::test]
async fn signup_is_credited_through_its_event() {
    let database = Database::empty().await;
    let server = Server::mileage(&database).await;
    let id = server.sign_up("ada@example.com").await;
    assert_eq!(server.settled().await, (1, 0));

    let delivery = &server.items("deliveries").await[0];
    assert_eq!(
        (&delivery["type"], &delivery["key"]),
        (&json!("member.signed_up"), &json!(format!("member-{id}")))
    );
    assert_eq!(delivery["payload_preview"], format!(r#"{{"member_id":{id}}}"#));
    let mileage = server.get(&format!("members/{id}/mileage")).await.json;
    let [entry] = &mileage["entries"].as_array().unwrap()[..] else { panic!("{mileage}") };
    assert_eq!([&mileage["balance"], &entry["points"], &entry["balance"]], [1000; 3]);
    assert_eq!((&entry["policy"], &entry["event_id"]), (&json!("Signup bonus"), &delivery["event_id"]));
}

#[tokio::test]
async fn rolled_back_signup_leaves_no_event() {
    let database = Database::empty().await;
    let server = Server::mileage(&database).await;
    database.execute(REFUSE).await;
    // The first fails the commit, after both rows are written. The second fails between the two.
    for trigger in [
        "CONSTRAINT TRIGGER t AFTER INSERT ON members.member INITIALLY DEFERRED",
        "TRIGGER t BEFORE INSERT ON outbox.event",
    ] {
        database.execute("DROP TRIGGER IF EXISTS t ON members.member").await;
        database.execute(&format!("CREATE {trigger} FOR EACH ROW EXECUTE FUNCTION refuse()")).await;
        let answer = server.post("signups", json!({ "email": "ada@example.com", "name": "Ada" })).await;
        assert!(!answer.problem(500).contains("secret cause"));
        assert_eq!(members_and_events(&database).await, (0, 0));
    }
    assert!(server.log().contains("secret cause"));
}

#[tokio::test]
async fn email_is_trimmed_and_compared_without_case() {
    let database = Database::empty().await;
    let server = Server::mileage(&database).await;
    let id = server.sign_up("  Zoë@Example.com\t").await;
    assert_eq!(server.get(&format!("members/{id}")).await.json["email"], "Zoë@Example.com");

    for email in ["zoë@example.com", "ZOË@EXAMPLE.COM ", "zoe\u{308}@example.com"] {
        let answer = server.post("signups", json!({ "email": email, "name": "Zoë" })).await;
        assert_eq!(answer.problem(409), answer.json["errors"]["email"]);
    }
    assert_eq!(members_and_events(&database).await, (1, 1));
}

#[tokio::test]
async fn one_of_many_racing_signups_gets_the_address() {
    let database = Database::empty().await;
    let server = Server::mileage(&database).await;
    let signup = || server.post("signups", json!({ "email": "ada@example.com", "name": "Ada" }));
    let mut statuses: Vec<u16> = join_all((0..6).map(|_| signup())).await.iter().map(|a| a.status).collect();
    statuses.sort_unstable();
    assert_eq!(statuses, [201, 409, 409, 409, 409, 409]);
    assert_eq!(members_and_events(&database).await, (1, 1));
}

#[tokio::test]
async fn names_in_any_script_are_kept() {
    let database = Database::empty().await;
    let server = Server::mileage(&database).await;
    let longest = "한".repeat(100);
    let names =
        ["김민준", "李", "ليلى حداد", "علی\u{200c}رضا", "O'Neill; DROP TABLE x", "<b>&amp;", &longest];
    for (index, name) in names.into_iter().enumerate() {
        let signup = json!({ "email": format!("a+{index}@example.com"), "name": format!(" {name} ") });
        let id = &server.post("signups", signup).await.json["id"];
        assert_eq!(server.get(&format!("members/{id}")).await.json["name"], name);
    }
}

#[tokio::test]
async fn invalid_field_gets_its_own_message() {
    let database = Database::empty().await;
    let server = Server::mileage(&database).await;
    let (long_email, long_name) = (format!("a@{}com", "example.".repeat(40)), "한".repeat(101));
    let emails = [
        "",
        "ada",
        "ada@",
        "@example.com",
        "ada@example",
        "a b@example.com",
        "a@b@example.com",
        "a\0@example.com",
    ];
    let emails = emails.into_iter().chain(["Ada <ada@example.com>", "a@example.com\nb", &long_email]);
    let names = ["", " \t", "\u{200b}", "Ada\0", "Ada\nLovelace", "\u{202e}Ada", &long_name];

    let cases = emails.map(|email| (email, "Ada", "email", "name"));
    for (email, name, bad, good) in cases.chain(names.map(|name| ("ada@example.com", name, "name", "email")))
    {
        let answer = server.post("signups", json!({ "email": email, "name": name })).await;
        assert_eq!(answer.problem(422), answer.json["errors"][bad], "{email:?} {name:?}");
        assert!(answer.json["errors"][good].is_null());
    }
    assert_eq!(members_and_events(&database).await, (0, 0));
}

#[tokio::test]
async fn signup_works_while_the_ledger_is_broken() {
    let database = Database::empty().await;
    let server = Server::demo(&database).await;
    database.execute("ALTER TABLE mileage.account RENAME TO gone").await;
    let id = server.sign_up("ada@example.com").await;
    assert_eq!(server.settled().await, (0, 1));
    assert!(server.items("members").await[0]["balance"].is_null());

    database.execute("ALTER TABLE mileage.gone RENAME TO account").await;
    let delivery = &server.items("deliveries?status=FAILED").await[0];
    assert!(delivery["last_error"].as_str().unwrap().contains("mileage.account"), "{delivery}");
    server.act(&format!("deliveries/{}/retry", delivery["id"])).await;
    eventually("the credit arrives", async || server.balance(id).await == 1000).await;
}

#[tokio::test]
async fn signup_works_while_the_ledger_is_locked_and_read() {
    let database = Database::empty().await;
    let server = Server::mileage(&database).await;
    let lock = database.pool.begin_with("BEGIN; LOCK mileage.account, mileage.entry").await.unwrap();
    let readers = join_all((0..16).map(|_| server.get("members/1/mileage")));
    let (answers, id) = tokio::join!(readers, server.sign_up("ada@example.com"));
    assert!(answers.iter().all(|answer| answer.status == 503), "{answers:?}");

    lock.rollback().await.unwrap();
    eventually("the credit arrives", async || server.balance(id).await == 1000).await;
}
