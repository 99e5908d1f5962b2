//! A short fault run, and the proof that its checker can fail.

mod run;

use clap::Parser;
use run::{Report, Settings};

/// Runs take turns, since several at once starve each other on a small machine.
async fn run_with(name: &str, flags: &str) -> Report {
    static TURN: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());
    let _turn = TURN.lock().await;
    let logs = format!("{}/chaos-{name}", env!("CARGO_TARGET_TMPDIR"));
    let binary = std::env::var("SENDOFF_BIN").unwrap_or(env!("CARGO_BIN_EXE_sendoff").to_owned());
    let fixed = ["chaos", "--seed", "1", "--binary", &binary, "--logs", &logs];
    let report = run::run(&Settings::parse_from(fixed.into_iter().chain(flags.split(' ')))).await.unwrap();
    println!("{report}");
    report
}

/// Gives the names of the counts that rose.
async fn sabotaged(name: &str) -> Vec<&'static str> {
    let destinations = if name == "capture" { "captured" } else { "webhook,mileage" };
    let flags = format!(
        "--sabotage {name} --events 1000 --faults 0 --lease 1 --no-purge --destinations {destinations}"
    );
    let report = run_with(name, &flags).await;
    assert!(!report.failures().is_empty() && report.troubles.is_empty());
    report
        .findings
        .counts()
        .into_iter()
        .filter(|(_, found)| !found.is_empty())
        .map(|(name, _)| name)
        .collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn every_kind_of_fault_leaves_all_five_counts_at_zero() {
    let report = run_with("short", "--events 3000 --faults 16 --lease 2").await;
    assert_eq!(report.failures(), [""; 0]);
    assert_eq!((report.faults.len(), report.resumptions.len()), (14, 1));
    assert_eq!(report.findings.traffic.values().filter(|traffic| traffic.committed > 0).count(), 6);
    for operation in ["definition changes", "backfills"] {
        assert!(report.operations[operation] > 1, "{operation}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn broken_fencing_is_reported() {
    assert_eq!(sabotaged("fencing").await, ["credited twice", "counts wrong"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn broken_key_order_is_reported() {
    assert_eq!(sabotaged("key-order").await, ["out of order"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn dropped_deliveries_are_reported() {
    assert_eq!(sabotaged("routing").await, ["lost", "counts wrong"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn events_that_nobody_committed_are_reported() {
    assert_eq!(sabotaged("atomicity").await, ["phantom", "counts wrong"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn changes_that_are_not_captured_are_reported() {
    assert_eq!(sabotaged("capture").await, ["lost", "counts wrong"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn run_of_the_operations_alone_takes_each_of_them() {
    let report =
        run_with("operations", "--events 2000 --faults 0 --lease 2 --destinations changing,captured").await;
    assert_eq!(report.failures(), [""; 0]);
    for operation in ["definition changes", "backfills", "resends", "amendments"] {
        assert!(report.operations[operation] > 0, "{operation}");
    }
}
