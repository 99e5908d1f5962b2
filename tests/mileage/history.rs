use serde_json::json;

use super::fixture::*;
use crate::support::Sendoff;

const SAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/mileage-history.csv");
const HEADER: &str = "member_id,points,business_key\n";

#[tokio::test]
async fn import_can_be_rerun_and_nobody_is_credited_again() {
    let (database, server) = start().await;
    let cli = Sendoff::on(&database);
    assert!(
        cli.output(&["mileage", "import", SAMPLE, "--preview"]).await.starts_with("Would import 5 entries")
    );
    assert_eq!(totals(&server).await, [0; 4]);
    assert!(
        cli.output(&["mileage", "import", SAMPLE])
            .await
            .starts_with("Imported 5 entries, worth 1,740 points.")
    );
    let again = import(&server, "", std::fs::read(SAMPLE).unwrap()).await;
    assert_eq!(again.json, json!({ "imported": 0, "skipped": 5, "points": 0 }));

    save(&server, "mileage/policies", order_policy(json!({}))).await;
    assert_eq!(server.sign_up("ada@example.com").await, 1);
    complete_order(&database, "A-1001", json!(1), json!(12_000)).await;
    assert_eq!(server.settled().await, (2, 0));
    assert_eq!(statement(&server, "1").await, ["earn 1000 1000", "earn 120 1120", "spend -80 1040"]);
    assert_eq!(server.get("members/1/mileage").await.json["expiring"][0]["points"], 40);
    assert_eq!(server.act("reconciliations").await.json["differences"], json!([]));
}

#[tokio::test]
async fn history_as_a_spreadsheet_saves_it_reads_as_a_clean_one() {
    let (_database, server) = start().await;
    let newest_first = "\u{feff}Points export;;;\r\n\r\nCreated at (UTC);Member ID;Business key;Points;Note\r\n\
        2025-03-01 09:00:00+09; =\"007\" ;c;\u{2212}1 200,00;\r\n;;;;\r\n2025-03-01;007;b;\"1,000\";x\r\n2025-01-01;007;a;500.0;\r\n";
    assert_eq!(import(&server, "", newest_first).await.json["imported"], 3);
    assert_eq!(statement(&server, "007").await, ["earn 500 500", "earn 1000 1500", "spend -1200 300"]);
    let korean = [HEADER.as_bytes(), b"\xb1\xe8,5,k"].concat();
    assert!(import(&server, "", korean.clone()).await.problem(422).contains("encoding"));
    import(&server, "encoding=euc-kr", korean).await;
    assert_eq!(statement(&server, "김").await, ["earn 5 5"]);
}

#[tokio::test]
async fn one_bad_row_refuses_the_whole_file_and_is_named() {
    let (_database, server) = start_with_member().await;
    // More rows than one transaction takes.
    let good: String = (0..2500).map(|n| format!("m{n},10,k{n}\n")).collect();
    for (last, cause) in [
        ("z,1.000,z", "Row 2502, column B (points)"),
        ("1.23457E+11,5,z", "format the column as text"),
        ("z,5,", "column C (business_key): it is empty"),
        ("z,5,z,0", "past the header's end"),
        ("z,5,k7", "Rows 9 and 2502 have the same business_key"),
        ("z,-5,z", "Row 2502: The member has 0 points"),
        ("1,999,signup:1", "for another member or amount"),
    ] {
        let answer = import(&server, "", format!("{HEADER}{good}{last}")).await;
        assert!(answer.problem(422).contains(cause), "{answer:?}");
    }
    assert!(
        import(&server, "", "member_id,points\n1,5").await.problem(422).contains("column for business_key")
    );
    assert_eq!(totals(&server).await, [1000, 0, 0, 1000]);
    assert_eq!(import(&server, "", format!("{HEADER}{good}")).await.json["imported"], 2500);
}

#[tokio::test]
async fn korean_dates_are_read_and_doubtful_ones_refused() {
    let (_database, server) = start().await;
    assert_eq!(import(&server, "", include_str!("histories/history-korean-dates.csv")).await.status, 200);
    let times: Vec<_> = entries(&server, "1").await.iter().map(|entry| entry["created_at"].clone()).collect();
    assert_eq!(times, ["2025-03-01T00:00:00Z", "2025-03-02T14:30:00Z", "2025-03-03T00:00:00Z"]);

    let file = |member: usize, time: &str| {
        format!("member_id,points,business_key,created_at\nm{member},1,k{member},{time}")
    };
    let spellings = [
        ("2025년 3월 1일", "2025-03-01T00:00:00Z"),
        ("2025년 3월 1일 토요일 오후 2시 30분", "2025-03-01T14:30:00Z"),
        ("2025.03.02.(일) 09:05", "2025-03-02T09:05:00Z"),
        ("2025. 3. 1. 오전 12:05:09", "2025-03-01T00:05:09Z"),
        ("2025/3/1 12:05 pm", "2025-03-01T12:05:00Z"),
        ("20250301143005", "2025-03-01T14:30:05Z"),
        ("2025. 3. 1. 09:00 KST", "2025-03-01T00:00:00Z"),
    ];
    for (n, (spelling, time)) in spellings.into_iter().enumerate() {
        assert_eq!(import(&server, "", file(n, spelling)).await.status, 200, "{spelling}");
        assert_eq!(entries(&server, &format!("m{n}")).await[0]["created_at"], time, "{spelling}");
    }
    for doubtful in
        ["25. 3. 1.", "03/01/2025", "250301", "20251301", "2025. 3. 1. 오전 14:00", "2025. 3. 1. 10:00-05"]
    {
        assert!(
            import(&server, "", file(99, doubtful)).await.problem(422).contains("column D"),
            "{doubtful}"
        );
    }
}

#[tokio::test]
async fn expiry_date_is_used_and_ignored_columns_are_named() {
    let (database, server) = start().await;
    let answer = import(&server, "", include_str!("histories/history-expiry-date.csv")).await;
    assert_eq!(answer.json, json!({ "imported": 1, "skipped": 0, "points": 100 }));
    server.act("mileage/expiry").await;
    assert_eq!(statement(&server, "8").await, ["earn 100 100", "expiry -100 0"]);

    let file = "member_id,points,Tier,business_key,Valid to\nx,5,gold,k,2030-01-01";
    let preview = import(&server, "preview=true", file).await;
    assert_eq!(preview.json["ignored_columns"], json!(["column C (Tier)", "column E (Valid to)"]));
    let cli = Sendoff::on(&database);
    std::fs::write(cli.path("history.csv"), file).unwrap();
    let said = cli.output(&["mileage", "import", cli.path("history.csv").to_str().unwrap()]).await;
    assert!(
        said.starts_with("Ignoring column C (Tier).\nIgnoring column E (Valid to).\nImported 1"),
        "{said}"
    );
}

#[tokio::test]
async fn one_members_long_history_imports_and_reconciles_with_or_without_dates() {
    let (_database, server) = start().await;
    // Each spend looks past all the lots, which had expired by then, to the lasting points.
    let rows = |n| format!("a,2,earn{n},2020-01-01,2020-06-01\na,-1,spend{n},2021-01-01,\n");
    let rows: String = (0..5000).map(rows).collect();
    let dated =
        format!("member_id,points,business_key,created_at,expires_at\na,6000,first,2019-01-01,\n{rows}");
    assert_eq!(import(&server, "", dated).await.json["imported"], 10_001);
    let undated = "member_id,points,business_key,expires_at,kind\n\
        b,1000,b1,,\nb,100,b2,2020-01-01,\nb,-80,b3,,\nb,-5,b4,,expiry";
    assert_eq!(import(&server, "", undated).await.json["imported"], 4);
    while server.act("mileage/expiry").await.json["has_more"] == true {}
    assert_eq!(totals(&server).await, [17_100, 5080, 10_020, 2000]);
    assert_eq!(server.act("reconciliations").await.json["differences"], json!([]));
}
