//! Two-phase commits, as an XA transaction manager makes them.

use super::cluster::{Cluster, START};
use super::{execute, serve};
use crate::support::{Hook, eventually};

#[tokio::test]
async fn prepared_transaction_is_delivered_in_its_place_after_restarts_of_postgresql() {
    let (cluster, hook) = (Cluster::new().await, Hook::start(200).await);
    cluster.run(&format!("echo 'max_prepared_transactions = 1' >> data/postgresql.conf\n{START}")).await;
    let server = serve(&cluster.url(), &format!("lease = '2s'\n{}", hook.as_orders())).await;
    let (pool, mut sent) = (cluster.pool(), 0);
    let enqueue = |label: &str| format!("SELECT outbox.enqueue('order.placed', 'K', '\"{label}\"')");
    // Traffic on the same key, for several renewals of the lease, takes the relay as far past it as it will go.
    let mut pass_time = async || {
        for _ in 0..8 {
            execute(&pool, &enqueue("other")).await;
            sent += 1;
            hook.accepts(sent).await;
            tokio::time::sleep(std::time::Duration::from_millis(200)).await;
        }
        sent += 1;
    };

    for mode in ["fast", "immediate"] {
        execute(&pool, &format!("BEGIN; {}; PREPARE TRANSACTION 'xa'", enqueue("prepared"))).await;
        pass_time().await;
        execute(&pool, &enqueue("other")).await;
        cluster.run(&format!("\"$BIN/pg_ctl\" stop -D data -m {mode} -t 120\n{START}")).await;
        eventually("it is ready", async || server.get("/readyz").await.status == 200).await;
        server.settled().await;
        pass_time().await;

        execute(&pool, "COMMIT PREPARED 'xa'").await;
        execute(&pool, &enqueue("after")).await;
        assert_eq!(server.settled().await.1, 0);
        let last = Vec::from_iter(hook.accepted().iter().rev().take(2).map(|request| request.json()));
        assert_eq!(last, ["after", "prepared"]);
    }
    assert!(!server.log().contains("passed over"), "{}", server.log());
}
