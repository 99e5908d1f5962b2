//! Only a message that a queue has stored is delivered.

use std::time::{Duration, Instant};

use futures_util::future::join_all;
use lapin::types::{AMQPValue, FieldTable};
use sendoff::outbox::{self, Event, Failure, NewEvent, RetryPolicy, Sink};
use sendoff::sinks::RabbitMqSink;

use super::Queue;
use crate::sinks::contract::Target;
use crate::sinks::rig::{PATIENT, Rig, event, payload_of};
use crate::support::{RabbitMq, eventually, unique};

#[tokio::test]
async fn message_is_persistent_and_routed_by_its_template() {
    let queue = Queue::shared().await;
    let mut config = queue.config();
    config.routing_key = "shop.{aggregatetype}.{type}".into();
    let rig = Rig::new(RabbitMqSink::new(&config, PATIENT).unwrap()).await;
    // As a string, either of these headers would make the broker close the channel.
    rig.enqueue([event("k", "{}").header("CC", "elsewhere").header("BCC", "elsewhere")]).await;
    rig.settled(1, 0).await;

    let message = queue.take().await.remove(0);
    assert_eq!(message.routing_key.as_str(), "shop.order.order.placed");
    assert_eq!(message.properties.delivery_mode(), &Some(2));
    assert_eq!(message.properties.kind(), &Some("order.placed".into()));
    assert_eq!(message.properties.content_type(), &Some("application/json".into()));
}

#[tokio::test]
async fn nothing_succeeds_until_the_exchange_and_its_binding_exist() {
    let queue = Queue::undeclared().await;
    let rig = Rig::new(queue.sink(PATIENT)).await;
    rig.enqueue((0..10).map(|n| event(&format!("key-{n}"), n))).await;

    rig.outage(&format!("no exchange '{}'", queue.name)).await;
    queue.rabbitmq().declare_exchange(&queue.name).await;
    rig.outage(&format!(
        "No queue is bound to the exchange \"{}\" for the routing key \"order.placed\"",
        queue.name
    ))
    .await;
    assert_eq!(rig.stats().await.pending, 10);

    let queue = queue.bound_to("order.*").await;
    rig.settled(10, 0).await;
    assert_eq!(queue.take().await.len(), 10);
}

#[tokio::test]
async fn returned_message_is_never_taken_for_its_neighbour() {
    let queue = Queue::undeclared().await.bound_to("bound").await;
    let sink = queue.sink(PATIENT);
    let events: Vec<_> =
        (0..60).map(|n| Event::new(["bound", "bound", "unbound"][n % 3], None, "{}")).collect();
    // The later rounds reuse channels that have seen a return.
    for _ in 0..3 {
        for (event, answer) in events.iter().zip(join_all(events.iter().map(|event| sink.send(event))).await)
        {
            match answer {
                Ok(()) => assert_eq!(event.event_type, "bound"),
                Err(Failure::Unavailable(_)) => assert_eq!(event.event_type, "unbound"),
                Err(other) => panic!("{other:?}"),
            }
        }
    }
    assert_eq!(queue.take().await.len(), 120);
}

fn holding_at_most(messages: i32) -> FieldTable {
    let mut limit = FieldTable::default();
    limit.insert("x-max-length".into(), AMQPValue::LongInt(messages));
    limit.insert("x-overflow".into(), AMQPValue::LongString("reject-publish".into()));
    limit
}

#[tokio::test]
async fn copies_in_the_queue_beside_a_full_one_thin_out() {
    const STUCK: usize = 20;
    let (queue, full) = (Queue::shared().await, unique("full"));
    queue.rabbitmq().bind_queue_to(&queue.name, &full, "order.*", holding_at_most(0)).await;
    let retry =
        RetryPolicy { max: 0, first_delay: Duration::from_millis(10), max_delay: Duration::from_millis(200) };
    let rig = Rig::with([outbox::Destination::sink("out", ["*"], queue.sink(PATIENT)).retry(retry)]).await;
    let began_at = Instant::now();
    rig.enqueue((0..STUCK).map(|n| event(&format!("key-{n}"), n))).await;
    let (mut copies, mut healthy) = (0, 0);
    eventually("there are 13 copies of each", async || {
        healthy += rig.enqueue([NewEvent::raw("refund.paid", "{}")]).await.len();
        copies += queue.take().await.iter().filter(|message| message.data != b"{}").count();
        copies >= 13 * STUCK
    })
    .await;
    // One every 200 ms would have taken 2 s.
    assert!(began_at.elapsed() > Duration::from_secs(5), "{copies} copies in {:?}", began_at.elapsed());
    rig.settled(healthy as i64, 0).await;

    queue.rabbitmq().delete_queue(&full).await;
    rig.settled((healthy + STUCK) as i64, 0).await;
}

#[tokio::test]
async fn full_queue_is_an_outage() {
    let queue = Queue::undeclared().await;
    queue.rabbitmq().declare_exchange(&queue.name).await;
    queue.rabbitmq().bind_queue(&queue.name, "#", holding_at_most(1)).await;
    let rig = Rig::new(queue.sink(PATIENT)).await;
    rig.enqueue([event("k", 1), event("k", 2)]).await;

    rig.outage("A queue may be full").await;
    let mut messages = queue.take().await;
    rig.settled(2, 0).await;
    messages.extend(queue.take().await);
    assert_eq!(Vec::from_iter(messages.into_iter().map(|message| message.data)), [b"1", b"2"]);
}

#[tokio::test]
async fn too_large_event_fails_alone() {
    let queue = Queue::shared().await;
    let rig = Rig::new(queue.sink(PATIENT)).await;
    outbox::set_payload_limit(&rig.database.pool, 2 << 20).await.unwrap();
    let large = event("k", payload_of(RabbitMq::SHARED_MESSAGE_LIMIT + 1));
    let ids = rig.enqueue([large].into_iter().chain((0..20).map(|n| event(&format!("key-{n}"), n)))).await;
    rig.settled(20, 1).await;

    let error = rig.refusal_of(ids[0]).await;
    assert!(error.contains("larger than"), "{error}");
    assert_eq!(queue.take().await.len(), 20);
}

#[tokio::test]
async fn type_too_long_for_amqp_is_refused_by_name() {
    let queue = Queue::shared().await;
    let rig = Rig::new(queue.sink(PATIENT)).await;
    let ids = rig.enqueue([NewEvent::raw("가".repeat(86), "{}"), NewEvent::raw("가".repeat(85), "{}")]).await;
    rig.settled(1, 1).await;
    assert_eq!(
        rig.refusal_of(ids[0]).await,
        "This event's routing key is longer than AMQP's limit of 255 bytes."
    );
}

#[tokio::test]
async fn attributes_go_under_the_names_of_both_bindings_and_neither_can_be_forged() {
    let queue = Queue::shared().await;
    let rig = Rig::new(queue.sink(PATIENT)).await;
    rig.enqueue([event("주문 7/100%", "{}").header("ce-id", "forged").header("CE-TYPE", "forged")]).await;
    rig.settled(1, 0).await;

    let [arrival] = queue.arrivals().await.try_into().unwrap();
    let under = |prefix| {
        let headers = arrival.headers.iter();
        Vec::from_iter(headers.filter_map(|(name, value)| Some((name.strip_prefix(prefix)?, value.as_str()))))
    };
    assert_eq!(under("ce-"), under("cloudEvents_"));
    assert_eq!((under("ce-").len(), arrival.headers.len()), (7, 14));
    assert!(
        under("ce-").contains(&("id", &arrival.id)) && under("ce-").contains(&("subject", "주문 7/100%"))
    );
}

#[tokio::test]
async fn bound_keys_flow_behind_a_hundred_unbound_ones() {
    let queue = Queue::undeclared().await.bound_to("order.*").await;
    let rig = Rig::with([outbox::Destination::sink("out", ["*"], queue.sink(PATIENT))]).await;
    rig.enqueue((0..100).map(|n| NewEvent::raw("refund.paid", "{}").key(format!("refund-{n}")))).await;
    rig.outage("No queue is bound").await;
    for done in [10, 20] {
        rig.enqueue((0..10).map(|n| event(&format!("key-{n}"), n))).await;
        rig.settled(done, 0).await;
    }
    assert_eq!((queue.take().await.len(), rig.stats().await.pending), (20, 100));
}
