use serde_json::json;

use crate::access::fixture::{add_token, url_encoded};
use crate::mileage::fixture::start;
use crate::support::{Api, Database, eventually};

async fn found(api: &Api, text: &str) -> Vec<i64> {
    let members = api.items(&format!("members?{}", url_encoded(&[("q", text)]))).await;
    members.iter().map(|member| member["id"].as_i64().unwrap()).collect()
}

/// Members whose texts hold no digit.
async fn add_crowd(database: &Database, count: u32) {
    let insert = format!(
        "INSERT INTO members.member (email, folded_email, name)
         SELECT email, email, 'Crowd' FROM generate_series(1, {count}) AS n,
             concat(translate(n::text, '0123456789', 'bcfghjkpqw'), '@crowd.test') AS email"
    );
    database.execute(&insert).await;
}

#[tokio::test]
async fn members_are_found_by_any_part_in_any_case_and_by_id_however_old() {
    let (database, server) = start().await;
    for (name, email) in [
        ("김민준", "Minjun.Kim@Example.com"),
        ("Émile O'Zola", "emile_100%@example.com"),
        ("ΟΔΥΣΣΕΥΣ \\ (x|y)", "odysseus+2@example.org"),
    ] {
        assert_eq!(server.post("signups", json!({ "name": name, "email": email })).await.status, 201);
    }
    let searches: [(&str, &[i64]); 22] = [
        ("민준", &[1]),
        ("준", &[1]),
        ("\u{1100}\u{1175}\u{11b7}", &[1]),
        (" JUN.kim@ ", &[1]),
        ("éMILE o'z", &[2]),
        ("É", &[2]),
        ("%", &[2]),
        ("_", &[2]),
        ("οδυσσευς", &[3]),
        ("\\", &[3]),
        ("\\ (x|y)", &[3]),
        ("rg", &[3]),
        ("minjun.kim@example.com", &[1]),
        ("emile_100%@example.com", &[2]),
        ("ÈMILE o'z", &[]),
        ("example", &[3, 2, 1]),
        ("2", &[3, 2]),
        ("3", &[3]),
        (".*", &[]),
        ("':*", &[]),
        ("zola emile", &[]),
        ("99999999999999999999", &[]),
    ];
    for crowd in [0, 12_000] {
        add_crowd(&database, crowd).await;
        for (text, ids) in searches {
            assert_eq!(found(&server, text).await, ids, "{text} among {crowd}");
        }
    }
    let first = server.get("members?q=example&limit=2").await.json;
    let rest =
        server.items(&format!("members?q=example&cursor={}", first["next_cursor"].as_str().unwrap())).await;
    assert_eq!((rest.len(), &rest[0]["id"]), (1, &json!(1)));
    assert_eq!(found(&server, "CROWD").await, Vec::from_iter((11_954..=12_003).rev()));
    assert!(server.get("members?q=a%0Ab").await.problem(422).contains("control character"));
}

#[tokio::test]
async fn search_reads_the_newest_and_the_matches_but_not_the_rest() {
    let (database, server) = start().await;
    // A check would read them all.
    server.act("reconciliations").await;
    database.execute("UPDATE outbox.reconciliation_check SET due_at = now() + interval '1 hour'").await;
    server.sign_up("ada@example.com").await;
    add_crowd(&database, 40_000).await;
    assert_eq!(found(&server, "ADA@").await, [1]);
    server.stop().await;

    let scans = "SELECT idx_scan FROM pg_stat_user_indexes WHERE indexrelname = 'member_search'";
    eventually("the search is counted", async || database.count(scans).await > 0).await;
    let read = "SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_user_tables WHERE relname = 'member'";
    let read = database.count(read).await;
    assert!(read < 12_000, "it read {read} members");
}

#[tokio::test]
async fn viewer_who_may_not_see_names_searches_by_id_alone() {
    let (_database, server) = start().await;
    server.sign_up("2@example.com").await;
    let viewer = add_token(&server, "viewer", "viewer").await;
    assert_eq!((found(&viewer, "1").await, found(&viewer, "2").await), (vec![1], Vec::new()));
    viewer.get("members?q=example").await.problem(403);
}
