//! A check in SQL. It looks twice, and a difference is what stays the same with no event to account for it.

use std::time::Duration;

use sqlx::{Acquire, AssertSqlSafe, PgPool, PgTransaction};

use super::in_flight;
use super::look::{self, Look, Question, Wrong};
use super::suspects::Suspects;
use crate::model::Difference;
use crate::outbox::Error;
use crate::reconcile::{Check, Finding, Findings};

/// Up to this many suspects, the second look asks only for them.
const FEW: usize = 10_000;
/// A look's own limit comes this much after PostgreSQL's, whose words say more.
const LEEWAY: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub(crate) struct SqlCheck {
    pub name: String,
    pub claim: String,
    pub question: Question,
    pub repair: Option<String>,
    /// Those whose deliveries have the effect. `None` for any.
    pub destinations: Option<Vec<String>>,
    /// How long after its SUCCESS a delivery may take to have its effect.
    pub grace: Duration,
    /// For each look.
    pub timeout: Duration,
}

impl SqlCheck {
    fn finding(&self, Wrong { subject, problem, .. }: Wrong) -> Finding {
        let repair = self.repair.as_ref().map(|statement| format!("Run {statement}"));
        Finding::new(subject, problem, repair.as_deref().unwrap_or(Difference::NO_REPAIR))
    }

    async fn in_time<T>(&self, look: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
        let too_long = |_| Err(Error::TimedOut(format!("It took over its `timeout` of {:?}.", self.timeout)));
        tokio::time::timeout(self.timeout + LEEWAY, look).await.unwrap_or_else(too_long)
    }

    /// What differs about one subject now, unless an open delivery accounts for it.
    async fn look_again(&self, tx: &mut PgTransaction<'_>, subject: &str) -> Result<Option<Wrong>, Error> {
        let (mut wrongs, mut suspects) = (Vec::new(), Suspects::default());
        let (look, mut read_only) = (Look::begin(&self.question, self.timeout).await?, tx.begin().await?);
        sqlx::raw_sql(AssertSqlSafe(look::settings(self.timeout))).execute(&mut *read_only).await?;
        let looked = async {
            look.run(&mut read_only, Some(&[subject.to_owned()]), |wrong| wrongs.push(wrong)).await?;
            let Some(wrong) = wrongs.into_iter().next() else { return Ok(None) };
            suspects.add(&wrong);
            suspects.seal();
            let ending = wrong.key.as_deref().unwrap_or(subject);
            in_flight::excuse(&mut read_only, &mut suspects, self.destinations.as_deref(), i64::MAX, ending)
                .await?;
            Ok(suspects.confirms(&wrong).then_some(wrong))
        };
        let wrong = looked.await;
        read_only.rollback().await?;
        wrong
    }
}

impl Check for SqlCheck {
    fn name(&self) -> &str {
        &self.name
    }

    fn claim(&self) -> &str {
        &self.claim
    }

    async fn find(&self, pool: &PgPool, findings: &mut Findings) -> Result<(), Error> {
        let destinations = self.destinations.as_deref();
        in_flight::require_known(pool, destinations).await?;
        let (mut suspects, mut subjects) = (Suspects::default(), Vec::new());
        let first_look = async {
            let look = Look::begin(&self.question, self.timeout).await?;
            let mut tx = pool.begin_with(look::opening(self.timeout)).await?;
            let note = |wrong: Wrong| {
                suspects.add(&wrong);
                subjects.extend((subjects.len() <= FEW).then_some(wrong.subject));
            };
            look.run(&mut tx, None, note).await
        };
        findings.examined(self.in_time(first_look).await?);
        let mut unconfirmed = suspects.seal() as i64;
        if unconfirmed == 0 {
            return Ok(());
        }

        let have_ended = in_flight::wait(pool, destinations).await?;
        let mark = in_flight::mark(pool).await?;
        let mut tx = pool.begin_with(look::opening(self.timeout)).await?;
        in_flight::excuse(&mut tx, &mut suspects, destinations, mark, "").await?;
        tx.rollback().await?;
        tokio::time::sleep(self.grace).await;

        let second_look = async {
            let look = Look::begin(&self.question, self.timeout).await?;
            let mut tx = pool.begin_with(look::opening(self.timeout)).await?;
            in_flight::excuse(&mut tx, &mut suspects, destinations, mark, "").await?;
            let judge = |wrong: Wrong| {
                // With a backlog still moving, only a query that names the key can say that none of it is to blame.
                if suspects.confirms(&wrong) && (have_ended || wrong.key.is_some()) {
                    unconfirmed -= 1;
                    findings.add(self.finding(wrong));
                }
            };
            look.run(&mut tx, (subjects.len() <= FEW).then_some(&subjects), judge).await
        };
        self.in_time(second_look).await?;
        findings.in_flight(unconfirmed.max(0));
        Ok(())
    }

    async fn repair(&self, tx: &mut PgTransaction<'_>, subject: &str) -> Result<Option<Finding>, Error> {
        let Some(statement) = &self.repair else {
            return Err(Error::Conflict(format!("The check {} has no `repair`.", self.name)));
        };
        let Some(wrong) = self.look_again(tx, subject).await? else { return Ok(None) };
        sqlx::query(AssertSqlSafe(statement.clone()))
            .bind(subject)
            .persistent(false)
            .execute(&mut **tx)
            .await?;
        Ok(Some(self.finding(wrong)))
    }
}
