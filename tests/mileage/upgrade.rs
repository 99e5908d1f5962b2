use super::fixture::*;
use crate::support::{Database, Server};

#[tokio::test]
async fn ledger_of_the_first_schema_opens_whole() {
    let database = Database::new().await;
    let mut first = sqlx::migrate!("src/apps/mileage/migrations/mileage");
    first.migrations = first.migrations[..1].to_vec().into();
    first.dangerous_set_table_name("mileage.migration");
    database.execute("CREATE SCHEMA mileage").await;
    first.run(&database.pool).await.unwrap();
    database
        .execute(
            "INSERT INTO mileage.account VALUES ('1', 1000);
             INSERT INTO mileage.entry (member_id, points, balance, business_key, policy_id, event_id)
             VALUES ('1', 1000, 1000, 'signup:1', 1, gen_random_uuid())",
        )
        .await;

    let server = Server::mileage(&database).await;
    assert_eq!(server.sign_up("ada@example.com").await, 1);
    assert_eq!(server.settled().await, (1, 0));
    spend(&server, "1", 400, "order").await;
    assert_eq!(statement(&server, "1").await, ["earn 1000 1000", "spend -400 600"]);
    assert_eq!(totals(&server).await, [1000, 400, 0, 600]);
}
