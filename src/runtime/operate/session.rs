//! The flags that every operator's command has, and the [`Service`] that they lead to.

use anyhow::{Context, Result, ensure};
use clap::Args;
use nix::unistd::{Uid, User};

use super::output::Output;
use crate::model::Caller;
use crate::outbox;
use crate::runtime::database::{Database, DatabaseChoice, Purpose, Source};
use crate::runtime::local;
use crate::secret::Secret;
use crate::service::Service;

#[derive(Args)]
pub(crate) struct With<T: Args> {
    #[command(flatten)]
    pub own: T,
    #[command(flatten)]
    pub common: Common,
}

impl<T: Args> With<T> {
    pub(crate) async fn run(self, work: impl AsyncFnOnce(&Service, Output, T) -> Result<()>) -> Result<()> {
        self.common.run(async |service, output| work(service, output, self.own).await).await
    }
}

#[derive(Args)]
pub(crate) struct Common {
    #[command(flatten)]
    database: DatabaseChoice,
    /// Print JSON, in the form that the REST API gives
    #[arg(long)]
    json: bool,
}

impl Common {
    /// Turns it to another database than its flags name.
    pub(super) fn at(self, url: &Secret) -> Self {
        Self { database: DatabaseChoice::at(url.expose()), ..self }
    }

    pub(super) fn into_parts(self) -> Result<(Source, Output)> {
        let source = Source::choose(self.database, false)?;
        // A mistyped folder must not become a new database, in which all is well.
        if let Source::DataDir(dir) = &source {
            local::recorded_url(dir)
                .with_context(|| format!("{} holds no database of Sendoff's", dir.display()))?;
        }
        Ok((source, Output { is_json: self.json }))
    }

    pub(crate) async fn run(self, work: impl AsyncFnOnce(&Service, Output) -> Result<()>) -> Result<()> {
        let (source, output) = self.into_parts()?;
        let mut database = Database::open_or_join(source).await?;
        let pool = database.pool(Purpose::Work { connections: 4 });
        let outcome = async {
            let is_current = outbox::schema().is_current(&pool).await?;
            ensure!(is_current, "The outbox schema is missing or behind. Run `sendoff migrate`.");
            let mut service = Service::new(pool).for_caller(os_caller());
            service.keyring = database.keyring()?;
            work(&service, output).await
        }
        .await;
        database.close().await;
        outcome
    }
}

/// The operating system's user, as the audit log names them.
pub(crate) fn os_caller() -> Caller {
    let id = Uid::current();
    let name = User::from_uid(id).ok().flatten().map_or(id.to_string(), |user| user.name);
    Caller::admin(format!("cli:{name}"))
}
