use sendoff::inbox::{self, Record};
use sendoff::model::{PageRequest, ParkedRecord};
use sendoff::outbox::{Event, Failure, Handler};
use sqlx::PgTransaction;

use crate::support::Database;

/// Writes each payload, a JSON string, into the table `effect`. Some words make it go wrong afterwards.
pub struct Effects;

impl Handler for Effects {
    async fn handle(&self, tx: &mut PgTransaction<'_>, events: &[Event]) -> Result<(), Failure> {
        for event in events {
            let word: String = event.parse()?;
            sqlx::query("INSERT INTO effect (word) VALUES ($1)").bind(&word).execute(&mut **tx).await?;
            match word.as_str() {
                "panic" => panic!("on purpose"),
                "swallow" => drop(sqlx::query("SELECT 1 / 0").execute(&mut **tx).await),
                "outage" => return Err(Failure::Unavailable("The mail server is down.".into())),
                "disconnect" => {
                    let end = sqlx::query("SELECT pg_terminate_backend(pg_backend_pid())").execute(&mut **tx);
                    end.await.map_err(|_| Failure::Reject("A careless handler blames the event.".into()))?;
                }
                _ => {}
            }
        }
        Ok(())
    }
}

pub async fn database() -> Database {
    let database = Database::new().await;
    database
        .execute("CREATE TABLE effect (n serial, word text CONSTRAINT picky CHECK (word <> 'early'))")
        .await;
    database
}

pub async fn effects(database: &Database) -> Vec<String> {
    sqlx::query_scalar("SELECT word FROM effect ORDER BY n").fetch_all(&database.pool).await.unwrap()
}

/// Oldest first.
pub async fn parked(database: &Database) -> Vec<ParkedRecord> {
    inbox::parked(&database.pool, &PageRequest::default()).await.unwrap().items.into_iter().rev().collect()
}

pub fn event_id(number: u32) -> String {
    format!("00000000-0000-7000-8000-{number:012}")
}

pub fn record(number: u32, word: &str) -> Record {
    Record::new(format!("test@{number}"), format!("{word:?}")).header("id", event_id(number))
}
