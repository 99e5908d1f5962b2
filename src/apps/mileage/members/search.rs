//! Finds members by any part of their name or address, in any case, with no extension in the database.

use std::collections::BTreeSet;

use sqlx::PgPool;
use unicode_normalization::UnicodeNormalization;

use crate::apps::mileage::model::{Member, MemberId};
use crate::model::{Page, PageRequest};
use crate::outbox::{Error, Keyset};
use crate::text::{MAX_EMAIL_BYTES, is_control};

/// The index would have to read every match of a common text. The newest members fill its page sooner.
const AMONG_NEWEST: &str = "
    SELECT id, email, name, signed_up_at FROM members.member
    WHERE id < $1 AND id > (SELECT max(id) FROM members.member WHERE id < $1) - $2 * 200
      AND (members.searched(name, email) LIKE $4 AND members.searched(name, email) ~ $3 OR id = $5)
    ORDER BY id DESC LIMIT $2";
/// With too little memory the index's answer would name whole pages, whose trigrams are then made again.
const BEGIN: &str = "BEGIN READ ONLY; SET LOCAL enable_seqscan = off; SET LOCAL jit = off; \
    SET LOCAL work_mem = '32MB'; SET LOCAL max_parallel_workers_per_gather = 0";

/// Lists the members whose name or address holds `text`, or whose id it is, newest first.
pub(crate) async fn search(pool: &PgPool, text: &str, page: &PageRequest) -> Result<Page<Member>, Error> {
    let keyset = Keyset::new(page)?;
    if text.chars().count() > MAX_EMAIL_BYTES || text.contains(is_control) {
        return Err(Error::Invalid(format!(
            "A search has at most {MAX_EMAIL_BYTES} characters, and no line break or control character."
        )));
    }
    let letters: Vec<_> = text.nfc().map(cases).collect();
    let (pattern, id, wanted) = (pattern(&letters), MemberId::of_account(text), keyset.limit + 1);
    let select = |sql: &'static str| {
        sqlx::query_as::<_, Member>(sql)
            .persistent(false)
            .bind(keyset.before)
            .bind(wanted)
            .bind(pattern.clone())
    };
    let mut tx = pool.begin_with(BEGIN).await?;
    let mut rows = select(AMONG_NEWEST).bind(outline(&letters)).bind(id).fetch_all(&mut *tx).await?;
    if (rows.len() as i64) < wanted {
        rows =
            select(include_str!("search.sql")).bind(trigrams(&letters)).bind(id).fetch_all(&mut *tx).await?;
    }
    tx.commit().await?;
    Ok(keyset.page(rows, |member| member.id.0))
}

/// The ways in which a letter may be stored. The database has lowered those of ASCII.
fn cases(letter: char) -> BTreeSet<char> {
    let single = |text: String| text.parse::<char>().ok();
    let upper = single(letter.to_uppercase().collect()).unwrap_or(letter);
    let lower = single(upper.to_lowercase().collect()).unwrap_or(letter);
    let final_sigma = (lower == 'σ').then_some('ς');
    [letter, upper, lower].into_iter().chain(final_sigma).map(|case| case.to_ascii_lowercase()).collect()
}

/// A regular expression in which every character is an escape, so that none has a meaning.
fn pattern(letters: &[BTreeSet<char>]) -> String {
    let escape = |case: &char| format!("\\U{:08x}", u32::from(*case));
    let classes: Vec<String> = letters.iter().map(|cases| cases.iter().map(escape).collect()).collect();
    format!("[{}]", classes.join("]["))
}

/// A `LIKE` pattern that lets any character stand for a letter with several cases. It turns most rows down at a
/// fraction of the regular expression's cost.
fn outline(letters: &[BTreeSet<char>]) -> String {
    let place = |cases: &BTreeSet<char>| match cases.first() {
        Some(only) if cases.len() == 1 => format!("\\{only}"),
        _ => "_".to_owned(),
    };
    format!("%{}%", letters.iter().map(place).collect::<String>())
}

/// A `tsquery` for the trigrams that cover the letters, or for what begins with the one or two that there are.
/// Each trigram costs a walk through the index and the pattern has the last word, so every other one is enough.
fn trigrams(letters: &[BTreeSet<char>]) -> String {
    let prefix = if letters.len() < 3 { ":*" } else { "" };
    let quote = |text: &String| format!("'{}'{prefix}", text.replace('\\', "\\\\").replace('\'', "''"));
    let any_spelling = |window: &[BTreeSet<char>]| {
        let spellings = window.iter().fold(vec![String::new()], |starts, cases| {
            starts.iter().flat_map(|start| cases.iter().map(move |case| format!("{start}{case}"))).collect()
        });
        format!("({})", spellings.iter().map(quote).collect::<Vec<_>>().join(" | "))
    };
    let from_the_end = letters.windows(letters.len().clamp(1, 3)).rev().step_by(2);
    let first = letters.get(..3).filter(|_| letters.len().is_multiple_of(2));
    from_the_end.chain(first).map(any_spelling).collect::<Vec<_>>().join(" & ")
}
