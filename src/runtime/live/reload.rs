//! Reading the configuration file again, once for all databases.

use std::path::PathBuf;

use anyhow::Result;
use tokio::signal::unix::Signal;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender};

use crate::runtime::application::Applications;
use crate::runtime::config::Config;
use crate::runtime::one_line;

/// A database's new settings, or the file's mistake.
pub(super) type Reload = Result<Config, String>;
pub(in crate::runtime) type Reloads = UnboundedReceiver<Reload>;

/// What a configuration is read from.
#[derive(Clone)]
pub(in crate::runtime) struct Origin {
    pub path: Option<PathBuf>,
    pub is_demo: bool,
    pub applications: Applications,
}

impl Origin {
    pub(in crate::runtime) fn load(&self) -> Result<Config> {
        Config::load(self.path.as_deref(), self.is_demo, self.applications)
    }

    /// At each SIGHUP, gives each of the `databases` its share. The first of them is the first, whatever its name.
    pub(in crate::runtime) async fn follow(
        self,
        mut hangups: Signal,
        databases: Vec<(String, UnboundedSender<Reload>)>,
    ) {
        while hangups.recv().await.is_some() {
            if self.path.is_none() {
                tracing::info!("SIGHUP changes nothing, since there is no config file");
                continue;
            }
            let origin = self.clone();
            match async { tokio::task::spawn_blocking(move || origin.load()).await? }.await {
                Ok(mut first) => {
                    for (_, config) in std::mem::take(&mut first.others) {
                        if let Some((_, other)) =
                            databases[1..].iter().find(|(name, _)| *name == config.database_name)
                        {
                            other.send(Ok(config)).ok();
                        }
                    }
                    databases[0].1.send(Ok(first)).ok();
                }
                Err(error) => {
                    let error = one_line(&error);
                    tracing::error!(error, "SIGHUP changes nothing, since the config file has a mistake");
                    databases.iter().for_each(|(_, each)| drop(each.send(Err(error.clone()))));
                }
            }
        }
    }
}
