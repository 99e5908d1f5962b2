//! The breaker against a model that keeps the whole history, and works each answer out from that.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Input {
    Success { had_missed: bool },
    Refusal,
    Miss { is_singled_out: bool, retry_after_secs: u64 },
    Probe,
}

fn input() -> impl Strategy<Value = Input> {
    let retry_after = prop_oneof![9 => Just(0), 1 => 1..5000_u64];
    prop_oneof![
        2 => prop::bool::weighted(0.3).prop_map(|had_missed| Input::Success { had_missed }),
        1 => Just(Input::Refusal),
        8 => (prop::bool::weighted(0.2), retry_after)
            .prop_map(|(is_singled_out, retry_after_secs)| Input::Miss { is_singled_out, retry_after_secs }),
        3 => Just(Input::Probe),
    ]
}

type History = [(Instant, Input)];

/// Whether one event has missed while others passed, and neither time nor a later success has undone that.
fn is_partial(history: &History, now: Instant) -> bool {
    let mut back = history.iter().rev().map(|&(at, input)| (at, input));
    let shown = back.find(|(_, input)| {
        matches!(input, Input::Miss { is_singled_out: true, .. } | Input::Success { had_missed: true })
    });
    matches!(shown, Some((_, Input::Miss { .. })))
        && back
            .find(|(_, input)| matches!(input, Input::Success { .. }))
            .is_some_and(|(at, _)| now < at + PARTIAL_FOR)
}

/// Whether the latest miss was at least the third in a row, and no sign of a partial outage excused it.
fn is_open(history: &History) -> bool {
    let unanswered =
        (0..history.len()).rev().take_while(|&n| matches!(history[n].1, Input::Miss { .. } | Input::Probe));
    let misses: Vec<usize> = unanswered.filter(|&n| history[n].1 != Input::Probe).collect();
    misses.len() >= 3 && !is_partial(&history[..=misses[0]], history[misses[0]].0)
}

fn throttled_until(history: &History) -> Option<Instant> {
    let until = |&(at, input)| match input {
        Input::Miss { retry_after_secs: secs @ 1.., .. } => Some(at + Duration::from_secs(secs.min(3600))),
        _ => None,
    };
    history.iter().filter_map(until).max()
}

fn miss(retry_after_secs: u64) -> Failure {
    match retry_after_secs {
        0 => Failure::Unavailable("down".into()),
        secs => Failure::Throttled { reason: "down".into(), retry_after: Duration::from_secs(secs) },
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn it_opens_closes_and_probes_as_its_history_says(
        inputs in prop::collection::vec((prop_oneof![0..300_u64, 0..12_000_u64], input()), 1..80),
    ) {
        let mut now = Instant::now();
        let (mut breaker, mut history) = (Breaker::new(RetryPolicy::default(), 32, now), Vec::new());
        let mut is_shown_down = false;
        for (millis, input) in inputs {
            now += Duration::from_millis(millis);
            match input {
                Input::Success { had_missed } => breaker.note_success(had_missed, Duration::ZERO, now),
                Input::Refusal => breaker.note_answer(Duration::ZERO, now),
                Input::Miss { is_singled_out, retry_after_secs } => {
                    if is_singled_out {
                        breaker.note_partial(now);
                    }
                    breaker.note_miss(DeliveryId(1), &miss(retry_after_secs), now);
                }
                Input::Probe if breaker.is_probe_due(now) => breaker.note_probe(now),
                Input::Probe => continue,
            }
            history.push((now, input));

            let mode = match (is_open(&history), is_partial(&history, now)) {
                (true, _) => Mode::Open,
                (false, true) => Mode::Partial,
                (false, false) => Mode::Closed,
            };
            prop_assert_eq!(breaker.mode(now), mode);
            prop_assert_eq!(breaker.throttled_until(), throttled_until(&history));
            prop_assert!(!breaker.is_probe_due(now + Duration::from_millis(249)));
            prop_assert_eq!(breaker.is_probe_due(now + Duration::from_secs(2)), mode == Mode::Open);

            is_shown_down = breaker.take_news(false, now).map_or(is_shown_down, |outage| outage.is_some());
            if mode == Mode::Open || throttled_until(&history) > Some(now) {
                prop_assert!(is_shown_down);
            } else if mode == Mode::Partial && input != Input::Probe || matches!(input, Input::Success { .. }) {
                prop_assert!(!is_shown_down);
            }
        }
    }
}

#[test]
fn a_hang_shows_after_ten_seconds_unless_answers_have_been_that_slow() {
    let start = Instant::now();
    let at = |secs| start + Duration::from_secs(secs);
    let mut breaker = Breaker::new(RetryPolicy::default(), 32, start);
    breaker.note_start(at(100));
    assert_eq!(breaker.take_news(true, at(109)), None);
    assert_eq!(breaker.take_news(true, at(110)).unwrap().unwrap().age, Duration::from_secs(10));

    breaker.note_success(false, Duration::from_secs(20), at(120));
    assert_eq!(breaker.take_news(false, at(120)), Some(None));
    breaker.note_start(at(200));
    assert_eq!(breaker.take_news(true, at(239)), None);
    assert!(breaker.take_news(true, at(240)).unwrap().is_some());
}

#[test]
fn a_partial_outage_brings_250_misses_a_second_and_one_more_for_each_success() {
    let misses_in_ten_seconds = |successes_a_second: u64| {
        let start = Instant::now();
        let (mut breaker, mut misses) = (Breaker::new(RetryPolicy::default(), 32, start), 0);
        breaker.note_success(false, Duration::ZERO, start);
        breaker.note_partial(start);
        for now in (0..100).map(|tenths| start + Duration::from_millis(100 * tenths)) {
            (0..successes_a_second / 10).for_each(|_| breaker.note_success(false, Duration::ZERO, now));
            while breaker.has_misses_left(now) {
                breaker.spend_miss(now);
                misses += 1;
            }
        }
        misses / 100 * 100
    };
    assert_eq!([0, 100].map(misses_in_ten_seconds), [2500, 3500]);
}
