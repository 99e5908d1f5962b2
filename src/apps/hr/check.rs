//! The directory equals HR. They are compared a page at a time, so that neither has to fit in memory.

use sqlx::types::Json;
use sqlx::{PgConnection, PgPool, PgTransaction};

use crate::apps::hr::directory::{self, Remote, StoredUser};
use crate::apps::hr::employees;
use crate::model::Timestamp;
use crate::outbox::{self, Actor, Error};
use crate::reconcile::{Check, Finding, Findings};

pub(super) struct Directory {
    /// Set where it is a service of its own.
    pub remote: Option<Remote>,
}

/// An employee number under which the two sides differ.
#[derive(sqlx::FromRow)]
struct Mismatch {
    employee_no: String,
    is_employed: bool,
    is_user: bool,
    /// 0 on a side that has never had the number.
    hr_version: i64,
    user_version: i64,
    /// The fields that differ. Their values are personal data, and stay out of the findings.
    fields: String,
    /// Whether a delivery for it is open, or finished after the given time.
    is_under_way: bool,
}

/// The numbers above `after`, as far as `up_to`.
struct Span<'a> {
    after: &'a str,
    up_to: Option<&'a str>,
}

impl Check for Directory {
    fn name(&self) -> &str {
        "directory"
    }

    fn claim(&self) -> &str {
        "The directory equals HR"
    }

    async fn find(&self, pool: &PgPool, findings: &mut Findings) -> Result<(), Error> {
        // A local directory is read in the same snapshot as HR. A remote one is read first, so that HR is
        // never the older of the two. What was published before `began_at` has then been consumed, if the
        // directory has caught up.
        let began_at: Timestamp = sqlx::query_scalar("SELECT now()").fetch_one(pool).await?;
        let has_caught_up = match &self.remote {
            Some(remote) => remote.has_caught_up().await?,
            None => true,
        };
        let mut after = String::new();
        loop {
            let remote_page = match &self.remote {
                Some(remote) => Some(remote.stored_users(&after).await?),
                None => None,
            };
            let mut tx = pool
                .begin_with("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL jit = off")
                .await?;
            let mut users = match remote_page {
                Some(users) => users,
                None => directory::stored_users(&mut *tx, &after).await?,
            };
            // The span ends with whichever side's page ends first.
            let users_end = users.get(directory::PAGE_ROWS - 1).map(|last| last.user.employee_no.clone());
            let up_to = users_end.into_iter().chain(hr_page_end(&mut tx, &after).await?).min();
            users.retain(|stored| up_to.as_ref().is_none_or(|end| stored.user.employee_no <= *end));
            let span = Span { after: &after, up_to: up_to.as_deref() };
            let since = self.remote.is_some().then_some(began_at);
            for mismatch in compare(&mut tx, &span, &users, since).await? {
                let may_be_in_kafka = !has_caught_up && mismatch.user_version < mismatch.hr_version;
                match mismatch.is_under_way || may_be_in_kafka {
                    true => findings.in_flight(1),
                    false => findings.add(mismatch.finding()),
                }
            }
            findings.examined(count_employed(&mut tx, &span).await?);
            tx.commit().await?;
            let Some(up_to) = up_to else { return Ok(()) };
            after = up_to;
        }
    }

    async fn repair(&self, tx: &mut PgTransaction<'_>, number: &str) -> Result<Option<Finding>, Error> {
        employees::lock_employees(tx).await?;
        let user = match &self.remote {
            Some(remote) => remote.stored_user(number).await?,
            None => directory::stored_user(&mut **tx, number).await?,
        };
        let before: Option<String> =
            sqlx::query_scalar("SELECT max(employee_no) FROM hr.employee WHERE employee_no < $1")
                .bind(number)
                .fetch_one(&mut **tx)
                .await?;
        let span = Span { after: before.as_deref().unwrap_or_default(), up_to: Some(number) };
        let found = compare(tx, &span, user.as_slice(), None).await?.pop();
        let Some(mismatch) = found.filter(|mismatch| !mismatch.is_under_way) else { return Ok(None) };
        employees::announce_again(tx, number, mismatch.next_version()).await?;
        let by = Actor::new("reconciliation").because("A repair sent the employee again.");
        outbox::supersede_receipts(tx, directory::NAME, &[employees::event_key(number)], &by).await?;
        Ok(Some(mismatch.finding()))
    }
}

async fn hr_page_end(connection: &mut PgConnection, after: &str) -> sqlx::Result<Option<String>> {
    sqlx::query_scalar(
        "SELECT employee_no FROM hr.employee WHERE employee_no > $1 ORDER BY 1 OFFSET $2 LIMIT 1",
    )
    .bind(after)
    .bind(directory::PAGE_ROWS as i64 - 1)
    .fetch_optional(connection)
    .await
}

async fn count_employed(connection: &mut PgConnection, span: &Span<'_>) -> sqlx::Result<i64> {
    sqlx::query_scalar(
        "SELECT count(*) FROM hr.employee
         WHERE NOT is_removed AND employee_no > $1 AND ($2::text IS NULL OR employee_no <= $2)",
    )
    .bind(span.after)
    .bind(span.up_to)
    .persistent(false)
    .fetch_one(connection)
    .await
}

async fn compare(
    connection: &mut PgConnection,
    span: &Span<'_>,
    users: &[StoredUser],
    finished_since: Option<Timestamp>,
) -> sqlx::Result<Vec<Mismatch>> {
    sqlx::query_as(include_str!("check.sql"))
        .bind(span.after)
        .bind(span.up_to)
        .bind(Json(users))
        .bind(directory::NAME)
        .bind(finished_since)
        .persistent(false)
        .fetch_all(connection)
        .await
}

impl Mismatch {
    /// The directory takes only what is newer than its own, however it came by that.
    fn next_version(&self) -> i64 {
        self.hr_version.max(self.user_version).saturating_add(1)
    }

    fn finding(&self) -> Finding {
        let Self { hr_version, user_version, fields, .. } = self;
        let problem = match (self.is_employed, self.is_user) {
            (true, false) => "The directory lacks this employee.".to_owned(),
            (false, _) => "The directory has this user, and HR does not.".to_owned(),
            _ if user_version < hr_version => {
                format!(
                    "A change never arrived: HR is at version {hr_version}, the directory at {user_version}."
                )
            }
            _ => format!("The directory differs from HR in: {fields}."),
        };
        let what = if self.is_employed { "HR's record" } else { "a removal" };
        Finding::new(&self.employee_no, problem, format!("Send {what} as version {}.", self.next_version()))
    }
}
