use futures_util::future::join_all;

use super::fixture::*;
use crate::support::eventually;

#[tokio::test]
async fn spend_reads_a_few_lots_however_many_the_member_has() {
    let (database, server) = start().await;
    // A check would read them all.
    server.act("reconciliations").await;
    database
        .execute(
            "UPDATE outbox.reconciliation_check SET due_at = now() + interval '1 hour';
             ALTER TABLE mileage.lot SET (autovacuum_enabled = off)",
        )
        .await;
    let rows: String = (0..10_000).map(|n| format!("a,10,k{n:05},2100-01-01\n")).collect();
    assert_eq!(
        import(&server, "", format!("member_id,points,business_key,expires_at\n{rows}")).await.status,
        200
    );
    for n in 0..20 {
        assert_eq!(spend(&server, "a", 25, &format!("small-{n}")).await.status, 201);
    }
    assert_eq!(spend(&server, "a", 1000, "large").await.status, 201);
    server.stop().await;

    let count =
        |what: &str| format!("SELECT ({what})::bigint FROM pg_stat_user_tables AS lot WHERE relname = 'lot'");
    eventually("all the work is counted", async || database.count(&count("n_tup_del")).await == 150).await;
    let read = "seq_tup_read + (SELECT sum(idx_tup_read) FROM pg_stat_user_indexes WHERE relid = lot.relid)";
    let read = database.count(&count(read)).await;
    assert!(read < 3000, "21 spends read {read} lots");
    assert_eq!(lots(&database, "a").await.first_key_value(), Some((&"k00150".to_owned(), &10)));
}

#[tokio::test]
async fn spends_that_wait_for_their_accounts_leave_connections_for_signups() {
    let (database, server) = start().await;
    let rows: String = (0..20).map(|n| format!("m{n},100,k{n}\n")).collect();
    import(&server, "", format!("member_id,points,business_key\n{rows}")).await;
    let mut holder = database.pool.begin().await.unwrap();
    sqlx::query("SELECT FROM mileage.account FOR UPDATE").execute(&mut *holder).await.unwrap();

    let charge = async |n: usize| {
        // On a slow machine the wait may run out. The same key is then tried again.
        while spend(&server, &format!("m{}", n % 20), 1, &format!("spend-{n}")).await.status == 503 {}
    };
    let sign_up = async {
        let waiting = "SELECT count(*) FROM pg_stat_activity
                       WHERE datname = current_database() AND wait_event IN ('transactionid', 'tuple')";
        eventually("spends are waiting", async || database.count(waiting).await >= 2).await;
        for n in 0..10 {
            server.sign_up(&format!("{n}@example.com")).await;
            assert!(database.count(waiting).await <= 4, "a third of the pool's twelve");
        }
        holder.rollback().await.unwrap();
    };
    tokio::join!(join_all((0..100).map(charge)), sign_up);
    assert_eq!(totals(&server).await[1], 100);
}
