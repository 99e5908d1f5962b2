use std::time::Duration;

use sendoff::model::{DifferenceState, PageRequest};
use sendoff::outbox::{self, Error};
use sendoff::reconcile::{self, Check, Finding, Findings, Reconciler};
use sqlx::{PgPool, PgTransaction};

use crate::support::{Database, eventually, tester};

/// Each order has an invoice. Order 13 cannot have one.
struct Invoices;

fn missing(order: i32) -> Finding {
    Finding::new(order.to_string(), "The order has no invoice.", "Write one.")
}

impl Check for Invoices {
    fn name(&self) -> &str {
        "invoices"
    }

    fn claim(&self) -> &str {
        "Each order has its invoice"
    }

    async fn find(&self, pool: &PgPool, findings: &mut Findings) -> Result<(), Error> {
        let orders = sqlx::query_scalar("SELECT id FROM orders EXCEPT SELECT id FROM invoices")
            .fetch_all(pool)
            .await?;
        assert!(!orders.contains(&666), "an order from hell");
        orders.into_iter().for_each(|order| findings.add(missing(order)));
        Ok(())
    }

    async fn repair(&self, tx: &mut PgTransaction<'_>, order: &str) -> Result<Option<Finding>, Error> {
        let insert = sqlx::query_scalar(
            "INSERT INTO invoices VALUES ($1::integer) ON CONFLICT DO NOTHING RETURNING id",
        );
        Ok(insert.bind(order).fetch_optional(&mut **tx).await?.map(missing))
    }
}

async fn shop(orders: &str) -> Database {
    let database = Database::empty().await;
    outbox::migrate(&database.pool).await.unwrap();
    let tables =
        "CREATE TABLE orders (id integer); CREATE TABLE invoices (id integer PRIMARY KEY CHECK (id <> 13))";
    database.execute(&format!("{tables}; INSERT INTO orders VALUES {orders}")).await;
    database
}

#[tokio::test]
async fn own_check_is_run_and_repaired_from_a_process_that_lacks_it() {
    let database = shop("(1), (13)").await;
    let (pool, console) = (&database.pool, Reconciler::new(database.pool.clone()));
    let service =
        tokio::spawn(Reconciler::new(pool.clone()).check(Invoices).serve(Duration::from_secs(3600)));
    eventually("both are found", async || console.run().await.unwrap().differences.len() == 2).await;

    let listed =
        async || reconcile::differences(pool, Some("invoices"), &PageRequest::default()).await.unwrap().items;
    for difference in listed().await {
        assert_eq!(console.repair(difference.id, &tester()).await.unwrap().state, DifferenceState::Requested);
    }
    eventually("both were tried", async || {
        listed().await.iter().all(|one| one.state != DifferenceState::Requested)
    })
    .await;
    assert_eq!(database.count("SELECT sum(id) FROM invoices").await, 1);
    let refused = listed().await.into_iter().find(|difference| difference.subject == "13").unwrap();
    assert!(refused.state == DifferenceState::Open && refused.error.unwrap().contains("check constraint"));
    let audited = "SELECT count(*) FROM outbox.audit WHERE (actor, action, reason) = ('tester', 'difference.repair', '1: Write one.')";
    assert_eq!(database.count(audited).await, 1);
    service.abort();
}

#[tokio::test]
async fn check_that_panics_keeps_its_differences_and_stops_no_other() {
    let database = shop("(1)").await;
    let reconciler = Reconciler::new(database.pool.clone()).check(Invoices);
    assert!(!reconciler.run().await.unwrap().is_clean());
    database.execute("INSERT INTO orders VALUES (666)").await;
    let found = reconciler.run().await.unwrap();
    let errors: Vec<_> = found.checks.iter().map(|check| check.error.as_deref()).collect();
    assert_eq!(
        (errors, found.differences.len()),
        (vec![None, Some("Panicked: an order from hell"), None], 1)
    );

    database.execute("DELETE FROM orders").await;
    assert!(reconciler.run().await.unwrap().is_clean());
}
