//! What signup and mileage give the platform.

use std::sync::Arc;

use async_trait::async_trait;
use clap::Subcommand;
use sqlx::{PgConnection, PgPool, PgTransaction};

use super::model::{Earning, LedgerEntry, Owed};
use super::{NAME, api, checks, command, demo, ledger, members};
use crate::model::{DeliveryDetail, ErasureScope, Moment, Note, Step};
use crate::outbox::{Destination, Error, Schema};
use crate::reconcile::Reconciler;
use crate::runtime::application::{Application, TurnedOn};
use crate::runtime::migrate::is_installed;
use crate::service::{App, Service, Shared};

pub(in crate::apps) const APPLICATION: Application = Application {
    name: NAME,
    config_keys: &[],
    configure: |_, _| Ok(turned_on()),
    find_installed: |pool| {
        Box::pin(async { Ok(is_installed(pool, ledger::schema()).await?.then(turned_on)) })
    },
    routes: api::routes,
    uploads: &["/api/v1/mileage/imports"],
    viewers_actions: &["/console/find-member"],
    add_commands: command::Command::augment_subcommands,
    run_command: |arguments, _| Box::pin(command::run(arguments, turned_on())),
};

fn turned_on() -> TurnedOn {
    Arc::new(MileageApp::default())
}

#[derive(Default)]
pub(super) struct MileageApp {
    pub owed: Shared<Option<Owed>>,
}

#[async_trait]
impl App for MileageApp {
    fn name(&self) -> &'static str {
        NAME
    }

    fn schemas(&self) -> Vec<Schema> {
        vec![members::schema(), ledger::schema()]
    }

    fn destinations(&self) -> Vec<Destination> {
        vec![ledger::destination()]
    }

    fn add_checks(&self, reconciler: Reconciler) -> Reconciler {
        checks::add(reconciler)
    }

    async fn work(&self, pool: PgPool) {
        ledger::keep_up(pool).await;
    }

    async fn effect(&self, service: &Service, detail: &DeliveryDetail) -> Result<Option<Moment>, Error> {
        if detail.delivery.destination != ledger::DESTINATION {
            return Ok(None);
        }
        Ok(service.earning(detail.delivery.event_id).await?.map(|earning| match earning {
            Earning::Nothing(reason) => Moment::new(None, Step::NoEntry { reason }),
            Earning::Entry(entry) => {
                let LedgerEntry { id, member_id, points, balance, policy, created_at, .. } = *entry;
                Moment {
                    version: None,
                    at: Some(created_at),
                    step: Step::LedgerEntry { id, member_id, points, balance, policy },
                }
            }
        }))
    }

    async fn notes(&self, service: &Service) -> Vec<Note> {
        Vec::from_iter(service.owed().await.ok().flatten().and_then(Owed::sentence).map(Note::Stake))
    }

    async fn erasure_scope(
        &self,
        database: &mut PgConnection,
        key: &str,
        scope: &mut ErasureScope,
    ) -> Result<bool, Error> {
        Ok(members::erasure::scope(database, key, scope).await?)
    }

    async fn erase(&self, tx: &mut PgTransaction<'_>, key: &str) -> Result<(), Error> {
        Ok(members::erasure::erase(tx, key).await?)
    }

    async fn damage(&self, tx: &mut PgTransaction<'_>) -> Result<Vec<String>, Error> {
        demo::damage(tx).await
    }
}
