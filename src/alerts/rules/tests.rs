use chrono::TimeDelta;

use super::*;
use crate::alerts::reading::{AppsReading, Condition, DestinationReading};

/// Every reading here is taken at the epoch.
fn ago(seconds: i64) -> Timestamp {
    Timestamp::UNIX_EPOCH - TimeDelta::seconds(seconds)
}

fn orders(destination: DestinationReading) -> Reading {
    let destinations = vec![DestinationReading { name: "orders".into(), has_relay: true, ..destination }];
    Reading { destinations, ..Reading::default() }
}

fn open(kind: IncidentKind) -> Open {
    Open {
        id: 1,
        kind,
        destination: Some("orders".into()),
        peak: 1200,
        reminders: 0,
        opened_at: ago(600),
        told_at: ago(600),
        improved_at: None,
        calm_since: None,
    }
}

fn decide(reading: &Reading, open: &[Open]) -> Vec<String> {
    let describe = |decision| match decision {
        Decision::Open(trouble) => format!("open: {}", trouble.title),
        Decision::Update(..) => "update".to_owned(),
        Decision::Remind { .. } => "remind".to_owned(),
        Decision::Calm(_) => "calm".to_owned(),
        Decision::Resolve { title, detail, .. } => format!("resolve: {title}. {detail}"),
    };
    decisions(reading, open, &Timings::default()).into_iter().map(describe).collect()
}

#[test]
fn incident_is_resolved_only_after_the_calm_has_lasted() {
    let healthy = orders(DestinationReading::default());
    let calm_for = |seconds| [Open { calm_since: Some(ago(seconds)), ..open(IncidentKind::Failed) }];
    assert_eq!(decide(&healthy, &[open(IncidentKind::Failed)]), ["calm"]);
    assert!(decide(&healthy, &calm_for(19)).is_empty());
    assert_eq!(
        decide(&healthy, &calm_for(20)),
        ["resolve: 1,200 deliveries to orders FAILED. It lasted 9 min."]
    );
    assert_eq!(
        decide(&orders(DestinationReading { failed: 1, ..Default::default() }), &calm_for(20)),
        ["update"]
    );
}

#[test]
fn retried_deliveries_keep_an_incident_open_and_open_none() {
    let replaying = orders(DestinationReading { pending: 5, retried: 5, ..Default::default() });
    assert_eq!(decide(&replaying, &[open(IncidentKind::Failed)]), ["update"]);
    assert!(decide(&replaying, &[]).is_empty());
}

#[test]
fn reminders_thin_out_and_end() {
    let failing = orders(DestinationReading { failed: 1, ..Default::default() });
    let is_reminded = |(reminders, hours): (i32, i64)| {
        let incident = Open { reminders, told_at: ago(hours * 3600), ..open(IncidentKind::Failed) };
        decide(&failing, &[incident]) == ["update", "remind"]
    };
    assert_eq!([(0, 1), (1, 4), (2, 16)].map(is_reminded), [true; 3]);
    assert_eq!([(0, 0), (1, 3), (2, 15), (3, 9999)].map(is_reminded), [false; 4]);
}

#[test]
fn outage_is_one_incident_once_it_has_lasted() {
    let down_for = |seconds, pending| {
        let (outage_since, oldest_at) = (Some(ago(seconds)), Some(ago(seconds)));
        orders(DestinationReading { outage_since, oldest_at, pending, ..Default::default() })
    };
    assert!(decide(&down_for(14, 1), &[]).is_empty());
    assert_eq!(decide(&down_for(900, 1), &[]), ["open: The destination orders is down"]);
    assert_eq!(decide(&down_for(1, 1), &[open(IncidentKind::DestinationDown)]), ["update"]);
    assert_eq!(decide(&down_for(900, 0), &[open(IncidentKind::DestinationDown)]), ["calm"]);
}

#[test]
fn old_backlog_is_excused_by_a_repair_and_not_by_an_ignored_failure() {
    let old =
        orders(DestinationReading { failed: 1, pending: 9, oldest_at: Some(ago(300)), ..Default::default() });
    let improved = |seconds| [Open { improved_at: Some(ago(seconds)), ..open(IncidentKind::Failed) }];
    assert_eq!(decide(&old, &improved(5)), ["update"]);
    assert_eq!(decide(&old, &improved(300)), ["update", "open: The backlog of orders is too old"]);
}

#[test]
fn applications_open_incidents_and_an_instance_without_them_closes_none() {
    let (kind, wrong) = (IncidentKind::HrHeld, Some((30, String::new())));
    let conditions = vec![Condition { kind, title: "It is held", past_title: "It was held", wrong }];
    let reading =
        Reading { apps: AppsReading { parked: Some(2), stalls: None, conditions }, ..Reading::default() };
    assert_eq!(decide(&reading, &[]), ["open: 2 inbox records were parked", "open: It is held"]);

    let incidents = [IncidentKind::InboxParked, IncidentKind::InboxStalled, kind]
        .map(|kind| Open { destination: None, ..open(kind) });
    assert!(decide(&Reading::default(), &incidents).is_empty());
}

#[test]
fn stuck_keys_are_an_outage_once_they_have_waited() {
    let stuck_for = |seconds, paused| {
        orders(DestinationReading { stuck: 3, stuck_since: Some(ago(seconds)), paused, ..Default::default() })
    };
    assert!(decide(&stuck_for(14, false), &[]).is_empty() && decide(&stuck_for(15, true), &[]).is_empty());
    assert_eq!(decide(&stuck_for(15, false), &[]), ["open: The destination orders is partly down"]);
    assert_eq!(decide(&stuck_for(15, false), &[open(IncidentKind::DestinationDown)]), ["update"]);
}

#[test]
fn deliveries_without_a_relay_are_reported_as_soon_as_an_outage() {
    let unserved = |served: Option<i64>, waited| {
        let mut reading = orders(DestinationReading { oldest_at: Some(ago(waited)), ..Default::default() });
        (reading.destinations[0].has_relay, reading.destinations[0].served_at) = (false, served.map(ago));
        decide(&reading, &[]).len()
    };
    assert_eq!([unserved(Some(15), 15), unserved(None, 300)], [1, 1]);
    assert_eq!([unserved(Some(14), 200), unserved(Some(200), 14), unserved(None, 200)], [0, 0, 0]);
}

#[test]
fn many_outages_are_one_incident_and_a_later_one_is_news() {
    let down_for = |seconds: &[i64]| {
        let down = |(n, &seconds)| {
            let (name, outage_since) = (format!("shop-{n}"), Some(ago(seconds)));
            DestinationReading { name, outage_since, pending: 1, has_relay: true, ..Default::default() }
        };
        Reading { destinations: seconds.iter().enumerate().map(down).collect(), ..Reading::default() }
    };
    assert_eq!(decide(&down_for(&[15; 4]), &[]).len(), 4);
    assert!(decide(&down_for(&[14; 100]), &[]).is_empty());
    assert_eq!(decide(&down_for(&[15, 14, 9, 3, 1]), &[]), ["open: 5 destinations are down"]);

    let crowd = [Open { destination: None, ..open(IncidentKind::DestinationDown) }];
    assert_eq!(decide(&down_for(&[700]), &crowd), ["update"]);
    assert_eq!(decide(&down_for(&[700, 20]), &crowd), ["update", "open: The destination shop-1 is down"]);
}
