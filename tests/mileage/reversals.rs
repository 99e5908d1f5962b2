//! Histories of one member, against a model in which every point is a coin of its own.

use std::collections::BTreeMap;

use chrono::{TimeDelta, Utc};
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};

use super::fixture::*;
use crate::support::{Api, Database};

const FAR: &str = "2100-01-01T00:00:00Z";
const NEVER: Value = Value::Null;

#[tokio::test]
async fn reversing_a_spent_credit_and_its_spend_in_either_order_leaves_the_lasting_points() {
    let (database, server) = start_with_member().await;
    for (round, order) in [[0, 1], [1, 0]].into_iter().enumerate() {
        let credit = adjust(&server, "1", 500, &format!("credit-{round}"), json!(FAR)).await;
        let entries = [credit, spend(&server, "1", 500, &format!("spend-{round}")).await];
        for index in order {
            let undo = reverse(&server, &entries[index].json["id"], &format!("undo-{round}-{index}")).await;
            assert_eq!(undo.status, 201, "{undo:?}");
        }
        assert_eq!((server.balance(1).await, lots(&database, "1").await), (1000, BTreeMap::new()));
    }
}

#[tokio::test]
async fn two_reversals_do_not_make_expiring_points_last_either() {
    let (database, server) = start_with_member().await;
    let spent = spend(&server, "1", 1000, "before").await.json;
    adjust(&server, "1", 1000, "gift", json!(FAR)).await;
    reverse(&server, &json!(1), "undo-signup").await;
    adjust(&server, "1", 70, "lasting", NEVER).await;
    let later = spend(&server, "1", 70, "after").await.json;
    reverse(&server, &later["id"], "undo-after").await;
    assert_eq!(lots(&database, "1").await, BTreeMap::new(), "the reversal never missed these points");
    reverse(&server, &spent["id"], "undo-before").await;
    assert_eq!(lots(&database, "1").await, [("request:gift".to_owned(), 1000)].into());
    assert_eq!(server.balance(1).await, 1070);
}

#[derive(Clone, Copy, Debug)]
enum Step {
    /// With the days after which it expires.
    Credit(usize, Option<usize>),
    Spend(usize),
    AdjustDown(usize),
    /// One of the entries that are not yet reversed, counted round and round.
    Reverse(usize),
    PassADay,
}

fn histories() -> impl Strategy<Value = Vec<Step>> {
    let step = prop_oneof![
        4 => (1..9_usize, 0..4_usize).prop_map(|(points, days)| Step::Credit(points, Some(days))),
        2 => (1..9_usize).prop_map(|points| Step::Credit(points, None)),
        4 => (1..12_usize).prop_map(Step::Spend),
        1 => (1..6_usize).prop_map(Step::AdjustDown),
        6 => (0..100_usize).prop_map(Step::Reverse),
        1 => Just(Step::PassADay),
    ];
    proptest::collection::vec(step, 12..30)
}

/// The last day on which a coin is good, and the step that minted it. All lasting coins are alike.
type Coin = (usize, usize);
const LASTING: Coin = (usize::MAX, 0);

enum Deed {
    Credit(Coin, usize),
    Debit(Vec<Coin>),
}

#[derive(Default)]
struct Model {
    today: usize,
    purse: Vec<Coin>,
    expired: Vec<Coin>,
    /// The step of a reversal, the coin that it wanted, and the one that it took in its place.
    swaps: Vec<(usize, Coin, Coin)>,
    swaps_undone: usize,
}

impl Model {
    fn take(&mut self, count: usize, first: Option<Coin>) -> Option<Vec<Coin>> {
        self.purse.sort_by_key(|coin| (Some(*coin) != first, *coin));
        (count <= self.purse.len()).then(|| self.purse.drain(..count).collect())
    }

    fn put_back(&mut self, coin: Coin, taken_at: usize) {
        match self.swaps.iter().position(|(step, wanted, _)| *step > taken_at && *wanted == coin) {
            Some(index) => {
                let (step, _, other) = self.swaps.remove(index);
                self.swaps_undone += 1;
                self.put_back(other, step);
            }
            None => self.purse.push(coin),
        }
    }

    /// Gives whether it can be done.
    fn reverse(&mut self, deed: &Deed, made_at: usize, step: usize) -> bool {
        match *deed {
            Deed::Debit(ref coins) => coins.iter().rev().for_each(|coin| self.put_back(*coin, made_at)),
            Deed::Credit(coin, count) => {
                let count = count - self.expired.iter().filter(|other| **other == coin).count();
                let Some(taken) = self.take(count, Some(coin)).filter(|_| count > 0) else { return false };
                let others = taken.into_iter().rev().filter(|other| *other != coin);
                self.swaps.extend(others.map(|other| (step, coin, other)));
            }
        }
        true
    }

    fn expire(&mut self) {
        let today = self.today;
        self.expired.extend(self.purse.extract_if(.., |coin| coin.0 < today));
    }

    fn lots(&self, member: &str) -> BTreeMap<String, i64> {
        let mut lots = BTreeMap::new();
        for (_, step) in self.purse.iter().filter(|coin| **coin != LASTING) {
            *lots.entry(format!("request:{member}-{step:02}")).or_default() += 1;
        }
        lots
    }
}

/// Plays a history on the ledger and the model, and then undoes it all. Gives the model.
async fn play(database: &Database, api: &Api, member: &str, history: &[Step]) -> Model {
    import(api, "", format!("member_id,points,business_key\n{member},6,{member}")).await;
    let (mut model, began) = (Model { purse: vec![LASTING; 6], ..Model::default() }, Utc::now());
    let mut open: Vec<(Value, usize, Deed)> = Vec::new();
    for (n, &step) in history.iter().enumerate() {
        let key = format!("{member}-{n:02}");
        let made = match step {
            Step::Credit(points, days) => {
                let coin = days.map_or(LASTING, |days| (model.today + days, n));
                model.purse.extend(vec![coin; points]);
                let at = days.map(|days| began + TimeDelta::hours(24 * days as i64 + 12));
                Some((
                    adjust(api, member, points as i64, &key, json!(at)).await,
                    Some(Deed::Credit(coin, points)),
                ))
            }
            Step::Spend(points) => Some((
                spend(api, member, points as i64, &key).await,
                model.take(points, None).map(Deed::Debit),
            )),
            Step::AdjustDown(points) => {
                let answer = adjust(api, member, -(points as i64), &key, NEVER).await;
                Some((answer, model.take(points, None).map(Deed::Debit)))
            }
            Step::Reverse(_) if open.is_empty() => None,
            Step::Reverse(choice) => {
                let index = choice % open.len();
                let (id, made_at, deed) = &open[index];
                let is_done = model.reverse(deed, *made_at, n);
                let status = reverse(api, id, &key).await.status;
                assert_eq!(status, if is_done { 201 } else { 409 }, "step {n} of {history:?}");
                if is_done {
                    open.remove(index);
                }
                None
            }
            Step::PassADay => {
                model.today += 1;
                pass_a_day(database, api, member).await;
                None
            }
        };
        if let Some((answer, deed)) = made {
            assert_eq!(answer.status, if deed.is_some() { 201 } else { 409 }, "step {n} of {history:?}");
            open.extend(deed.map(|deed| (answer.json["id"].clone(), n, deed)));
        }
        model.expire();
        let expected = (model.purse.len() as i64, model.lots(member));
        assert_eq!(holdings(database, member).await, expected, "step {n} of {history:?}");
    }

    // This needs no model: with everything undone, the member has just the lasting points that they began with.
    open.sort_by_key(|(.., deed)| matches!(deed, Deed::Credit(..)));
    for (id, ..) in &open {
        reverse(api, id, &format!("undo-{id}")).await;
    }
    assert_eq!(holdings(database, member).await, (6, BTreeMap::new()), "undoing {history:?}");
    model
}

async fn holdings(database: &Database, member: &str) -> (i64, BTreeMap<String, i64>) {
    let balance = format!("SELECT balance FROM mileage.account WHERE member_id = '{member}'");
    (database.count(&balance).await, lots(database, member).await)
}

#[tokio::test]
async fn seeded_histories_agree_with_a_model_of_coins_and_can_be_undone_whole() {
    let (database, server) = start().await;
    let (mut runner, mut swaps_undone, mut expired) = (TestRunner::deterministic(), 0, 0);
    for n in 0..40 {
        let history = histories().new_tree(&mut runner).unwrap().current();
        let model = play(&database, &server, &format!("m{n}"), &history).await;
        swaps_undone += model.swaps_undone;
        expired += model.expired.len();
    }
    assert!(swaps_undone > 15 && expired > 15, "the histories cover too little: {swaps_undone}, {expired}");
    assert_eq!(server.act("reconciliations").await.json["differences"], json!([]));
}
