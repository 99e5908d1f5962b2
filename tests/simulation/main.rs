//! Takes the same random steps in a reference model and in the real server, and compares the two.
//! docs/fault-testing.md describes it.

mod check;
mod driver;
mod generate;
mod model;
mod receiver;
mod scenarios;
mod seen;
mod settle;
mod shrink;
mod step;
#[path = "../support/mod.rs"]
mod support;
mod system;

use std::collections::BTreeMap;
use std::fmt::Write;
use std::time::Instant;

use driver::{Failure, run};
use step::Step;

const SEEDS: &str = "1,2,3,5,10,472,770,1845";
const LENGTH: usize = 25;
const SHRINK_RUNS: usize = 60;

fn setting(name: &str, default: usize) -> usize {
    std::env::var(name).map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{name} is no number")))
}

#[tokio::test(flavor = "multi_thread")]
async fn random_runs_agree_with_the_model() {
    let firsts = std::env::var("SIMULATION_SEEDS").unwrap_or(SEEDS.to_owned());
    let firsts = firsts.split(',').map(|seed| seed.parse::<u64>().expect("SIMULATION_SEEDS lists numbers"));
    let (count, length) = (setting("SIMULATION_COUNT", 1) as u64, setting("SIMULATION_LENGTH", LENGTH));
    let mut failed = Vec::new();
    for seed in firsts.flat_map(|first| first..first + count) {
        let (began_at, mut steps) = (Instant::now(), generate::generate(seed, length));
        let Err(mut failure) = run(&steps).await else {
            println!("Seed {seed} passed in {:.1?}.", began_at.elapsed());
            continue;
        };
        let kind = failure.findings[0].kind;
        println!(
            "Seed {seed} failed with {kind:?} after {} steps, in {:.1?}.",
            failure.after,
            began_at.elapsed()
        );
        steps.truncate(failure.after);
        let fails_alike = async |steps: &[Step]| {
            let again = run(steps).await.err().filter(|it| it.findings.iter().any(|it| it.kind == kind));
            again.map(|again| failure = again).is_some()
        };
        let steps = shrink::shrink(steps, setting("SIMULATION_SHRINK", SHRINK_RUNS), fails_alike).await;
        println!("{}", describe(&steps, &failure));
        println!("Repeat it with: SIMULATION_SEEDS={seed} SIMULATION_LENGTH={length} ./dev simulate\n");
        failed.push(seed);
    }
    assert!(failed.is_empty(), "these seeds failed: {failed:?}");
}

fn describe(steps: &[Step], failure: &Failure) -> String {
    let (mut text, mut kinds) =
        (format!("These {} steps fail:\n", steps.len()), BTreeMap::<_, Vec<_>>::new());
    steps.iter().for_each(|step| writeln!(text, "    {step:?},").unwrap());
    failure.findings.iter().for_each(|it| kinds.entry(it.kind).or_default().push(&it.detail));
    for (kind, details) in kinds {
        writeln!(text, "{} {kind:?}, such as:", details.len()).unwrap();
        details.iter().take(3).for_each(|detail| writeln!(text, "    {detail}").unwrap());
    }
    failure
        .complaints
        .iter()
        .rev()
        .take(3)
        .for_each(|line| writeln!(text, "A relay logged: {line}").unwrap());
    text
}
