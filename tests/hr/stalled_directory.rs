use super::arrangement::{Arrangement, TOKEN};
use crate::alerts::QUICK;
use crate::support::{Hook, Kafka, eventually};

/// Where a batch of records names its compression.
const CODEC: u64 = 22;

#[tokio::test]
async fn record_that_a_separate_directory_cannot_read_is_told_with_its_cause_and_no_payload() {
    let (kafka, hook) = (Kafka::shared().await, Hook::start(200).await);
    let both = Arrangement::new(kafka).await;
    kafka.produce(&both.topic, Some("private"), &[], b"private").await;
    let partition = kafka.records(&both.topic).await[0].partition;
    let log = kafka.log(&both.topic, partition);
    log.set_byte(CODEC, 4);

    let directory = both.start_directory().await;
    let cause = format!(
        "cannot read {}/{partition} at offset 0. The record there cannot be decompressed.",
        both.topic
    );
    eventually("the directory has noticed", async || {
        sendoff::inbox::stalls(&both.directory.pool).await.unwrap().concat().contains(&cause)
    })
    .await;
    let alerts = format!("{QUICK}[[alerts]]\nkind = 'webhook'\nurl = '{}'", hook.url);
    let server = both.start_server_with(&directory.url, TOKEN, &alerts).await;
    let opening = hook.accepts(1).await[0].json();
    assert_eq!(opening["incident_kind"], "inbox_stalled");
    assert!(opening["detail"].as_str().unwrap().contains(&cause), "{opening}");
    assert!(server.items("inbox").await[1]["stalls"][0].as_str().unwrap().contains(&cause));

    log.set_byte(CODEC, 0);
    eventually("the recovery is told", async || {
        let is_recovery = |told: serde_json::Value| {
            told["type"] == "alert.recovery" && told["incident_kind"] == "inbox_stalled"
        };
        hook.accepted().iter().any(|request| is_recovery(request.json()))
    })
    .await;
    assert!(!format!("{:?}", hook.accepted()).contains("private"));
}
