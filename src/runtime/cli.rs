use std::net::SocketAddr;
use std::path::PathBuf;

use clap::{Args, Parser};

/// A transactional outbox for PostgreSQL, with an operator's console.
#[derive(Parser)]
#[command(name = "sendoff", version)]
pub(super) enum Command {
    /// Run the relay, the console and the REST API
    Serve(Serve),
    /// Create or update the schemas, and record the configured destinations
    Migrate(Migrate),
    /// Import rosters into HR
    #[command(subcommand)]
    Hr(super::hr::Hr),
    /// Run the user directory as a service of its own, fed by Kafka
    #[cfg(feature = "kafka")]
    Directory(super::directory::Directory),
    #[command(flatten)]
    Operate(Box<super::operate::Operation>),
}

impl Command {
    pub(super) fn from_arguments() -> Self {
        // `cargo leptos watch` starts the program with no arguments, and names the address in this variable.
        match std::env::var("LEPTOS_SITE_ADDR") {
            Ok(address) if std::env::args_os().len() == 1 => {
                Self::parse_from(["sendoff", "serve", "--demo", "--listen", &address])
            }
            _ => Self::parse(),
        }
    }
}

#[derive(Args)]
pub(super) struct Serve {
    /// Turn on both applications, fault switches and demo users. Keeps its data in ./.sendoff by default
    #[arg(long)]
    pub demo: bool,
    #[command(flatten)]
    pub database: DatabaseChoice,
    /// The address to serve on. Port 0 picks a free one
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:3000", value_parser = parse_address)]
    pub listen: SocketAddr,
    /// The TOML file that names applications and destinations
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Do not migrate, and refuse to start if the schemas are behind
    #[arg(long)]
    pub no_migrate: bool,
}

#[derive(Args)]
pub(super) struct Migrate {
    #[command(flatten)]
    pub database: DatabaseChoice,
    /// The TOML file that names applications and destinations
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Print the SQL for a tool such as Flyway, and touch no database
    #[arg(long)]
    pub print: bool,
}

#[derive(Args)]
pub(super) struct DatabaseChoice {
    /// The PostgreSQL to use [default: $DATABASE_URL]
    #[arg(long, value_name = "URL", conflicts_with = "data_dir")]
    pub database_url: Option<String>,
    /// Run a PostgreSQL of Sendoff's own, with its data in this folder
    #[arg(long, value_name = "DIR")]
    pub data_dir: Option<PathBuf>,
}

pub(super) fn parse_address(text: &str) -> Result<SocketAddr, &'static str> {
    text.replacen("localhost:", "127.0.0.1:", 1).parse().map_err(|_| "write it like 127.0.0.1:3000")
}
