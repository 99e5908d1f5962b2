//! `[[checks]]`, and the other databases that SQL may run in.

use std::ops::Range;
use std::time::Duration;

use humantime_serde::Serde;
use serde::Deserialize;
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use toml::Spanned;

use crate::plain_sql::{Elsewhere, Question, Side, SqlCheck};
use crate::reconcile::Reconciler;
use crate::runtime::database;
use crate::runtime::document::{Mistake, Table};
use crate::secret::Secret;
use crate::service::Apps;

const DEFAULT_GRACE: Duration = Duration::from_secs(2);
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(120);
/// Two looks, the wait for deliveries and the grace stay within the ten minutes that any check has.
const LONGEST_TIMEOUT_SECS: u64 = 240;
const LONGEST_GRACE: Duration = Duration::from_secs(60);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CheckTable {
    name: Spanned<String>,
    claim: String,
    find: Option<String>,
    expected: Option<Spanned<SideTable>>,
    actual: Option<Spanned<SideTable>>,
    repair: Option<Spanned<String>>,
    destinations: Option<Vec<String>>,
    grace: Option<Spanned<Serde<Duration>>>,
    timeout: Option<Spanned<Serde<Duration>>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table such as { query = \"SELECT id, total FROM orders\" }")]
struct SideTable {
    query: String,
    url: Option<Secret>,
}

pub(super) fn checks(tables: Vec<Table<'_>>, apps: &Apps) -> Result<Vec<SqlCheck>, Mistake> {
    if tables.is_empty() {
        return Ok(Vec::new());
    }
    // It only gives the names that are taken, so its pool never connects.
    let pool =
        PgPoolOptions::new().max_lifetime(None).idle_timeout(None).connect_lazy_with(PgConnectOptions::new());
    let built_in = apps.iter().fold(Reconciler::new(pool), |checks, app| app.add_checks(checks));
    let mut checks = Vec::<SqlCheck>::new();
    for table in tables {
        let table: CheckTable = table.parse()?;
        let name = table.name.get_ref();
        if built_in.names().contains(&name.as_str()) || checks.iter().any(|other| other.name == *name) {
            return Err(Mistake::new(table.name.span(), format!("there is already a check named {name:?}")));
        }
        checks.push(table.build()?);
    }
    Ok(checks)
}

impl CheckTable {
    fn build(self) -> Result<SqlCheck, Mistake> {
        let (at_name, name) = (self.name.span(), self.name.into_inner());
        let mistake = |span, rule: &str| Err(Mistake::new(span, format!("check {name:?}: {rule}")));
        if !(1..=63).contains(&name.len())
            || !name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        {
            return mistake(at_name, "its name must be 1 to 63 letters, digits, \"-\", \"_\" or \".\"");
        }
        let question = match (self.find, self.expected, self.actual) {
            (Some(query), None, None) => Question::Find(Side { query, elsewhere: None }),
            (None, Some(expected), Some(actual)) => {
                Question::Compare { expected: side(expected)?, actual: side(actual)? }
            }
            _ => return mistake(at_name, "give either `find`, or both `expected` and `actual`"),
        };
        if let Some(repair) = self.repair.as_ref().filter(|repair| !repair.get_ref().contains("$1")) {
            return mistake(repair.span(), "`repair` must use $1, which is the subject");
        }
        if let Some(grace) = self.grace.as_ref().filter(|grace| **grace.get_ref() > LONGEST_GRACE) {
            return mistake(grace.span(), "`grace` may be 1m at most");
        }
        let timeout =
            super::duration(self.timeout, LONGEST_TIMEOUT_SECS, "`timeout` must be between 1s and 4m")?;
        Ok(SqlCheck {
            name,
            claim: self.claim,
            question,
            repair: self.repair.map(Spanned::into_inner),
            destinations: self.destinations,
            grace: self.grace.map_or(DEFAULT_GRACE, |grace| **grace.get_ref()),
            timeout: timeout.unwrap_or(DEFAULT_TIMEOUT),
        })
    }
}

fn side(table: Spanned<SideTable>) -> Result<Side, Mistake> {
    let (span, SideTable { query, url }) = (table.span(), table.into_inner());
    Ok(Side { query, elsewhere: elsewhere(url.as_ref(), span)? })
}

pub(super) fn elsewhere(url: Option<&Secret>, span: Range<usize>) -> Result<Option<Elsewhere>, Mistake> {
    let elsewhere = url.map(|url| database::elsewhere(url.expose())).transpose();
    elsewhere.map_err(|error| Mistake::new(span, format!("`url`: {error}")))
}
