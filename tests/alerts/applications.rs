use super::{QUICK, all_over, channel, texts};
use crate::hr::fixture::{apply, import, refusal, sample_path, staff};
use crate::support::{Database, Hook, Sendoff};

#[tokio::test]
async fn refused_and_held_imports_are_told_without_their_rows() {
    let (database, hook) = (Database::empty().await, Hook::start(200).await);
    let config = ["apps = ['hr']\n", QUICK, &channel("webhook", &hook)].concat();
    let server = Sendoff::on(&database).config(&config).serve(&[]).await;

    assert!(refusal(&server, staff(0..1, "Sales").replace(",N", ",private")).await.contains("private"));
    hook.accepts(1).await;
    apply(&server, staff(0..20, "Sales")).await;
    hook.accepts(2).await;
    let held = import(&server, "", staff(0..8, "Sales")).await.json;
    assert!(texts(&hook.accepts(3).await, "detail")[2].contains("remove 12 employees"));
    server.act(&format!("hr/imports/{}/cancel", held["id"])).await;

    all_over(&server).await;
    let told = hook.accepted();
    let titles = [
        "An HR import failed",
        "Resolved: An HR import failed",
        "An HR import is held",
        "Resolved: An HR import was held",
    ];
    assert_eq!(texts(&told, "title"), titles);
    assert!(!format!("{told:?}").contains("private"));
}

#[tokio::test]
async fn overdue_import_and_parked_record_are_told() {
    let (database, hook) = (Database::empty().await, Hook::start(200).await);
    let schedule = format!("[hr.schedule]\ncron = '0 0 29 2 *'\nfile = {:?}\n", sample_path("day1.csv"));
    let config = ["apps = ['hr']\n", &schedule, QUICK, &channel("webhook", &hook)].concat();
    let server = Sendoff::on(&database).config(&config).serve(&[]).await;

    database
        .execute("UPDATE hr.schedule SET due_at = now() - interval '1 hour', claimed_until = 'infinity'")
        .await;
    hook.accepts(1).await;
    database
        .execute(
            "INSERT INTO outbox.parked_record (consumer, fingerprint, origin, header_names, header_values, value, error)
             VALUES ('shipping', '', 'orders/0@1', '{}', '{}', 'private', 'private')",
        )
        .await;
    assert_eq!(texts(&hook.accepts(2).await, "incident_kind"), ["hr_overdue", "inbox_parked"]);

    database.execute("UPDATE hr.schedule SET claimed_until = now(); DELETE FROM outbox.parked_record").await;
    assert_eq!(all_over(&server).await.len(), 2);
}
