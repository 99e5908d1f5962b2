use std::time::Duration;

use crate::support::Database;

#[path = "../../examples/orders.rs"]
#[expect(dead_code, reason = "its main function only reads DATABASE_URL")]
mod example;

#[tokio::test]
async fn each_run_of_the_rust_example_ships_one_order() {
    let database = Database::empty().await;
    for runs in 1..=2 {
        tokio::time::timeout(Duration::from_secs(120), example::run(&database.url)).await.unwrap().unwrap();
        assert_eq!(database.count("SELECT count(*) FROM shipments").await, runs);
    }
}
