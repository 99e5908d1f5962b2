use std::io::Write;

/// Prints a line for a person. Unlike `println!` it does not panic when the reader has gone.
pub(crate) fn say(line: impl std::fmt::Display) {
    writeln!(std::io::stdout(), "{line}").ok();
}
