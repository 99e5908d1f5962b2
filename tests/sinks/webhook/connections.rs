//! Connections that die while they are kept.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use futures_util::future::{join_all, try_join_all};
use sendoff::outbox::{Event, Failure, Sink};
use tokio::io::AsyncWriteExt;
use tokio::net::TcpStream;
use tokio::sync::Barrier;

use super::raw::{Raw, request};
use crate::sinks::rig::{PATIENT, Rig, Watched, destination, event};

const OK: &[u8] = b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n";
const POOLED: usize = 100;

/// What a balancer does with a connection that it has forgotten.
#[derive(Clone, Copy)]
enum Fate {
    Reset,
    Closed,
    #[cfg(target_os = "linux")]
    PacketsDropped,
    /// The bytes are acknowledged, and go nowhere. From outside that is a slow receiver.
    Swallowed,
}

/// Makes the kernel drop this socket's packets, without a word to the sender. SYN and RST get through, since a later
/// connection may come from the same port, and a balancer would accept it.
#[cfg(target_os = "linux")]
fn drop_packets(stream: &TcpStream) {
    use nix::libc::{BPF_ABS, BPF_B, BPF_JMP, BPF_JSET, BPF_LD, BPF_RET};
    use socket2::{SockFilter, SockRef};

    const OFFSET_OF_FLAGS: u32 = 13;
    const SYN_OR_RST: u32 = 0b110;
    let filter = [
        SockFilter::new((BPF_LD | BPF_B | BPF_ABS) as u16, 0, 0, OFFSET_OF_FLAGS),
        SockFilter::new((BPF_JMP | BPF_JSET) as u16, 0, 1, SYN_OR_RST),
        SockFilter::new(BPF_RET as u16, 0, 0, u32::MAX),
        SockFilter::new(BPF_RET as u16, 0, 0, 0),
    ];
    SockRef::from(stream).attach_filter(&filter).unwrap();
}

/// Holds its first answers until a whole pool is connected, and forgets each connection after one answer.
fn forgetful(fate: Fate) -> Raw {
    let (full, count) = (Arc::new(Barrier::new(POOLED)), Arc::new(AtomicUsize::new(0)));
    Raw::serving(move |mut stream| {
        let (full, count) = (full.clone(), count.clone());
        async move {
            if request(&mut stream).await.is_none() {
                return;
            }
            if count.fetch_add(1, Ordering::SeqCst) < POOLED {
                full.wait().await;
            }
            #[cfg(target_os = "linux")]
            if matches!(fate, Fate::PacketsDropped) {
                drop_packets(&stream);
            }
            stream.write_all(OK).await.unwrap();
            request(&mut stream).await;
            match fate {
                Fate::Reset => stream.set_zero_linger().unwrap(),
                Fate::Closed => {}
                _ => std::future::pending().await,
            }
        }
    })
}

async fn nothing_fails_behind(fate: Fate) {
    let balancer = forgetful(fate);
    let (sink, answers) = Watched::new(balancer.sink(PATIENT));
    let rig = Rig::with([destination("out", sink, PATIENT).concurrency(POOLED)]).await;
    let mut sent = 0;
    // A lone event meets one dead connection among many, and a burst meets all of them.
    for count in [POOLED, 1, POOLED] {
        rig.enqueue((0..count).map(|n| event(&format!("key-{n}"), "{}"))).await;
        sent += count;
        rig.settled(sent as i64, 0).await;
        assert_eq!(answers.borrow().failures, []);
    }
}

#[tokio::test]
async fn kept_connections_that_are_reset_or_closed_fail_no_attempt() {
    nothing_fails_behind(Fate::Reset).await;
    nothing_fails_behind(Fate::Closed).await;
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn kept_connections_whose_packets_are_dropped_fail_no_attempt() {
    let balancer = forgetful(Fate::PacketsDropped);
    let sink = balancer.sink(Duration::from_secs(9));
    let event = Event::new("order.placed", None, "{}");
    for _ in 0..2 {
        let answers = join_all((0..POOLED).map(|_| sink.send(&event))).await;
        assert_eq!(answers, vec![Ok(()); POOLED]);
    }
}

#[tokio::test]
async fn connections_that_have_been_idle_are_not_tried() {
    let balancer = forgetful(Fate::Swallowed);
    let sink = balancer.sink(PATIENT);
    let event = Event::new("order.placed", None, "{}");
    try_join_all((0..POOLED).map(|_| sink.send(&event))).await.unwrap();
    tokio::time::sleep(Duration::from_secs(3)).await;
    assert_eq!(tokio::time::timeout(PATIENT, sink.send(&event)).await, Ok(Ok(())));
}

#[tokio::test]
async fn request_that_is_dropped_on_a_new_connection_counts() {
    let drops = Arc::new(AtomicUsize::new(0));
    let count = drops.clone();
    let receiver = Raw::serving(move |mut stream| {
        let count = count.clone();
        async move {
            while let Some(request) = request(&mut stream).await {
                if request.contains("poison") {
                    count.fetch_add(1, Ordering::SeqCst);
                    return;
                }
                stream.write_all(OK).await.unwrap();
            }
        }
    });
    let sink = receiver.sink(PATIENT);
    let send = async |payload| sink.send(&Event::new("order.placed", None, payload)).await;

    assert!(matches!(send(r#"{"poison": 1}"#).await, Err(Failure::Unanswered(_))));
    assert_eq!(drops.load(Ordering::SeqCst), 1);
    send("{}").await.unwrap();
    assert!(matches!(send(r#"{"poison": 1}"#).await, Err(Failure::Unanswered(_))));
    assert!(drops.load(Ordering::SeqCst) <= 3);
}
