//! Number formats, which decide what the owner of a sheet sees in a cell.

use chrono::{Days, NaiveDate};

use crate::table::row::Cell;

/// Spreadsheets allow no longer format.
const MAX_CODE_CHARS: usize = 255;
/// Numbers from here on have more digits than a spreadsheet keeps.
const INEXACT: f64 = 1e15;

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Literal(char),
    /// A digit that is shown even if it is a leading zero.
    Zero,
    Digit,
    /// A decimal point, or the mark between thousands.
    Mark,
    General,
    Text,
    Date,
    /// A condition, a percentage, a fraction or an exponent.
    Other,
}

pub(super) struct Format {
    code: String,
    /// For numbers above zero, below it and at it, and for text. There is at least one.
    sections: Vec<Vec<Part>>,
}

impl Format {
    /// The formats that a workbook need not define, as far as they differ for a reader of whole numbers.
    pub(super) fn built_in() -> impl Iterator<Item = (u32, Self)> {
        let dates = [14..=22, 27..=36, 45..=47, 50..=58].into_iter().flatten().map(|id| (id, "yyyy-mm-dd"));
        let others = [(9, "0%"), (10, "0.00%"), (12, "# ?/?"), (13, "# ??/??")];
        dates.chain(others).map(|(id, code)| (id, Self::new(code)))
    }

    pub(super) fn new(code: &str) -> Self {
        if code.chars().count() > MAX_CODE_CHARS {
            let code = code.chars().take(20).chain(['…']).collect();
            return Self { code, sections: vec![vec![Part::Other]] };
        }
        let (mut sections, mut parts, mut chars) = (Vec::new(), Vec::new(), code.chars());
        while let Some(c) = chars.next() {
            match c.to_ascii_lowercase() {
                ';' => sections.push(std::mem::take(&mut parts)),
                '0' => parts.push(Part::Zero),
                '#' | '?' => parts.push(Part::Digit),
                '.' | ',' => parts.push(Part::Mark),
                '@' => parts.push(Part::Text),
                '"' => parts.extend(chars.by_ref().take_while(|&c| c != '"').map(Part::Literal)),
                '\\' => parts.extend(chars.next().map(Part::Literal)),
                // These pad with the next character, or with a space as wide.
                '_' | '*' => _ = chars.next(),
                '[' => parts.extend(bracket(&chars.by_ref().take_while(|&c| c != ']').collect::<String>())),
                'g' if chars.as_str().to_ascii_lowercase().starts_with("eneral") => {
                    chars.nth(5);
                    parts.push(Part::General);
                }
                'y' | 'm' | 'd' | 'h' | 's' => parts.push(Part::Date),
                'e' if chars.as_str().starts_with(['+', '-']) => parts.push(Part::Other),
                '%' | '/' => parts.push(Part::Other),
                _ => parts.push(Part::Literal(c)),
            }
        }
        sections.push(if code.is_empty() { vec![Part::General] } else { parts });
        Self { code: code.to_owned(), sections }
    }

    /// What showing one cell in this format costs, in about the bytes that are gone through.
    pub(super) fn cost(&self) -> usize {
        self.code.len()
    }

    pub(super) fn text(&self, text: &str) -> Cell {
        let section = self.sections.get(3).or(self.sections.last().filter(|last| last.contains(&Part::Text)));
        let Some(section) = section.filter(|_| !text.is_empty()) else { return Cell::Text(text.to_owned()) };
        let mut shown = String::new();
        for part in section {
            match part {
                Part::Literal(c) => shown.push(*c),
                Part::Text | Part::General => shown += text,
                _ => {}
            }
        }
        self.unless_hidden(shown)
    }

    /// A number with the zeros and words that its format adds: `00000`, `"E"0000`, `"Y";;"N"`. Decimals and
    /// marks between thousands are left out where they are all that it adds.
    pub(super) fn number(&self, number: f64, day_zero: NaiveDate) -> Cell {
        let own_section = self.sections.get(2).filter(|parts| number == 0.0 && !parts.contains(&Part::Text));
        let section = own_section.unwrap_or(&self.sections[0]);
        let has = |part| section.contains(&part);
        let adds_words = section.iter().any(|part| matches!(part, Part::Literal(c) if *c != ' '));
        let zeros =
            section.iter().take_while(|part| **part != Part::Mark).filter(|part| **part == Part::Zero);
        let is_plain = !adds_words && zeros.count() <= 1;
        let is_whole = number >= 0.0 && number.fract() == 0.0;
        if has(Part::Date) {
            let date = day_zero.checked_add_days(Days::new(number as u64));
            date.map_or_else(
                || Cell::Unreadable("it holds no date that a calendar has".to_owned()),
                Cell::Date,
            )
        } else if number >= INEXACT {
            Cell::Text(format!("{number:E}").replace('E', "E+"))
        } else if has(Part::Other) || !is_plain && (has(Part::Mark) || !is_whole) {
            self.fault("is not understood")
        } else if is_plain && (number == 0.0 || !section.is_empty()) {
            Cell::Text(number.to_string())
        } else {
            self.unless_hidden(fill(section, number.to_string()))
        }
    }

    fn unless_hidden(&self, shown: String) -> Cell {
        if shown.is_empty() { self.fault("hides its value") } else { Cell::Text(shown) }
    }

    fn fault(&self, what: &str) -> Cell {
        Cell::Unreadable(format!("its number format {} {what}; format the column as text", self.code))
    }
}

/// What `[Red]`, `[$€-407]`, `[h]` or `[<100]` adds.
fn bracket(inside: &str) -> Vec<Part> {
    match inside.strip_prefix('$') {
        Some(currency) => currency.chars().take_while(|&c| c != '-').map(Part::Literal).collect(),
        None if inside.starts_with(['<', '>', '=']) || inside.starts_with("DBNum") => vec![Part::Other],
        None if inside.chars().all(|c| "hmsHMS".contains(c)) => vec![Part::Date],
        None => Vec::new(),
    }
}

/// Puts the digits in their places, from the right. The first place takes all that are left.
fn fill(section: &[Part], mut digits: String) -> String {
    let first_place = section.iter().position(|part| !matches!(part, Part::Literal(_)));
    let mut backwards = Vec::new();
    for (index, part) in section.iter().enumerate().rev() {
        backwards.extend(match part {
            Part::Literal(c) => Some(*c),
            Part::Zero => digits.pop().or(Some('0')),
            _ => digits.pop(),
        });
        if Some(index) == first_place {
            backwards.extend(digits.drain(..).rev());
        }
    }
    backwards.into_iter().rev().collect()
}
