//! Rosters of made-up employees.

use crate::apps::hr::model::SampleRoster;

/// A file's name, what it shows, and its text.
const ROSTERS: [(&str, &str, &str); 5] = [
    ("monday.csv", "Ten employees", include_str!("monday.csv")),
    ("tuesday.csv", "One joins, one leaves, two transfer and one changes email", include_str!("tuesday.csv")),
    ("wednesday.csv", "The one who left comes back", include_str!("wednesday.csv")),
    (
        "cut-short.csv",
        "An export that broke off, and would remove most employees",
        include_str!("cut-short.csv"),
    ),
    ("faulty.csv", "A bad email and a repeated number", include_str!("faulty.csv")),
];

pub(crate) fn list() -> Vec<SampleRoster> {
    let sample = |(file_name, description, _): (&str, &str, _)| SampleRoster {
        file_name: file_name.to_owned(),
        description: description.to_owned(),
    };
    ROSTERS.map(sample).into()
}

pub(crate) fn text(file_name: &str) -> Option<&'static str> {
    ROSTERS.iter().find(|(name, ..)| *name == file_name).map(|(.., text)| *text)
}
