//! What a first look found, in nine bytes each, and which of it events account for.

use std::hash::{BuildHasher, RandomState};
use std::ops::Range;

use super::look::Wrong;

/// The low bits of a mark tell the difference. The others tell the keys that it is tied to.
const DIFFERENCE_BITS: u64 = (1 << 24) - 1;

/// Each run hashes anew, so a collision excuses a difference for one run at most.
#[derive(Default)]
pub(super) struct Suspects {
    hasher: RandomState,
    marks: Vec<u64>,
    /// For each mark, once they are sorted.
    excused: Vec<bool>,
}

impl Suspects {
    pub fn add(&mut self, wrong: &Wrong) {
        self.marks.push(self.mark(wrong));
    }

    /// Ends the adding, and gives the number of suspects.
    pub fn seal(&mut self) -> usize {
        self.marks.sort_unstable();
        self.marks.dedup();
        self.excused = vec![false; self.marks.len()];
        self.marks.len()
    }

    /// Excuses those that name this key, and those that name none and whose subject it is or ends in: `order-42` is tied
    /// to the subject `42`, and not to `2`.
    pub fn excuse(&mut self, key: &str) {
        let after_gaps =
            key.match_indices(|c: char| !c.is_alphanumeric()).map(|(at, gap)| &key[at + gap.len()..]);
        for tie in [(true, key), (false, key)].into_iter().chain(after_gaps.map(|end| (false, end))) {
            let tied = self.between(self.tie(tie), self.tie(tie) | DIFFERENCE_BITS);
            if self.excused[tied.clone()].first() == Some(&false) {
                self.excused[tied].fill(true);
            }
        }
    }

    /// Whether it was just so at the first look, with no event to account for it.
    pub fn confirms(&self, wrong: &Wrong) -> bool {
        let mark = self.mark(wrong);
        self.excused[self.between(mark, mark)] == [false]
    }

    fn between(&self, first: u64, last: u64) -> Range<usize> {
        self.marks.partition_point(|&mark| mark < first)..self.marks.partition_point(|&mark| mark <= last)
    }

    fn tie(&self, is_key_and_text: (bool, &str)) -> u64 {
        self.hasher.hash_one(is_key_and_text) & !DIFFERENCE_BITS
    }

    fn mark(&self, Wrong { subject, problem, key }: &Wrong) -> u64 {
        let tie = self.tie((key.is_some(), key.as_ref().unwrap_or(subject)));
        tie | self.hasher.hash_one((subject, problem)) & DIFFERENCE_BITS
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_excuses_the_subjects_that_are_tied_to_it() {
        let wrong = |subject: &str, key: Option<&str>| Wrong {
            subject: subject.into(),
            problem: "It is missing.".into(),
            key: key.map(Into::into),
        };
        let cases = [
            (wrong("42", None), false),
            (wrong("가:42", None), false),
            (wrong("order–가:42", None), false),
            (wrong("2", None), true),
            (wrong("order", None), true),
            (wrong("7", Some("order–가:42")), false),
            (wrong("8", Some("order–가:42")), false),
            (wrong("42", Some("42")), true),
        ];
        let mut suspects = Suspects::default();
        cases.iter().for_each(|(wrong, _)| suspects.add(wrong));
        assert_eq!(suspects.seal(), cases.len());
        suspects.excuse("order–가:42");
        for (wrong, stands) in &cases {
            assert_eq!(suspects.confirms(wrong), *stands, "{} {:?}", wrong.subject, wrong.key);
        }
        assert!(!suspects.confirms(&wrong("3", None)));
    }
}
