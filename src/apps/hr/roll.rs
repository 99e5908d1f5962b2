use serde::{Deserialize, Serialize};
use sqlx::{AssertSqlSafe, FromRow, PgPool};

use crate::apps::hr::model::Employee;
use crate::model::{Page, PageRequest};
use crate::outbox::{Error, Keyset};

/// Reads a table of employees. HR and the directory each have their own, and read it alike so that the two
/// can be compared.
pub(crate) struct Roll {
    pub(super) table: &'static str,
}

/// Tables that hold the same records have the same tally.
#[derive(Debug, PartialEq, FromRow, Serialize, Deserialize)]
pub(crate) struct Tally {
    pub count: i64,
    pub checksum: String,
}

/// A checked request for a page of a list by employee number. Select `employee_no > after`, and `limit + 1` rows.
pub(crate) struct ByNumber<'a> {
    pub after: &'a str,
    pub limit: i64,
}

impl<'a> ByNumber<'a> {
    pub(crate) fn new(request: &'a PageRequest) -> Result<Self, Error> {
        let Keyset { limit, .. } = Keyset::new(&PageRequest { limit: request.limit, cursor: None })?;
        Ok(Self { after: request.cursor.as_deref().unwrap_or_default(), limit })
    }

    pub(crate) fn page<T>(&self, mut items: Vec<T>, number: fn(&T) -> &String) -> Page<T> {
        let has_more = items.drain(items.len().min(self.limit as usize)..).count() > 0;
        Page { next_cursor: items.last().filter(|_| has_more).map(number).cloned(), items }
    }
}

impl Roll {
    /// Those who are not removed and whose number begins with `prefix`.
    pub(crate) async fn page(
        &self,
        pool: &PgPool,
        prefix: &str,
        page: &PageRequest,
    ) -> Result<Page<Employee>, Error> {
        let range = ByNumber::new(page)?;
        if prefix.contains('\0') {
            return Err(Error::Invalid("An employee number holds no NUL character.".to_owned()));
        }
        let select = format!(
            "SELECT employee_no, name, email, department, is_admin, version FROM {}
             WHERE NOT is_removed AND employee_no > $1 AND employee_no >= $2 AND employee_no < $3
             ORDER BY employee_no LIMIT $4",
            self.table
        );
        let end = format!("{prefix}{}", char::MAX);
        let select = sqlx::query_as(AssertSqlSafe(select)).bind(range.after).bind(prefix).bind(end);
        Ok(range
            .page(select.bind(range.limit + 1).fetch_all(pool).await?, |last: &Employee| &last.employee_no))
    }

    pub(crate) async fn tally(&self, pool: &PgPool) -> sqlx::Result<Tally> {
        let select = format!(
            r"SELECT count(*), coalesce(sum(hashtextextended(
                  concat_ws(E'\x1f', employee_no, name, email, department, is_admin, version), 0)), 0)::text AS checksum
              FROM {} WHERE NOT is_removed",
            self.table
        );
        sqlx::query_as(AssertSqlSafe(select)).fetch_one(pool).await
    }
}
