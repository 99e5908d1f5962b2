//! What HR sync gives the platform.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
use async_trait::async_trait;
use clap::Subcommand;
use futures_util::future::OptionFuture;
use sqlx::{PgConnection, PgPool, PgTransaction};

use super::config::{self, Settings};
use super::employees::{self, Schedule, erasure};
use super::{NAME, api, check, command, demo, directory, pages, watch};
use crate::alerts::Condition;
use crate::model::{DeliveryDetail, ErasureScope, Moment, Note, Step};
use crate::outbox::{Destination, Error, Schema};
use crate::reconcile::Reconciler;
use crate::runtime::application::{Application, TurnedOn};
use crate::runtime::migrate::is_installed;
use crate::runtime::purge;
use crate::service::{App, RemoteInbox, Service, Shared};

const NOTES_MAX_AGE: Duration = Duration::from_secs(1);
/// The overview must not wait long for a table that is locked.
const NOTES_LIMIT: Duration = Duration::from_millis(500);

pub(in crate::apps) const APPLICATION: Application = Application {
    name: NAME,
    config_keys: config::KEYS,
    configure: |tables, setting| config::read(tables, setting).map(turned_on),
    find_installed: |pool| Box::pin(find_installed(pool)),
    routes: api::routes,
    uploads: &["/api/v1/hr/imports", pages::ROSTER_UPLOAD],
    viewers_actions: &[],
    add_commands: command::Command::augment_subcommands,
    run_command: |arguments, applications| {
        Box::pin(command::run(arguments, applications, turned_on(Settings::default())))
    },
};

fn turned_on(settings: Settings) -> TurnedOn {
    Arc::new(HrApp { settings, notes: Shared::default() })
}

async fn find_installed(pool: &PgPool) -> anyhow::Result<Option<TurnedOn>> {
    if !is_installed(pool, employees::schema()).await? {
        return Ok(None);
    }
    let is_local = sqlx::query_scalar(
        "SELECT EXISTS (SELECT FROM outbox.destination WHERE name = $1 AND kind = 'handler')",
    );
    let is_local: bool = is_local.bind(directory::NAME).fetch_one(pool).await?;
    ensure!(is_local, "The directory is a service of its own. Give the server's --config, which says where.");
    Ok(Some(turned_on(Settings::default())))
}

pub(super) struct HrApp {
    pub settings: Settings,
    notes: Shared<Vec<Note>>,
}

impl HrApp {
    /// Whether the directory runs in this process, and not as a service of its own.
    fn has_directory(&self) -> bool {
        self.settings.remote.is_none()
    }
}

#[async_trait]
impl App for HrApp {
    fn name(&self) -> &'static str {
        NAME
    }

    fn schemas(&self) -> Vec<Schema> {
        [employees::schema()].into_iter().chain(self.has_directory().then(directory::schema)).collect()
    }

    fn destinations(&self) -> Vec<Destination> {
        Vec::from_iter(self.has_directory().then(directory::destination))
    }

    fn add_checks(&self, reconciler: Reconciler) -> Reconciler {
        reconciler.check(check::Directory { remote: self.settings.remote.clone() })
    }

    async fn prepare(&self, pool: &PgPool) -> anyhow::Result<()> {
        Schedule::record(pool, self.settings.schedule.as_ref()).await.context("Cannot use [hr.schedule]")
    }

    async fn work(&self, pool: PgPool) {
        let (Settings { schedule, retention, purges_inbox, .. }, pool) = (&self.settings, &pool);
        let changes = retention
            .map(|age| purge::repeat("HR's changes", age, move || employees::purge_changes(pool, age)));
        tokio::join!(
            OptionFuture::from(schedule.as_ref().map(|schedule| schedule.run(pool))),
            OptionFuture::from(changes),
            OptionFuture::from(purges_inbox.then(|| directory::purge_inbox(pool.clone()))),
        );
    }

    async fn effect(&self, service: &Service, detail: &DeliveryDetail) -> Result<Option<Moment>, Error> {
        if detail.delivery.destination != directory::NAME {
            return Ok(None);
        }
        let mut moment =
            directory::effect_of(&service.pool, self.settings.remote.as_ref(), &detail.payload).await?;
        if let Some(Moment { step: Step::DirectoryUser { employee_no, .. }, .. }) = &mut moment {
            service.hide([employee_no]);
        }
        Ok(moment)
    }

    async fn notes(&self, service: &Service) -> Vec<Note> {
        let read = async {
            let status = tokio::time::timeout(NOTES_LIMIT, service.hr_status()).await;
            Ok(status.ok().and_then(Result::ok).map(watch::notes).unwrap_or_default())
        };
        service.shared(&self.notes, NOTES_MAX_AGE, read).await.unwrap_or_default()
    }

    async fn conditions(&self, service: &Service) -> Result<Vec<Condition>, Error> {
        let status = service.hr_status().await?;
        Ok(watch::conditions(status, sqlx::query_scalar("SELECT now()").fetch_one(&service.pool).await?))
    }

    fn remote_inbox(&self) -> Option<&dyn RemoteInbox> {
        Some(self.settings.remote.as_ref()?)
    }

    async fn erasure_scope(
        &self,
        database: &mut PgConnection,
        key: &str,
        scope: &mut ErasureScope,
    ) -> Result<bool, Error> {
        let Some(number) = erasure::employee_of(key) else { return Ok(false) };
        let is_person = erasure::scope(database, number, scope).await?;
        if !self.has_directory() {
            let own =
                "Whatever the directory service has parked, and its record until it applies their removal.";
            scope.stays.push(own.to_owned());
        }
        Ok(is_person)
    }

    async fn erase(&self, tx: &mut PgTransaction<'_>, key: &str) -> Result<(), Error> {
        let Some(number) = erasure::employee_of(key) else { return Ok(()) };
        employees::lock_employees(tx).await?;
        if erasure::erase(tx, number).await? && self.has_directory() {
            directory::erase(tx, number).await?;
        }
        Ok(())
    }

    async fn damage(&self, tx: &mut PgTransaction<'_>) -> Result<Vec<String>, Error> {
        Ok(demo::damage(tx, self.has_directory()).await?)
    }
}
