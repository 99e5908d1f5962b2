//! Cuts a failing run down to the few steps that it needs.

use crate::step::{Batch, Step};

/// `fails` runs some steps, and says whether they still fail in the same way. It is asked `budget` times at most.
pub async fn shrink(
    mut steps: Vec<Step>,
    mut budget: usize,
    mut fails: impl AsyncFnMut(&[Step]) -> bool,
) -> Vec<Step> {
    let mut keep_if_failing = async |steps: &mut Vec<Step>, candidate: Vec<Step>| {
        let is_kept = budget > 0 && fails(&candidate).await;
        budget = budget.saturating_sub(1);
        if is_kept {
            *steps = candidate;
        }
        is_kept
    };
    // Smaller steps come first, since every later run is quicker without a burst.
    let mut size = steps.len().div_ceil(4).max(1);
    for is_last_pass in [false, true] {
        for index in 0..steps.len() {
            'smaller: loop {
                for step in smaller(&steps[index], is_last_pass) {
                    let candidate = [&steps[..index], &[step], &steps[index + 1..]].concat();
                    if keep_if_failing(&mut steps, candidate).await {
                        continue 'smaller;
                    }
                }
                break;
            }
        }
        while size > 0 {
            // Later steps lean on earlier ones, so they are dropped first.
            let mut end = steps.len();
            while end > 0 {
                let start = end.saturating_sub(size);
                let candidate = [&steps[..start], &steps[end..]].concat();
                keep_if_failing(&mut steps, candidate).await;
                end = start;
            }
            size /= 2;
        }
        size = 1;
    }
    steps
}

fn smaller(step: &Step, is_last_pass: bool) -> Vec<Step> {
    match step {
        Step::Enqueue(batch) if batch.count > 100 && !is_last_pass => {
            vec![Step::Enqueue(Batch { count: 30, ..*batch })]
        }
        Step::Define(changes) if changes.len() > 1 && is_last_pass => (0..changes.len())
            .map(|index| Step::Define([&changes[..index], &changes[index + 1..]].concat()))
            .collect(),
        _ => Vec::new(),
    }
}

#[tokio::test]
async fn run_shrinks_to_the_steps_that_make_it_fail() {
    use crate::scenarios::orders;

    let mut steps = crate::generate::generate(1, 40);
    steps.retain(|step| *step != Step::Kill);
    steps.insert(7, Step::Kill);
    steps.insert(20, orders(4010, 7));
    let is_culprit = |step: &Step| matches!(step, Step::Enqueue(Batch { keys: 7, .. }));
    let fails = async |steps: &[Step]| steps.iter().skip_while(|it| **it != Step::Kill).any(is_culprit);
    assert_eq!(shrink(steps.clone(), 100, fails).await, [Step::Kill, orders(30, 7)]);
    assert_eq!(shrink(steps.clone(), 0, fails).await, steps);
}
