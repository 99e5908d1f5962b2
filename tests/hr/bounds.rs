//! Files that are small to send and huge to read, and files that are damaged.

use std::io::{Cursor, Write};

use futures_util::future::join_all;
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::fixture::*;
use super::xlsx::{self, STYLES, header, person, text, workbook};
use crate::support::eventually;

#[tokio::test]
async fn file_of_any_shape_gets_an_answer_in_little_memory() {
    let (_database, server) = start().await;
    let one = || header() + &person(4, "1", 0);
    let sheet = |rows: String| workbook(&[("visible", rows)], STYLES);
    let shared_format = format!(
        r#"<styleSheet><numFmts><numFmt numFmtId="164" formatCode="{}"/></numFmts><cellXfs>{}</cellXfs></styleSheet>"#,
        "0".repeat(1 << 20),
        r#"<xf numFmtId="164"/>"#.repeat(5000)
    );
    let mut parts = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for n in 0..20_001 {
        let stored =
            zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        parts.start_file(n.to_string(), stored).unwrap();
        parts.write_all(b"").unwrap();
    }
    let long = "x".repeat(4000);
    let repeated = format!("{}<row>{}</row>", header(), r#"<c t="s"><v>0</v></c>"#.repeat(16_000));
    let strings = format!("<sst uniqueCount=\"4000000000\"><si><t>{long}</t></si></sst>");
    for (file, expected) in [
        (workbook(&[("visible", one())], &shared_format), "is not understood"),
        (parts.finish().unwrap().into_inner(), "limit of 20000 parts"),
        (workbook(&vec![("visible", String::new()); 1001], STYLES), "limit of 1000 sheets"),
        (sheet(one() + &format!("<row>{}</row>", text(&"x".repeat(3 << 20)))), "limit of 2 MiB"),
        (sheet(one() + &"<a>".repeat(100_000)), "nested too deeply"),
        (sheet(one() + &format!("<row>{}</row>", "<c/>".repeat(20_000))), "over 16384 cells"),
        (sheet(one() + &person(4_000_000_000, "2", 0)), "past the last of a sheet"),
        (sheet(one() + &xlsx::merges(&["A4:XFD1048576"; 100])), "Row 4 is over the limit of 1 MiB"),
        (xlsx::with(&[("visible", repeated)], STYLES, &strings, ""), "Row 4 is over the limit of 1 MiB"),
        ((HEADER.to_owned() + &",".repeat(60 << 20)).into_bytes(), "Row 2 is over the limit of 1 MiB"),
        ((HEADER.to_owned() + &",\n".repeat(1 << 20)).into_bytes(), "limit of 1048576 rows"),
    ] {
        let reason = refusal(&server, file).await;
        assert!(reason.contains(expected), "{expected}: {reason}");
    }
    // Each of these bytes is three in UTF-8.
    let euros = import(&server, "encoding=windows-1252", vec![0x80; 50_000_000]).await;
    assert!(euros.problem(422).contains("limit of 128 MiB"), "{euros:?}");
    assert!(server.peak_memory_bytes() < 512 << 20, "{}", server.peak_memory_bytes());
}

#[tokio::test]
async fn forty_large_uploads_at_once_are_not_all_held() {
    let (_database, server) = start().await;
    // It is refused by its first bytes, so that only holding it costs anything.
    let file = axum::body::Bytes::from([b"<html>".as_slice(), &vec![b' '; 60_000_000]].concat());
    let send = |_| server.request(reqwest::Method::POST, "hr/imports").body(file.clone()).send();
    // On a loaded machine, the server may give up on the rest of a body that it has refused.
    let answers: Vec<_> =
        join_all((0..40).map(send)).await.into_iter().flatten().map(|it| it.status().as_u16()).collect();
    assert!(
        answers.contains(&422) && answers.iter().all(|status| [422, 503].contains(status)),
        "{answers:?}"
    );
    assert!(server.peak_memory_bytes() < 768 << 20, "{}", server.peak_memory_bytes());
    assert_eq!(apply(&server, sample("day1.csv")).await, [6, 0, 0, 0, 0, 0]);
}

#[tokio::test]
async fn reading_stops_when_its_client_leaves_and_when_the_server_is_stopped() {
    let (database, server) = start().await;
    // Each sheet is the same part, and reading them all takes minutes without optimisation.
    let again = r#"<sheet name="Again" r:id="s0"/>"#.repeat(499);
    let slow = xlsx::with(&[("visible", "<a/>".repeat(250_000))], STYLES, "<sst/>", &again);
    // This is the last query before a file is read.
    let asked = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND query LIKE 'SELECT (layout%'";
    let begin_reading = async || {
        let mut lock = database.pool.begin().await.unwrap();
        sqlx::query("LOCK hr.import_layout").execute(&mut *lock).await.unwrap();
        let client =
            tokio::spawn(server.request(reqwest::Method::POST, "hr/imports").body(slow.clone()).send());
        let waits = format!("{asked} AND wait_event_type = 'Lock'");
        eventually("the import has its turn", async || database.count(&waits).await == 1).await;
        lock.commit().await.unwrap();
        let runs = format!("{asked} AND state = 'active'");
        eventually("the file is being read", async || database.count(&runs).await == 0).await;
        client.abort_handle()
    };
    begin_reading().await.abort();
    assert_eq!(apply(&server, sample("day1.csv")).await, [6, 0, 0, 0, 0, 0]);
    let _waiting = begin_reading().await;
    // The process cannot end while either file is still being read.
    server.signal(nix::sys::signal::Signal::SIGTERM);
    server.ended().await;
    assert_eq!(database.count("SELECT count(*) FROM hr.import").await, 1);
}

/// Cuts, repeats and inserts pieces at random.
fn damage(random: &mut TestRng, whole: &str, pieces: &[&str]) -> String {
    let mut below = |limit: usize| random.next_u32() as usize % limit;
    let mut text = whole.to_owned();
    for _ in 0..=below(3) {
        let start = text.floor_char_boundary(below(text.len() + 1));
        let end = text.floor_char_boundary(start + below(6));
        let choices = [String::new(), text[start..end].repeat(2), pieces[below(pieces.len())].to_owned()];
        text.replace_range(start..end, &choices[below(4).min(2)]);
    }
    text
}

#[tokio::test]
async fn damaged_file_is_read_or_refused_and_never_breaks_a_reader() {
    let (_database, server) = start().await;
    let pieces: Vec<_> =
        "\" , ; \r \n \t 한 é 0 99999999999 - . T _x _xD800_ [ ] \\ @ # ( e+ \u{a0} \u{0} / :"
            .split(' ')
            .collect();
    let csv = "sep=,\r\n사번,성,이름,Email,Dept,퇴사일\r\n1,한, \"새\"\"봄\",a@example.com,D,20991231\n2,B,C,,,4-Mar-20\n";
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[7; 32]);
    let (mut read, mut refused) = (0, 0);
    for round in 0..400 {
        let mut damaged = |whole: &str| damage(&mut random, whole, &pieces);
        let book = |rows: String, styles: &str| workbook(&[("visible", header() + &rows)], styles);
        let file = match round % 5 {
            0 | 1 => damaged(csv).into_bytes(),
            2 => book(damaged(&(person(4, "1", 1) + &person(5, "2", 2))), STYLES),
            3 => {
                let number = damaged("101");
                book(
                    person(4, &number, 1) + &person(5, "0", 1),
                    &xlsx::styles(&[&damaged("[Red]\"E\"00\\-0;0;0;@")]),
                )
            }
            _ => {
                let row = person(4, "1", 0).replace(">A<", &format!(">{}<", damaged("_x0041_b")));
                book(row + &person(5, "2", 0) + &xlsx::merges(&[&damaged("D4:D5")]), STYLES)
            }
        };
        let answer = import(&server, "preview=true", file).await;
        // A reader that panics is reported in the log.
        assert!(
            [200, 422].contains(&answer.status) && !server.log().contains("panicked"),
            "{round}: {answer:?}"
        );
        assert!(!answer.json.to_string().contains("is damaged, and cannot be read"), "{round}");
        *(if answer.status == 200 { &mut read } else { &mut refused }) += 1;
    }
    assert!(read > 40 && refused > 40, "{read} were read, and {refused} refused");
}
