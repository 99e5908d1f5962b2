//! Responses as servers really write them.

use sendoff::outbox::{Event, Failure, Sink};
use sendoff::sinks::{WebhookConfig, WebhookSink};
use tokio::io::AsyncWriteExt;
use tokio::sync::watch;

use super::raw::{Raw, request};
use crate::sinks::rig::PATIENT;

/// A sink, and a receiver that answers with whatever bytes it is given.
struct Script {
    sink: WebhookSink,
    response: watch::Sender<Vec<u8>>,
    receiver: Raw,
}

impl Script {
    fn new() -> Self {
        let (response, given) = watch::channel(Vec::new());
        let receiver = Raw::serving(move |mut stream| {
            let given = given.clone();
            async move {
                request(&mut stream).await;
                let response = given.borrow().clone();
                stream.write_all(&response).await.ok();
            }
        });
        Self { sink: receiver.sink(PATIENT), response, receiver }
    }

    async fn answer(&self, response: impl Into<Vec<u8>>) -> Result<(), Failure> {
        self.response.send_replace(response.into());
        self.sink.send(&Event::new("order.placed", None, "{}")).await
    }

    /// What the error shows of the body of a 400.
    async fn shown(&self, headers: &str, body: &[u8]) -> String {
        let response = [format!("HTTP/1.1 400 Bad Request\r\n{headers}\r\n\r\n").as_bytes(), body].concat();
        let reason = self.answer(response).await.unwrap_err().to_string();
        reason.strip_prefix("The webhook answered 400 Bad Request").unwrap()[1..].trim().to_owned()
    }
}

#[tokio::test]
async fn sloppy_headers_do_not_hide_the_status() {
    let script = Script::new();
    let (many, long) = ("Set-Cookie: a=b\r\n".repeat(4900), format!("X: {}\r\n", "a".repeat(90_000)));
    let headers: [&[u8]; 13] = [
        b"X: folded\r\n over\r\n\tlines\r\n",
        b"X : space before the colon\r\n",
        b"X Y(z): not a name\r\n",
        b": no name\r\n",
        b"no colon\r\n",
        b" X: indented\r\n",
        b"X: control \x01\x7f\r\n",
        b"X\xe9: caf\xe9\r\n",
        b"X: bare line feed\n",
        b"Content-Length: 0\r\n",
        b"Transfer-Encoding: identity\r\n",
        many.as_bytes(),
        long.as_bytes(),
    ];
    for (n, header) in headers.into_iter().enumerate() {
        let response = |status: &str| {
            [b"HTTP/1.1 ", status.as_bytes(), b"\r\n", header, b"Content-Length: 0\r\n\r\n"].concat()
        };
        assert_eq!(script.answer(response("200 OK")).await, Ok(()), "for case {n}");
        assert!(matches!(script.answer(response("422")).await, Err(Failure::Reject(_))), "for case {n}");
    }
}

#[tokio::test]
async fn response_that_cannot_be_read_is_no_outage_and_another_protocol_is_no_success() {
    let script = Script::new();
    for head in [
        "HTTP/1.1 200 OK\r\nContent-Length: 5\r\nContent-Length: 0",
        "HTTP/1.1 200 OK\r\nContent-Length: none",
        "HTTP/1.1 200 OK\r\nX: bare\rreturn",
        "HTTP/1.0 200 OK\r\nTransfer-Encoding: chunked",
        "HTTP/1.1  200 OK",
        "HTTP/2 200",
        "http/1.1 500 Oops",
        &format!("HTTP/1.1 200 OK{}", "\r\nX: a".repeat(40_000)),
    ] {
        let answer = script.answer(format!("{head}\r\n\r\n")).await;
        assert!(matches!(&answer, Err(Failure::Retry(why)) if why.contains("cannot be read")), "{answer:?}");
    }
    for other in [&b"SSH-2.0-OpenSSH_9.2\r\n"[..], b"\x15\x03\x03\x00\x02\x02\x32", b"OK", b""] {
        let answer = script.answer(other).await;
        assert!(matches!(answer, Err(Failure::Unanswered(_))), "{answer:?}");
    }
}

#[tokio::test]
async fn retry_after_counts_in_every_form() {
    let script = Script::new();
    let longest = f64::from(u32::MAX);
    for (value, expected) in [
        ("Sun, 06 Nov 1994 08:50:07 GMT", 30.0),
        ("Sunday, 06-Nov-94 08:50:07 GMT", 30.0),
        ("Sun Nov  6 08:50:07 1994", 30.0),
        ("Sun, 6 Nov 1994 17:50:07 +0900", 30.0),
        ("Sun, 06 Nov 1994 08:50:07 UTC", 30.0),
        ("1994-11-06T08:50:07.500Z", 30.5),
        ("784111807", 30.0),
        ("784111807000", 30.0),
        (" \t30 ", 30.0),
        ("\r\n 30", 30.0),
        ("\"30\"", 30.0),
        ("+30", 30.0),
        ("1.5", 1.5),
        ("30s", 30.0),
        ("30 seconds", 30.0),
        ("500ms", 0.5),
        ("5, 30", 30.0),
        ("soon\r\nRetry-After: 5\r\nRetry-After: 30", 30.0),
        ("Sun, 06 Nov 1994 08:50:07 GMT, Sun, 06 Nov 1994 08:50:07 GMT", 30.0),
        ("99999999999999999999999999", longest),
        ("1e999", longest),
        ("784111700", 0.0),
        ("NaN", 0.0),
        ("inf", 0.0),
        ("", 0.0),
    ] {
        let response =
            format!("HTTP/1.1 429\r\nDate: Sun Nov  6 08:49:37 1994\r\nRetry-After: {value}\r\n\r\n");
        let wait = match script.answer(response).await {
            Err(Failure::Throttled { retry_after, .. }) => retry_after.as_secs_f64(),
            Err(Failure::Unavailable(_)) => 0.0,
            other => panic!("{other:?}"),
        };
        assert_eq!(wait, expected, "for {value:?}");
    }
}

#[tokio::test]
async fn retry_after_pauses_only_for_a_status_that_is_about_the_receiver() {
    let script = Script::new();
    let answer = async |status| script.answer(format!("HTTP/1.1 {status}\r\nRetry-After: 5\r\n\r\n")).await;
    for status in [401, 403, 429, 502, 503, 504, 509, 522, 529, 530] {
        assert!(matches!(answer(status).await, Err(Failure::Throttled { .. })), "for {status}");
    }
    for status in [408, 413, 425, 500] {
        assert!(matches!(answer(status).await, Err(Failure::Retry(_))), "for {status}");
    }
    assert!(matches!(answer(404).await, Err(Failure::Reject(_))));
    assert_eq!(answer(202).await, Ok(()));
}

#[tokio::test]
async fn error_body_shows_as_text_or_not_at_all() {
    let script = Script::new();
    let page = "<!DOCTYPE html>\n<HTML><head><style>p > b { color: red }</style><script>if (a<b) go()</script>\n\
                <!-- a > b --></head><body><h1 class=x>Blocked</h1>\n<p>Tom &amp; 김&#39;s</p><a href=";
    let gzip = b"\x1f\x8b\x08\0\0\0\0\0\0\x03\xcb\xcb\x07\0\x87\x7a\x89\x67\x02\0\0\0";
    let cases: [(&str, &[u8], &str); 13] = [
        ("Content-Type: application/json", br#"{"error": "a < b"}"#, r#"{"error": "a < b"}"#),
        ("Content-Type: text/plain; charset=ISO-8859-1", b"caf\xe9", "café"),
        ("Content-Type: text/plain;charset=\"euc-kr\"", b"\xbf\xc0\xb7\xf9", "오류"),
        ("Content-Type: text/plain; charset=utf-16", b"\xff\xfen\0o\0", "no"),
        ("Content-Type: text/plain; charset=nonsense", "오류".as_bytes(), "오류"),
        ("Content-Type: text/plain", &"오류".as_bytes()[..5], "오"),
        ("Content-Type: text/html", page.as_bytes(), "Blocked Tom & 김's"),
        ("X: no type", page.as_bytes(), "Blocked Tom & 김's"),
        ("Content-Type: text/html", b"total < 0", "total < 0"),
        ("Content-Encoding: gzip", gzip, ""),
        ("X: no coding", gzip, ""),
        ("Content-Type: application/x-protobuf", b"\x08\x03\x12\x02no", ""),
        ("Content-Type: text/plain", b"\xbf\xc0\xb7\xf9", ""),
    ];
    for (headers, body, expected) in cases {
        assert_eq!(script.shown(headers, body).await, expected, "for {headers}");
    }
}

#[tokio::test]
async fn secrets_stay_hidden_however_a_page_spells_them() {
    let mut script = Script::new();
    let mut config = WebhookConfig::new(format!(
        "{}/hush-path?a=1&key=hush%2Bquery",
        script.receiver.url.replace("//", "//ann:hush-password@")
    ));
    config.secret = Some("whsec_aHVzaGh1c2hodXNo".into());
    config.headers.insert("X-Token".into(), "hush-token-1234567890".into());
    script.sink = WebhookSink::new(&config, PATIENT).unwrap();

    let utf16: Vec<_> = "hush-password".bytes().flat_map(|byte| [byte, 0]).collect();
    let cases: [(&str, &[u8], &str); 8] = [
        ("X: json", br#""\/hook\/hush-path""#, r#""\/[hidden]\/[hidden]""#),
        ("X: short", b"No hook at /hook or %2Fhook%3Fa=1", "No hook at /[hidden] or %2F[hidden]%3F[hidden]"),
        ("X: longer word", b"See /hooks?a=12", "See /hooks?a=12"),
        ("Content-Type: text/html", b"<p>a=1&amp;key=hush+query</p>", "[hidden]"),
        ("Content-Type: text/plain; charset=utf-16le", &utf16, "[hidden]"),
        ("X: login", b"Basic YW5uOmh1c2gtcGFzc3dvcmQ=", "Basic [hidden]"),
        ("X: key", b"expected whsec_aHVzaGh1c2hodXNo", "expected [hidden]"),
        ("X: cut short", b"got hush-token-123", "got [hidden]"),
    ];
    for (headers, body, expected) in cases {
        assert_eq!(script.shown(headers, body).await, expected, "for {headers}");
    }
}

#[tokio::test]
async fn path_stays_hidden_in_another_letter_case() {
    let mut script = Script::new();
    let config = WebhookConfig::new(format!("{}/T0Ab/XoxbSecretPath9/Éclair", script.receiver.url));
    script.sink = WebhookSink::new(&config, PATIENT).unwrap();
    for (body, expected) in [
        ("No route /t0ab/xoxbsecretpath9/éclair", "No route /[hidden]/[hidden]/[hidden]"),
        ("Unknown XOXBSECRETPATH9 Here", "Unknown [hidden] Here"),
        ("Got xoxbsecretp", "Got [hidden]"),
    ] {
        assert_eq!(script.shown("X: case", body.as_bytes()).await, expected);
    }
}
