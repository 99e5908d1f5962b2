//! Random operations run at once on two servers. Their entries, in the ledger's order, must then be what a
//! simple model makes of them.

use std::collections::{BTreeMap, HashMap};

use chrono::{DateTime, TimeDelta, Utc};
use futures_util::future::join_all;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use super::fixture::*;
use crate::support::{Api, Database, Server, eventually};

const MEMBERS: [&str; 2] = ["a", "b"];
const LASTING: DateTime<Utc> = DateTime::<Utc>::MAX_UTC;

/// An expiry, and the key of the credit that has it. All points that never expire are one lot.
type Lot = (DateTime<Utc>, String);

#[derive(Default)]
struct Model {
    lots: BTreeMap<Lot, i64>,
    /// What each entry so far added to each lot.
    moves: HashMap<i64, Vec<(Lot, i64)>>,
    expired: HashMap<Lot, i64>,
    /// For each point that a credit's reversal took from elsewhere: that entry, the credit's lot and the other.
    swaps: Vec<(i64, Lot, Lot)>,
}

impl Model {
    /// Takes from `first`, and then soonest expiry first.
    fn take(&self, mut points: i64, first: Option<&Lot>) -> Vec<(Lot, i64)> {
        let mut lots: Vec<_> = self.lots.iter().collect();
        lots.sort_by_key(|(lot, _)| Some(*lot) != first);
        let mut moves = Vec::new();
        for (lot, held) in lots {
            moves.push((lot.clone(), -points.min(*held)));
            points -= points.min(*held);
        }
        assert_eq!(points, 0, "the balance covers it");
        moves
    }

    /// Where one point goes that the entry `taken_by` took from `lot`.
    fn home(&mut self, lot: &Lot, taken_by: i64) -> Lot {
        let swap = self.swaps.iter().position(|(id, wanted, _)| *id > taken_by && wanted == lot);
        match swap.map(|index| self.swaps.remove(index)) {
            Some((id, _, other)) => self.home(&other, id),
            None => lot.clone(),
        }
    }

    fn apply(&mut self, entry: &Value) {
        let time = |name: &str| entry[name].as_str().map(|at| at.parse::<DateTime<Utc>>().unwrap());
        let (kind, points) = (entry["kind"].as_str().unwrap(), entry["points"].as_i64().unwrap());
        let due = self.lots.first_key_value().filter(|(lot, _)| Some(lot.0) <= time("created_at"));
        let due = due.map(|(lot, points)| (lot.clone(), *points));
        assert!(due.is_none() || matches!(kind, "earn" | "expiry"), "points had expired before {entry}");
        let (id, reverses) = (entry["id"].as_i64().unwrap(), entry["reverses"].as_i64());
        let original = reverses.map(|id| self.moves[&id].clone());
        let each_point = |moves: &[(Lot, i64)]| -> Vec<Lot> {
            moves.iter().rev().flat_map(|(lot, points)| vec![lot.clone(); -points as usize]).collect()
        };
        let moves = match (kind, original.as_deref()) {
            ("expiry", _) => {
                let (lot, points) = due.expect("a lot is due");
                *self.expired.entry(lot.clone()).or_default() += points;
                vec![(lot, -points)]
            }
            (_, Some([(lot, credited @ 1..)])) => {
                let moves = self.take(credited - self.expired.get(lot).unwrap_or(&0), Some(lot));
                let others = each_point(&moves).into_iter().filter(|other| other != lot);
                self.swaps.extend(others.map(|other| (id, lot.clone(), other)));
                moves
            }
            (_, Some(debit)) => {
                each_point(debit).iter().map(|lot| (self.home(lot, reverses.unwrap()), 1)).collect()
            }
            _ if points < 0 => self.take(-points, None),
            _ => {
                let lot =
                    time("expires_at").map(|at| (at, entry["business_key"].as_str().unwrap().to_owned()));
                vec![(lot.unwrap_or((LASTING, String::new())), points)]
            }
        };
        for (lot, points) in &moves {
            *self.lots.entry(lot.clone()).or_default() += points;
        }
        self.lots.retain(|_, points| *points != 0);
        let sums = [moves.iter().map(|(_, points)| points).sum::<i64>(), self.lots.values().sum()];
        assert_eq!(json!([entry["points"], entry["balance"]]), json!(sums), "{entry}");
        self.moves.insert(id, moves);
    }
}

/// Gives the entries that it was answered with, and the number of orders that it completed.
async fn client(api: &Api, database: &Database, seed: u64) -> (Vec<Value>, usize) {
    let (mut random, mut made, mut orders) = (StdRng::seed_from_u64(seed), Vec::new(), 0);
    for step in 0..50 {
        let (member, points) = (MEMBERS[random.random_range(0..2)], random.random_range(1..400));
        // Now and then clients share a key.
        let key = if random.random_ratio(1, 8) { format!("shared-{step}") } else { format!("{seed}-{step}") };
        let soon = TimeDelta::milliseconds(random.random_range(100..1500));
        let (answer, asked) = match random.random_range(0..10) {
            0 => {
                complete_order(database, &format!("{seed}-{step}"), json!(member), json!(points * 100)).await;
                orders += 1;
                continue;
            }
            1 | 2 => (adjust(api, member, points, &key, json!(Utc::now() + soon)).await, Some(points)),
            3 => (adjust(api, member, points, &key, json!(Utc::now() + soon * 100_000)).await, Some(points)),
            4 => (adjust(api, member, -points, &key, Value::Null).await, Some(-points)),
            5..8 => (spend(api, member, points, &key).await, Some(-points)),
            _ => (reverse(api, &json!(random.random_range(1..5 + step * 4)), &key).await, None),
        };
        match answer.status {
            200 | 201 => {
                assert!(asked.is_none_or(|points| answer.json["points"] == points), "{answer:?}");
                made.push(answer.json);
            }
            404 | 409 => {}
            _ => assert!(answer.problem(422).contains("in the future"), "{answer:?}"),
        }
    }
    (made, orders)
}

#[tokio::test(flavor = "multi_thread")]
async fn random_concurrent_operations_agree_with_a_simple_model() {
    let (database, first) = start().await;
    let servers = [first, Server::mileage(&database).await];
    let api = &servers[0];
    save(api, "mileage/policies", order_policy(json!({ "expires_after_days": 1 }))).await;
    for member in MEMBERS {
        complete_order(&database, member, json!(member), json!(50_000)).await;
    }
    api.settled().await;
    let clients = join_all((0..8).map(|seed| client(&servers[seed % 2], &database, seed as u64))).await;
    api.settled().await;
    let short_lived = "SELECT count(*) FROM mileage.lot WHERE expires_at < now() + interval '1 minute'";
    eventually("the short-lived points have expired", async || {
        api.act("mileage/expiry").await;
        database.count(short_lived).await == 0
    })
    .await;

    let (mut all, mut outstanding) = (Vec::new(), 0);
    for member in MEMBERS {
        let (mut model, entries) = (Model::default(), entries(api, member).await);
        entries.iter().for_each(|entry| model.apply(entry));
        all.extend(entries);
        outstanding += model.lots.values().sum::<i64>();
        model.lots.retain(|lot, _| lot.0 != LASTING);
        let lots = sqlx::query_as("SELECT expires_at, credit, points FROM mileage.lot WHERE member_id = $1");
        let lots: Vec<(_, _, i64)> = lots.bind(member).fetch_all(&database.pool).await.unwrap();
        assert_eq!(
            lots.into_iter().map(|(at, credit, points)| ((at, credit), points)).collect::<BTreeMap<_, _>>(),
            model.lots
        );
    }
    assert_eq!(totals(api).await[3], outstanding);
    assert_eq!(api.act("reconciliations").await.json["differences"], json!([]));

    // Each entry was somebody's answer, order or expiry, and each answer is an entry.
    let of_kinds = |kinds: &[&str]| -> BTreeMap<_, _> {
        let chosen = all.iter().filter(|entry| kinds.iter().any(|kind| entry["kind"] == *kind));
        chosen.map(|entry| (entry["id"].as_i64(), entry["balance"].as_i64())).collect()
    };
    let answered = clients
        .iter()
        .flat_map(|(made, _)| made)
        .map(|entry| (entry["id"].as_i64(), entry["balance"].as_i64()));
    assert_eq!(of_kinds(&["spend", "adjustment", "reversal"]), answered.collect());
    assert_eq!(
        of_kinds(&["earn"]).len(),
        MEMBERS.len() + clients.iter().map(|(_, orders)| orders).sum::<usize>()
    );
    assert!(
        ["spend", "reversal"].iter().all(|kind| of_kinds(&[kind]).len() > 5),
        "the run covers too little"
    );
}
