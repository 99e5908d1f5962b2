//! One look at a check's queries. Rows come through cursors, so that any number fits in memory.

use std::cmp::Ordering;
use std::time::Duration;

use sqlx::{AssertSqlSafe, Connection, PgConnection, Row as _};

use super::Elsewhere;
use crate::outbox::{Error, describe};

const FETCH_ROWS: usize = 5000;

#[derive(Clone)]
pub(crate) enum Question {
    /// Each row is a difference: a subject and its problem.
    Find(Side),
    /// Each side gives subjects and their values.
    Compare { expected: Side, actual: Side },
}

#[derive(Clone)]
pub(crate) struct Side {
    pub query: String,
    pub elsewhere: Option<Elsewhere>,
}

/// A subject that differs at this look.
pub(super) struct Wrong {
    pub subject: String,
    pub problem: String,
    /// That of its events, if the query names it.
    pub key: Option<String>,
}

struct Row {
    subject: String,
    value: Option<String>,
    key: Option<String>,
}

struct Cursor<'a> {
    name: &'static str,
    query: &'a str,
    /// In a transaction that has its snapshot. `None` for a query in the outbox's database.
    other: Option<PgConnection>,
    rows: std::vec::IntoIter<Row>,
    is_drained: bool,
}

pub(super) struct Look<'a> {
    first: Cursor<'a>,
    second: Option<Cursor<'a>>,
}

/// What a transaction is set to before it looks. A value's text is then the same in any database.
pub(super) fn settings(limit: Duration) -> String {
    let limit = limit.as_millis();
    format!(
        "SET TRANSACTION READ ONLY; SET LOCAL statement_timeout = {limit};
         SET LOCAL idle_in_transaction_session_timeout = {limit};
         SET LOCAL TimeZone = 'UTC'; SET LOCAL DateStyle = 'ISO, YMD'; SET LOCAL IntervalStyle = 'iso_8601';
         SET LOCAL extra_float_digits = 1; SET LOCAL bytea_output = 'hex';
         SET LOCAL cursor_tuple_fraction = 1; SET LOCAL work_mem = '32MB'; SET LOCAL jit = off"
    )
}

pub(super) fn opening(limit: Duration) -> AssertSqlSafe<String> {
    AssertSqlSafe(format!("BEGIN ISOLATION LEVEL REPEATABLE READ; {}; SELECT", settings(limit)))
}

impl<'a> Look<'a> {
    /// Takes the snapshots of other databases. The outbox's comes after them, and so has every event whose effect they show.
    pub async fn begin(question: &'a Question, limit: Duration) -> Result<Self, Error> {
        Ok(match question {
            Question::Find(side) => Self { first: Cursor::new("find", side, limit).await?, second: None },
            Question::Compare { expected, actual } => {
                let second = Some(Cursor::new("actual", actual, limit).await?);
                Self { first: Cursor::new("expected", expected, limit).await?, second }
            }
        })
    }

    /// Hands over each difference, among all subjects or `only` these. Gives the number of subjects compared.
    pub async fn run(
        mut self,
        home: &mut PgConnection,
        only: Option<&[String]>,
        mut found: impl FnMut(Wrong) + Send,
    ) -> Result<i64, Error> {
        let mut compared = 0;
        self.first.open(home, only, self.second.is_some()).await?;
        let mut left = self.first.next(home).await?;
        if let Some(second) = &mut self.second {
            second.open(home, only, true).await?;
            let mut right = second.next(home).await?;
            while left.is_some() || right.is_some() {
                let order = match (&left, &right) {
                    (Some(left), Some(right)) => left.subject.cmp(&right.subject),
                    (Some(_), None) => Ordering::Less,
                    _ => Ordering::Greater,
                };
                let expected = if order.is_le() { self.first.take(home, &mut left).await? } else { None };
                let actual = if order.is_ge() { second.take(home, &mut right).await? } else { None };
                difference(expected, actual).into_iter().for_each(&mut found);
                compared += 1;
            }
        }
        while let Some(Row { subject, value, key }) = left {
            found(Wrong { subject, problem: value.unwrap_or_else(|| "The query lists it.".into()), key });
            left = self.first.next(home).await?;
        }
        for other in [Some(self.first), self.second].into_iter().filter_map(|cursor| cursor?.other) {
            other.close().await.ok();
        }
        Ok(compared)
    }
}

/// Each side has its first row of a subject, and how many it gives.
fn difference(expected: Option<(Row, usize)>, actual: Option<(Row, usize)>) -> Option<Wrong> {
    let shown = |row: &Row| row.value.as_ref().map_or("NULL".to_owned(), |value| format!("\"{value}\""));
    let problem = match (&expected, &actual) {
        (Some((_, times @ 2..)), _) => format!("`expected` gives it {times} times."),
        (_, Some((_, times @ 2..))) => format!("It is there {times} times."),
        (Some((due, _)), Some((row, _))) if due.value == row.value => return None,
        (Some((due, _)), Some((row, _))) => format!("It has {}, and should have {}.", shown(row), shown(due)),
        (Some((due, _)), None) => format!("It is missing, and should have {}.", shown(due)),
        (None, Some((row, _))) => format!("It should not be there, and has {}.", shown(row)),
        (None, None) => return None,
    };
    let mut rows = expected.into_iter().chain(actual).map(|(row, _)| row);
    let Row { subject, key, .. } = rows.next()?;
    Some(Wrong { subject, problem, key: key.or_else(|| rows.next()?.key) })
}

impl<'a> Cursor<'a> {
    async fn new(name: &'static str, side: &'a Side, limit: Duration) -> Result<Self, Error> {
        let query = side.query.trim_end_matches(|c: char| c == ';' || c.is_whitespace());
        let mut cursor = Self { name, query, other: None, rows: Vec::new().into_iter(), is_drained: false };
        if let Some(elsewhere) = &side.elsewhere {
            let mut other = elsewhere.connect().await.map_err(|why| fault(name, &why))?;
            sqlx::raw_sql(opening(limit))
                .execute(&mut other)
                .await
                .map_err(|error| fault(name, &describe(&error)))?;
            cursor.other = Some(other);
        }
        Ok(cursor)
    }

    /// Sorting by UTF-8 bytes is how Rust compares, and heeds no collation. The outer `key` stands in where the query has
    /// none. A long value is cut, and its hash tells it from others.
    async fn open(
        &mut self,
        home: &mut PgConnection,
        only: Option<&[String]>,
        is_sorted: bool,
    ) -> Result<(), Error> {
        let Self { name, query, .. } = *self;
        let (order, longest) =
            if is_sorted { ("ORDER BY convert_to(subject, 'UTF8')", 200) } else { ("", 1000) };
        let declare = format!(
            r#"DECLARE {name} NO SCROLL CURSOR FOR
               SELECT subject, CASE WHEN octet_length(value) > {longest}
                   THEN left(value, {longest} / 2) || '... ' || left(encode(sha256(convert_to(value, 'UTF8')), 'hex'), 32) ELSE value END, own.key
               FROM (SELECT NULL AS key) AS absent, LATERAL (
                   SELECT subject::text COLLATE "C", value::text, key::text FROM ({query}
                   ) AS {name} (subject, value)
               ) AS own
               WHERE $1::text[] IS NULL OR subject = ANY ($1) {order}"#
        );
        let declare = sqlx::query(AssertSqlSafe(declare)).bind(only).persistent(false);
        let opened = declare.execute(self.other.as_mut().unwrap_or(home)).await;
        opened.map(drop).map_err(|error| fault(name, &describe(&error)))
    }

    async fn next(&mut self, home: &mut PgConnection) -> Result<Option<Row>, Error> {
        let name = self.name;
        if self.rows.len() == 0 && !self.is_drained {
            let fetch = sqlx::raw_sql(AssertSqlSafe(format!("FETCH {FETCH_ROWS} FROM {name}")));
            let rows = fetch.fetch_all(self.other.as_mut().unwrap_or(home)).await;
            let rows = rows.map_err(|error| fault(name, &describe(&error)))?;
            self.is_drained = rows.len() < FETCH_ROWS;
            let read = |row: &sqlx::postgres::PgRow| -> Result<Row, Error> {
                let subject =
                    row.try_get::<Option<String>, _>(0)?.ok_or_else(|| fault(name, "a subject is NULL"))?;
                Ok(Row { subject, value: row.try_get(1)?, key: row.try_get(2)? })
            };
            self.rows = rows.iter().map(read).collect::<Result<Vec<_>, _>>()?.into_iter();
        }
        Ok(self.rows.next())
    }

    /// Gives `head` and how many rows have its subject, and puts the row after them in its place.
    async fn take(
        &mut self,
        home: &mut PgConnection,
        head: &mut Option<Row>,
    ) -> Result<Option<(Row, usize)>, Error> {
        let Some(first) = head.take() else { return Ok(None) };
        let mut times = 0;
        while times == 0 || head.as_ref().is_some_and(|row| row.subject == first.subject) {
            times += 1;
            *head = self.next(home).await?;
        }
        Ok(Some((first, times)))
    }
}

fn fault(name: &str, why: &str) -> Error {
    Error::Invalid(format!("`{name}`: {why}"))
}
