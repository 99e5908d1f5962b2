//! The operations that the REST API, the console and the command line share.

mod access;
mod alerts;
mod app;
mod caller;
mod concerns;
mod databases;
mod definitions;
mod deliveries;
mod demo;
mod destinations;
mod entrance;
mod erasure;
pub(crate) mod health;
mod inbox;
mod overview;
mod receipts;
mod reconciliation;
mod replays;
mod scope;
mod search;
mod shared;
mod timeline;
mod triage;

use std::sync::Arc;

use sqlx::PgPool;
use tokio::sync::watch;

pub(crate) use self::app::{App, Apps, RemoteInbox};
pub(crate) use self::databases::{DatabaseState, Glance, Identity};
pub(crate) use self::entrance::Entrance;
pub(crate) use self::health::lasting_stall;
pub(crate) use self::shared::Shared;
use crate::access::{Access, Oidc};
// What the operations take and give besides the model's types, so that `api` and `ui` need no other module.
pub(crate) use crate::access::{
    Credential, Login, NewToken, Refusal, SessionCookie, Visitor, check_name, check_password, read_cookie,
};
use crate::alerts::Alerts;
use crate::alerts::stall::Board;
pub(crate) use crate::alerts::stall::Stall;
use crate::definitions::Keyring;
pub(crate) use crate::definitions::{
    GENERATE, SIGNING_KEYS, Saved, changes, from_toml, has_secrets, key_at_fault, to_toml,
};
use crate::demo::Demo;
use crate::model::Caller;
pub(crate) use crate::outbox::{Error, Order, Routing, clean_error, trace};
use crate::plain_sql::SqlCheck;
use crate::reconcile::Reconciler;

#[derive(Clone)]
pub(crate) struct Service {
    pub pool: PgPool,
    pub database: Arc<Identity>,
    /// The services of all the server's databases, once it acts for a request.
    all: Option<Arc<[Service]>>,
    pub caller: Caller,
    pub access: Access,
    pub oidc: Option<Arc<Oidc>>,
    /// Set under `--demo`.
    pub demo: Option<Demo>,
    /// These two change when the file is read again.
    pub alerts: watch::Receiver<Arc<Alerts>>,
    pub sql_checks: watch::Receiver<Vec<SqlCheck>>,
    pub keyring: Arc<Keyring>,
    reconciler: Reconciler,
    apps: Apps,
    readings: Arc<overview::Readings>,
}

impl Service {
    pub(crate) fn new(pool: PgPool) -> Self {
        Self {
            access: Access::new(pool.clone()),
            reconciler: Reconciler::new(pool.clone()),
            pool,
            database: Arc::new(Identity::new(String::new(), Board::current())),
            all: None,
            caller: Caller::admin("sendoff"),
            apps: Apps::new(),
            oidc: None,
            demo: None,
            alerts: watch::channel(Arc::default()).1,
            sql_checks: watch::channel(Vec::new()).1,
            keyring: Arc::default(),
            readings: Arc::default(),
        }
    }

    /// Turns applications on. Their checks, and the outbox's own, run on `check_pool`.
    pub(crate) fn with_apps(self, apps: Apps, check_pool: PgPool) -> Self {
        let reconciler = apps.iter().fold(Reconciler::new(check_pool), |checks, app| app.add_checks(checks));
        Self { apps, reconciler, ..self }
    }

    /// With the checks that the file has now.
    pub(crate) fn reconciler(&self) -> Reconciler {
        self.sql_checks.borrow().iter().cloned().fold(self.reconciler.clone(), Reconciler::check)
    }
}
