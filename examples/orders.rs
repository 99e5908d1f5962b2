//! A producer and an in-process handler. Each run places an order, and the handler ships it once.
//!
//!     DATABASE_URL=postgres://... cargo run --example orders --no-default-features --features engine

use std::time::Duration;

use anyhow::Context;
use sendoff::outbox::{self, Destination, Event, Failure, Handler, NewEvent, Relay};
use serde::{Deserialize, Serialize};
use sqlx::{PgPool, PgTransaction};

#[derive(Serialize, Deserialize)]
struct OrderPlaced {
    order_id: i64,
}

/// The order and its event commit together, or neither does.
async fn place_order(pool: &PgPool, item: &str) -> anyhow::Result<i64> {
    let mut tx = pool.begin().await?;
    let insert = sqlx::query_scalar("INSERT INTO orders (item) VALUES ($1) RETURNING id").bind(item);
    let order_id = insert.fetch_one(&mut *tx).await?;
    let event = NewEvent::new("order.placed", &OrderPlaced { order_id })?.key(format!("order-{order_id}"));
    outbox::enqueue(&mut tx, &event).await?;
    tx.commit().await?;
    Ok(order_id)
}

struct Shipping;

impl Handler for Shipping {
    /// What is written through `tx` commits together with the delivery's SUCCESS.
    async fn handle(&self, tx: &mut PgTransaction<'_>, events: &[Event]) -> Result<(), Failure> {
        for event in events {
            let OrderPlaced { order_id } = event.parse()?;
            sqlx::query("INSERT INTO shipments (order_id) VALUES ($1)")
                .bind(order_id)
                .execute(&mut **tx)
                .await?;
        }
        Ok(())
    }
}

pub async fn run(database_url: &str) -> anyhow::Result<()> {
    let pool = PgPool::connect(database_url).await?;
    outbox::migrate(&pool).await?;
    sqlx::raw_sql(
        "CREATE TABLE IF NOT EXISTS orders (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, item text NOT NULL);
         CREATE TABLE IF NOT EXISTS shipments (order_id bigint NOT NULL REFERENCES orders)",
    )
    .execute(&pool)
    .await?;

    // With a pool of its own, the relay never keeps a producer waiting for a connection.
    let relay = Relay::new(PgPool::connect(database_url).await?)
        .destination(Destination::handler("shipping", ["order.placed"], Shipping))
        .start()
        .await?;

    let order_id = place_order(&pool, "teapot").await?;
    let shipment = || sqlx::query("SELECT FROM shipments WHERE order_id = $1").bind(order_id);
    while shipment().fetch_optional(&pool).await?.is_none() {
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    println!("Order {order_id} was placed and shipped.");
    relay.shutdown().await;
    Ok(())
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    run(&std::env::var("DATABASE_URL").context("Set DATABASE_URL to a PostgreSQL database")?).await
}
