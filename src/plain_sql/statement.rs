//! The `sql` destination.

use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde_json::json;
use sqlx::{AssertSqlSafe, Connection, PgConnection, PgTransaction};

use super::Elsewhere;
use crate::model::EventId;
use crate::outbox::{Event, Failure, Handler, describe, guard};

/// Runs a statement for each event. It is the body of a temporary function, so that a batch is one round trip and
/// the statement is planned once for it.
pub(crate) struct Statement {
    text: String,
    /// Named after the text, since a connection outlives a change to that.
    function: String,
    /// The destination's name, under which the other database's inbox knows it.
    consumer: String,
    timeout: Duration,
    elsewhere: Option<Elsewhere>,
    idle: Mutex<Vec<PgConnection>>,
}

impl Statement {
    pub(crate) fn new(name: &str, text: &str, timeout: Duration, elsewhere: Option<Elsewhere>) -> Self {
        let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(text);
        Self {
            text: text.to_owned(),
            function: format!("pg_temp.sendoff_{hash:x}"),
            consumer: name.to_owned(),
            timeout,
            elsewhere,
            idle: Mutex::default(),
        }
    }

    async fn run(&self, connection: &mut PgConnection, arguments: Vec<String>) -> Result<(), Failure> {
        self.define(connection).await.map_err(|error| {
            Failure::Unavailable(format!("The statement cannot be run: {}", describe(&error)))
        })?;
        let call = format!("SELECT count({}(event::jsonb)) FROM unnest($1::text[]) AS event", self.function);
        sqlx::query(AssertSqlSafe(call)).bind(arguments).execute(connection).await.map(drop).map_err(blame)
    }

    async fn define(&self, connection: &mut PgConnection) -> sqlx::Result<()> {
        let missing = sqlx::query_scalar(
            "SELECT format('CREATE FUNCTION %s(jsonb) RETURNS void LANGUAGE sql AS %L', $1::text, $2::text)
             WHERE to_regprocedure($1 || '(jsonb)') IS NULL",
        );
        let missing: Option<String> =
            missing.bind(&self.function).bind(&self.text).fetch_optional(&mut *connection).await?;
        match missing {
            Some(create) => sqlx::raw_sql(AssertSqlSafe(create)).execute(connection).await.map(drop),
            None => Ok(()),
        }
    }

    /// Commits the effect with its inbox rows. If the SUCCESS is lost after that, the inbox drops the repeat.
    async fn run_once(&self, connection: &mut PgConnection, events: &[Event]) -> Result<(), Failure> {
        let mut tx =
            connection.begin_with(guard::opening(self.timeout, Duration::ZERO)).await.map_err(outage)?;
        let outcome = async {
            let admit =
                sqlx::query_scalar("SELECT id FROM unnest($2::uuid[]) AS id WHERE outbox.receive($1, id)");
            let ids = Vec::from_iter(events.iter().map(|event| event.id));
            let new: Vec<EventId> =
                admit.bind(&self.consumer).bind(ids).fetch_all(&mut *tx).await.map_err(no_inbox)?;
            let mut new: HashSet<_> = new.into_iter().collect();
            let arguments = events.iter().filter(|event| new.remove(&event.id)).map(argument).collect();
            self.run(&mut tx, arguments).await
        };
        match outcome.await {
            Ok(()) => tx.commit().await.map_err(blame),
            Err(failure) => Err(tx.rollback().await.map_or_else(outage, |()| failure)),
        }
    }

    fn idle(&self) -> MutexGuard<'_, Vec<PgConnection>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Handler for Statement {
    async fn handle(&self, tx: &mut PgTransaction<'_>, events: &[Event]) -> Result<(), Failure> {
        let Some(elsewhere) = &self.elsewhere else {
            return self.run(tx, events.iter().map(argument).collect()).await;
        };
        let mut kept = self.idle().pop();
        // The other side may have closed it while it idled, which is no outage.
        if let Some(connection) = &mut kept
            && connection.ping().await.is_err()
        {
            kept = None;
        }
        let mut connection = match kept {
            Some(connection) => connection,
            None => elsewhere.connect().await.map_err(Failure::Unavailable)?,
        };
        let outcome = self.run_once(&mut connection, events).await;
        // After an outage another node may be the one that takes writes.
        if !matches!(outcome, Err(Failure::Unavailable(_))) {
            self.idle().push(connection);
        }
        outcome
    }
}

/// The payload goes in as text, so that its numbers keep their digits.
fn argument(Event { id, event_type, key, headers, created_at, payload, .. }: &Event) -> String {
    let about =
        json!({ "id": id, "type": event_type, "key": key, "headers": headers, "created_at": created_at });
    format!(r#"{{"payload":{payload},{}"#, &about.to_string()[1..])
}

/// A missing table, function or right is no one event's fault, unless others pass.
fn blame(error: sqlx::Error) -> Failure {
    match error.as_database_error().and_then(|refusal| refusal.code()) {
        Some(code) if code.starts_with("42") => Failure::Unanswered(describe(&error)),
        _ => error.into(),
    }
}

fn outage(error: sqlx::Error) -> Failure {
    Failure::Unavailable(describe(&error))
}

fn no_inbox(error: sqlx::Error) -> Failure {
    match Failure::from(error) {
        Failure::Retry(why) => Failure::Unavailable(format!(
            "Cannot use the other database's inbox: {why}. `sendoff migrate --inbox-only` installs it."
        )),
        failure => failure,
    }
}
