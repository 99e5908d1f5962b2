//! What the program knows of an application, whether it is on or not.

use std::sync::Arc;

use clap::ArgMatches;
use futures_util::future::{BoxFuture, LocalBoxFuture};
use sqlx::PgPool;
use utoipa_axum::router::OpenApiRouter;

use super::document::{Mistake, Table};
use crate::service::App;

pub(crate) type Applications = &'static [Application];
pub(crate) type TurnedOn = Arc<dyn App>;

pub(crate) struct Application {
    /// As `apps` in the configuration has it.
    pub name: &'static str,
    /// Its tables in the configuration.
    pub config_keys: &'static [&'static str],
    /// Turns it on, given those tables.
    pub configure: fn(Table<'_>, &Setting) -> Result<TurnedOn, Mistake>,
    /// Turns it on if the database has its tables, for a command that is given no configuration.
    pub find_installed: fn(&PgPool) -> BoxFuture<'_, anyhow::Result<Option<TurnedOn>>>,
    /// Its REST routes. They answer 404 while it is off.
    pub routes: fn() -> OpenApiRouter,
    /// The routes, of the API or the console, that take a file.
    pub uploads: &'static [&'static str],
    /// The console's actions that change nothing, and so need only a viewer.
    pub viewers_actions: &'static [&'static str],
    pub add_commands: fn(clap::Command) -> clap::Command,
    pub run_command: fn(ArgMatches, Applications) -> LocalBoxFuture<'static, anyhow::Result<()>>,
}

/// What an application's settings may depend on in the rest of the configuration.
pub(crate) struct Setting {
    /// The names of the file's destinations.
    pub destinations: Vec<String>,
    pub has_inbox_retention: bool,
}
