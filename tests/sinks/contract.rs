//! What every sink promises.

use std::collections::{BTreeMap, HashSet};
use std::sync::Mutex;
use std::time::Duration;

use sendoff::model::{EventId, Status};
use sendoff::outbox::{Event, Failure, NewEvent, RetryPolicy, Sink};

use super::rig::{BRIEF, PATIENT, Rig, Watched, destination, event, payload_of};
use crate::support::eventually;

/// The far side of a sink.
pub trait Target {
    type Sink: Sink;

    async fn shared() -> Self;
    /// One that may be killed.
    async fn private() -> Self;
    fn sink(&self, timeout: Duration) -> Self::Sink;
    fn kill(&mut self);
    async fn restart(&mut self);
    /// All that has come, each key in its order.
    async fn arrivals(&self) -> Vec<Arrival>;
    /// The header that carries a CloudEvents attribute.
    fn header_of(attribute: &str) -> String;
}

#[derive(Debug, PartialEq)]
pub struct Arrival {
    pub id: String,
    pub key: Option<String>,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

impl Arrival {
    /// Every value under this name, in any letter case.
    fn header(&self, name: &str) -> Vec<&str> {
        let named = self.headers.iter().filter(|(other, _)| other.eq_ignore_ascii_case(name));
        named.map(|(_, value)| value.as_str()).collect()
    }
}

macro_rules! contract_tests {
    ($target:ty) => {
        $crate::sinks::contract::contract_tests!(
            $target,
            payloads_arrive_byte_for_byte,
            headers_describe_the_event_and_cannot_be_forged,
            repeat_has_the_same_id_and_bytes,
            each_key_arrives_in_order,
            outage_spends_no_retries_and_ends_by_itself,
            kill_in_mid_stream_loses_and_reorders_nothing
        );
    };
    ($target:ty, $($test:ident),+) => {
        $(
            #[tokio::test]
            async fn $test() {
                $crate::sinks::contract::$test::<$target>().await;
            }
        )+
    };
}
pub(crate) use contract_tests;

pub async fn payloads_arrive_byte_for_byte<T: Target>() {
    let target = T::shared().await;
    let rig = Rig::new(target.sink(PATIENT)).await;
    let largest = payload_of(sendoff::outbox::DEFAULT_PAYLOAD_LIMIT as usize);
    let payloads = [" {\"z\": 1.10,\r\n\t\"a\":1e400, \"a\": \"김\\uae40 🙂\"} ", "null", &largest];
    let ids = rig.enqueue(payloads.map(|payload| event("주문 7/100%", payload))).await;
    rig.settled(3, 0).await;

    let arrivals = target.arrivals().await;
    assert_eq!(arrivals.len(), 3);
    for ((arrival, id), payload) in arrivals.iter().zip(ids).zip(payloads) {
        assert_eq!((&arrival.id, arrival.key.as_deref()), (&id.to_string(), Some("주문 7/100%")));
        assert!(arrival.body == payload.as_bytes(), "the payload of {} bytes changed", payload.len());
    }
}

pub async fn headers_describe_the_event_and_cannot_be_forged<T: Target>() {
    const TRACE: &str = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01";
    let target = T::shared().await;
    let rig = Rig::new(target.sink(PATIENT)).await;
    let keyless = NewEvent::raw("order.placed", "{}")
        .header("traceparent", TRACE)
        .header(T::header_of("tenant"), "acme")
        .header(T::header_of("id"), "forged")
        .header(T::header_of("type").to_uppercase(), "forged")
        .header(T::header_of("subject"), "forged");
    let id = rig.enqueue([keyless]).await[0].to_string();
    rig.settled(1, 0).await;

    let [arrival] = target.arrivals().await.try_into().unwrap();
    let attribute = |name| arrival.header(&T::header_of(name));
    assert_eq!((&arrival.id, &arrival.key), (&id, &None));
    assert_eq!(attribute("id"), [id]);
    assert_eq!(attribute("specversion"), ["1.0"]);
    assert_eq!(attribute("source"), ["sendoff"]);
    assert_eq!(attribute("type"), ["order.placed"]);
    assert_eq!(attribute("subject"), [""; 0]);
    assert_eq!(attribute("tenant"), ["acme"]);
    assert_eq!(arrival.header("traceparent"), [TRACE]);
    let time = chrono::DateTime::parse_from_rfc3339(attribute("time")[0]).unwrap();
    assert_eq!(time, rig.deliveries(Status::Success).await[0].created_at);
}

/// Loses the answer to each event's first send, as a crash just then would.
struct Forgetful<S>(S, Mutex<HashSet<EventId>>);

impl<S: Sink> Sink for Forgetful<S> {
    async fn send(&self, event: &Event) -> Result<(), Failure> {
        self.0.send(event).await?;
        let is_first = self.1.lock().unwrap().insert(event.id);
        if is_first { Err(Failure::Retry("The answer was lost.".into())) } else { Ok(()) }
    }
}

pub async fn repeat_has_the_same_id_and_bytes<T: Target>() {
    let target = T::shared().await;
    let sink = Forgetful(target.sink(PATIENT), Mutex::default());
    let retry = RetryPolicy { first_delay: Duration::from_millis(10), ..Default::default() };
    let rig = Rig::with([destination("out", sink, PATIENT).retry(retry)]).await;
    let id = rig.enqueue([event("k", r#"{"b": 1,  "a": 2}"#)]).await[0].to_string();
    rig.settled(1, 0).await;

    let sent: Vec<_> =
        target.arrivals().await.into_iter().map(|arrival| (arrival.id, arrival.body)).collect();
    assert_eq!(sent, vec![(id, br#"{"b": 1,  "a": 2}"#.to_vec()); 2]);
}

const KEYS: usize = 20;

/// Events numbered from zero within each key.
fn stream(per_key: usize) -> impl Iterator<Item = NewEvent> {
    (0..per_key * KEYS).map(|n| event(&format!("key-{}", n % KEYS), n / KEYS))
}

/// Checks that the first arrivals of each key are whole and in order. Repeats may come at any time.
fn assert_stream(arrivals: Vec<Arrival>, per_key: usize) {
    let mut seen = HashSet::new();
    let mut by_key = BTreeMap::<_, Vec<usize>>::new();
    for arrival in arrivals.into_iter().filter(|arrival| seen.insert(arrival.id.clone())) {
        by_key.entry(arrival.key).or_default().push(serde_json::from_slice(&arrival.body).unwrap());
    }
    assert_eq!(Vec::from_iter(by_key.into_values()), vec![Vec::from_iter(0..per_key); KEYS]);
}

pub async fn each_key_arrives_in_order<T: Target>() {
    let target = T::shared().await;
    let rig = Rig::new(target.sink(PATIENT)).await;
    rig.enqueue(stream(25)).await;
    rig.settled(500, 0).await;

    let arrivals = target.arrivals().await;
    assert_eq!(arrivals.len(), 500);
    assert_stream(arrivals, 25);
}

pub async fn outage_spends_no_retries_and_ends_by_itself<T: Target>() {
    let mut target = T::private().await;
    target.kill();
    let (sink, answers) = Watched::new(target.sink(BRIEF));
    let rig = Rig::with([destination("out", sink, BRIEF)]).await;
    rig.enqueue(stream(2)).await;

    rig.outage("127.0.0.1").await;
    let before = answers.borrow().failures.len();
    eventually("a probe has failed too", async || answers.borrow().failures.len() > before).await;
    assert!(answers.borrow().failures.iter().all(|failure| matches!(failure, Failure::Unavailable(_))));
    assert_eq!(rig.stats().await.pending, 40);

    target.restart().await;
    rig.settled(40, 0).await;
    assert!(rig.deliveries(Status::Success).await.iter().all(|delivery| delivery.retry_count == 0));
    assert_stream(target.arrivals().await, 2);
}

pub async fn kill_in_mid_stream_loses_and_reorders_nothing<T: Target>() {
    let mut target = T::private().await;
    let (sink, mut answers) = Watched::new(target.sink(BRIEF));
    let rig = Rig::with([destination("out", sink, BRIEF)]).await;
    rig.enqueue(stream(50)).await;

    // The relay shares this thread, so it gets no further between the count and the kill.
    let under_way = tokio::time::timeout(PATIENT, answers.wait_for(|answers| answers.delivered >= 200));
    let delivered = under_way.await.unwrap().unwrap().delivered;
    target.kill();
    assert!(delivered < 1000);
    rig.outage("").await;

    target.restart().await;
    rig.settled(1000, 0).await;
    assert_stream(target.arrivals().await, 50);
}
