use std::cell::Cell;

use super::{CHECK, SHIPPING, check, differences, pay, reconcile, shop};
use crate::support::Sendoff;

#[tokio::test]
async fn an_open_delivery_accounts_for_the_subject_that_its_key_is_tied_to() {
    let database = shop().await;
    let config = |more: &str| {
        format!(
            "{SHIPPING}{CHECK}{more}\n[[destinations]]\nname = 'other'\nkind = 'sql'\ntypes = ['other']\nstatement = 'SELECT'"
        )
    };
    let sendoff = Sendoff::on(&database).config(&config(""));
    sendoff.output(&["migrate"]).await;
    pay(&database, 100..=199, "'order-' || id").await;
    database
        .execute("INSERT INTO orders VALUES (99), (7); SELECT outbox.enqueue('other', 'order-7', '{}')")
        .await;
    let (code, found) = reconcile(&sendoff).await;
    assert_eq!((code, check(&found, "shipments")["in_flight"].as_i64()), (1, Some(101)));
    assert_eq!(differences(&found), ["99: It has no shipment."]);

    let subjects = async |config: &str| {
        let (_, found) = reconcile(&Sendoff::on(&database).config(config)).await;
        (differences(&found).len(), check(&found, "shipments")["error"].as_str().map(str::to_owned))
    };
    assert_eq!(subjects(&config("destinations = ['shipping']")).await, (2, None));
    assert_eq!(
        subjects(&config("").replace("shipment.' FROM", "shipment.', 'order-' || id + 1 AS key FROM")).await,
        (2, None)
    );
    assert_eq!(
        subjects(&config("destinations = ['shiping']")).await.1.unwrap(),
        "There is no destination named \"shiping\"."
    );
}

/// A few hot rows change all the time, and no key of an order has anything to do with its id.
#[tokio::test]
async fn a_healthy_system_under_load_has_no_difference() {
    let database = shop().await;
    database.execute("CREATE TABLE stock AS SELECT generate_series(1, 3) AS id, false AS is_out; CREATE TABLE listing AS TABLE stock").await;
    let hot = r#"
        [[destinations]]
        name = "listing"
        kind = "sql"
        types = ["stock.updated"]
        statement = "UPDATE listing SET is_out = ($1 #> '{payload,after,is_out}')::boolean WHERE 'stock:' || id = $1 ->> 'key'; SELECT pg_sleep(0.005)"
        [[checks]]
        name = "listing"
        claim = "The listing follows the stock"
        expected = { query = "TABLE stock" }
        actual = { query = "TABLE listing" }
        grace = "0s"
    "#;
    database.execute("ALTER TABLE stock ADD PRIMARY KEY (id); SELECT outbox.capture('stock')").await;
    let slow = SHIPPING.replace("::bigint)", "::bigint); SELECT pg_sleep(0.005)");
    let server = Sendoff::on(&database)
        .config(&format!("{slow}{}{hot}", CHECK.replace("50ms", "0s")))
        .serve(&[])
        .await;
    let is_done = Cell::new(false);
    let load = async {
        for round in (0..).take_while(|_| !is_done.get()) {
            pay(&database, 3 * round..=3 * round + 2, "md5(id::text)").await;
            database.execute("UPDATE stock SET is_out = NOT is_out; SELECT pg_sleep(0.02)").await;
        }
    };
    let checks = async {
        let mut in_flight = [0, 0];
        for run in 0.. {
            let found = server.act("reconciliations").await.json;
            assert_eq!(differences(&found), [""; 0]);
            for (total, name) in in_flight.iter_mut().zip(["shipments", "listing"]) {
                assert!(check(&found, name)["error"].is_null(), "{found}");
                *total += check(&found, name)["in_flight"].as_i64().unwrap();
            }
            assert!(run < 500, "no run met work in flight");
            if run >= 12 && !in_flight.contains(&0) {
                break;
            }
        }
        is_done.set(true);
    };
    tokio::join!(load, checks);

    server.settled().await;
    database.execute("DELETE FROM shipments WHERE order_id = 0").await;
    assert_eq!(differences(&server.act("reconciliations").await.json), ["0: It has no shipment."]);
}
