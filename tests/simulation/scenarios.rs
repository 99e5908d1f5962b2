//! Runs that once failed, as the shrinker left them.

use crate::step::Name::{ApiHook, FileHook, OtherSql, Sql};
use crate::step::Step::{Define, Enqueue, Outage, Pause, Purge, Recover, Retention, Settle, Stop};
use crate::step::Type::{Order, Refund, Row};
use crate::step::{Batch, Definition, Name, Past, Remedy, Step};

pub const ORDERS: Definition =
    Definition { types: &[Order], tenant: None, filter: None, is_strict: false, from_earliest: false };
const EVERYTHING: Definition = Definition { types: &[Order, Refund, Row], from_earliest: true, ..ORDERS };

pub fn define(name: Name, definition: Definition) -> Step {
    Define(vec![(name, definition)])
}

pub fn orders(count: usize, keys: usize) -> Step {
    Enqueue(Batch { count, types: &[Order], keys, tenant: None })
}

fn orders_and_refunds(count: usize, keys: usize) -> Step {
    Enqueue(Batch { count, types: &[Order, Refund], keys, tenant: None })
}

async fn agrees_with_the_model(steps: &[Step]) {
    if let Err(failure) = crate::run(steps).await {
        panic!("{}", crate::describe(steps, &failure));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn past_events_go_ahead_of_live_ones_that_an_outage_holds_up() {
    agrees_with_the_model(&[
        define(ApiHook, ORDERS),
        Enqueue(Batch { count: 20, types: &[Refund], keys: 10, tenant: None }),
        Outage(ApiHook),
        orders(10, 10),
        Settle,
        define(ApiHook, EVERYTHING),
        Settle,
        Recover(ApiHook),
    ])
    .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn filtered_out_events_go_ahead_of_live_ones_that_an_outage_holds_up() {
    agrees_with_the_model(&[
        define(FileHook, Definition { filter: Some(3), from_earliest: true, ..ORDERS }),
        Outage(FileHook),
        orders_and_refunds(15, 3),
        define(FileHook, Definition { from_earliest: true, ..ORDERS }),
        Settle,
        Recover(FileHook),
    ])
    .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn wider_filter_gets_the_events_that_the_old_one_had_yet_to_judge() {
    agrees_with_the_model(&[
        define(Sql, Definition { filter: Some(2), ..ORDERS }),
        Stop,
        orders(3000, 10),
        define(Sql, Definition { from_earliest: true, ..ORDERS }),
    ])
    .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn destinations_that_one_edit_widens_each_get_the_old_unrouted_events() {
    agrees_with_the_model(&[
        define(OtherSql, ORDERS),
        orders_and_refunds(20, 3),
        Retention { is_short: true },
        Purge,
        Define(vec![(FileHook, EVERYTHING), (OtherSql, EVERYTHING)]),
    ])
    .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn backfill_does_not_repeat_an_effect_whose_delivery_is_purged() {
    agrees_with_the_model(&[
        Define(vec![(FileHook, ORDERS), (Sql, ORDERS)]),
        Pause(FileHook),
        orders(10, 3),
        Purge,
        define(Sql, EVERYTHING),
    ])
    .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn cleared_filter_leaves_out_overtaken_events_until_they_are_asked_for() {
    agrees_with_the_model(&[
        orders_and_refunds(18, 10),
        define(ApiHook, Definition { filter: Some(2), ..EVERYTHING }),
        Settle,
        define(ApiHook, EVERYTHING),
        Settle,
        Step::Backfill { to: ApiHook, past: Past::LeftOut, out_of_order: true },
    ])
    .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn waiting_events_do_not_follow_a_change_of_tenant() {
    agrees_with_the_model(&[
        define(FileHook, ORDERS),
        Pause(FileHook),
        Enqueue(Batch { count: 12, types: &[Order], keys: 10, tenant: Some("acme") }),
        define(FileHook, Definition { tenant: Some("zenith"), ..ORDERS }),
    ])
    .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn left_out_events_of_a_type_that_is_no_longer_taken_are_not_sent() {
    agrees_with_the_model(&[
        define(ApiHook, ORDERS),
        orders_and_refunds(3, 1),
        Settle,
        define(ApiHook, EVERYTHING),
        Settle,
        define(ApiHook, ORDERS),
        Step::Backfill { to: ApiHook, past: Past::LeftOut, out_of_order: true },
        Settle,
        Step::Route { only: None, to: None, out_of_order: true },
    ])
    .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn route_does_not_count_filtered_out_events_as_left_out() {
    agrees_with_the_model(&[
        define(Sql, Definition { filter: Some(2), ..ORDERS }),
        orders_and_refunds(24, 10),
        Settle,
        define(Sql, Definition { filter: Some(2), from_earliest: false, ..EVERYTHING }),
        Step::Route { only: None, to: None, out_of_order: false },
    ])
    .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn delayed_events_that_nobody_took_follow_those_that_were_committed_meanwhile() {
    agrees_with_the_model(&[
        define(ApiHook, ORDERS),
        Step::Delay(Batch { count: 3, types: &[Order, Refund], keys: 3, tenant: None }),
        Settle,
        Define(vec![(ApiHook, EVERYTHING), (Sql, EVERYTHING)]),
    ])
    .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn routed_event_stays_behind_a_waiting_one_that_came_due_with_it() {
    agrees_with_the_model(&[
        define(ApiHook, ORDERS),
        Pause(ApiHook),
        Step::Delay(Batch { count: 1, types: &[Order, Refund], keys: 1, tenant: None }),
        Step::Route { only: None, to: Some(ApiHook), out_of_order: false },
    ])
    .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn event_that_the_filter_fails_on_stays_hidden_from_a_limited_operator() {
    let strict = Definition { types: &[Order, Row], filter: Some(2), is_strict: true, ..ORDERS };
    agrees_with_the_model(&[
        define(ApiHook, strict),
        define(Sql, strict),
        orders(4, 2),
        Step::Write { row: 0, deletes: false },
        Settle,
        Step::Repair(ApiHook, Remedy::Amend),
        Step::Repair(Sql, Remedy::Discard),
    ])
    .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn row_that_does_not_fit_holds_its_key_through_a_truncation_and_a_backfill() {
    let rows = Definition { types: &[Row], ..ORDERS };
    agrees_with_the_model(&[
        define(ApiHook, Definition { filter: Some(2), ..rows }),
        Step::Write { row: 1, deletes: false },
        Step::Overflow(0),
        Step::Truncate,
        define(Sql, Definition { from_earliest: true, ..rows }),
        Settle,
        Step::Repair(Sql, Remedy::Retry),
        Settle,
        Step::Repair(ApiHook, Remedy::Amend),
    ])
    .await;
}
