use crate::hr::fixture::{apply, import, staff, start};
use crate::support::{Sendoff, eventually};

const CHANGES: &str = "SELECT count(*) FROM hr.change";
const INBOX: &str = "SELECT count(*) FROM outbox.inbox";

#[tokio::test]
async fn old_changes_and_inbox_rows_go_once_their_retentions_are_set() {
    let (database, server) = start().await;
    apply(&server, staff(0..100, "A")).await;
    apply(&server, staff(0..103, "A")).await;
    import(&server, "preview=true", staff(0..105, "A")).await;
    server.settled().await;
    server.stop().await;
    database
        .execute(
            "UPDATE hr.import SET updated_at = now() - interval '3 days' WHERE id <> 2;
             UPDATE outbox.inbox SET received_at = now() - interval '3 days';
             INSERT INTO outbox.inbox
             SELECT consumer, gen_random_uuid(), now() - days * interval '1 day'
             FROM unnest('{billing, shipping}'::text[]) AS consumer, generate_series(0, 99, 3) AS days",
        )
        .await;

    let config = "apps = ['hr']\ninbox_retention = '2d'\n[hr]\nretention = '2d'";
    let server = Sendoff::on(&database).config(config).serve(&[]).await;
    eventually("both are purged", async || {
        (database.count(CHANGES).await, database.count(INBOX).await) == (5, 2)
    })
    .await;
    assert_eq!(server.get("hr/imports/1").await.json["registered"], 100);
    assert_eq!(server.act("hr/imports/3/confirm").await.json["registered"], 2);
}

#[tokio::test]
async fn a_retention_of_nothing_is_refused() {
    let url = "postgres://127.0.0.1:1/none";
    let complaint = Sendoff::new()
        .env("DATABASE_URL", url)
        .config("inbox_retention = '0s'")
        .complaint(&["migrate"])
        .await;
    assert!(complaint.contains("a retention must be between 1s and 100 years"), "{complaint}");
}
