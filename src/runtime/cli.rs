use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser};

use super::application::{Application, Applications};
use super::{config, migrate, operate, serve};

/// A transactional outbox for PostgreSQL, with an operator's console.
#[derive(Parser)]
#[command(name = "sendoff", version)]
enum Command {
    /// Run the relay, the console and the REST API
    Serve(serve::Serve),
    /// Create or update the schemas, and record the configured destinations
    Migrate(migrate::Migrate),
    /// Work with the configuration file
    #[command(subcommand)]
    Config(config::check::Command),
    #[command(flatten)]
    Operate(Box<operate::Operation>),
}

/// Ends the process if the arguments are wrong, or ask for help.
pub(super) fn parse(applications: Applications) -> ArgMatches {
    applications
        .iter()
        .fold(Command::command(), |all, application| (application.add_commands)(all))
        .get_matches()
}

#[tokio::main]
pub(super) async fn run(arguments: ArgMatches, applications: Applications) -> anyhow::Result<()> {
    let name = arguments.subcommand_name().unwrap_or_default();
    let owns = |application: &&Application| {
        (application.add_commands)(clap::Command::new("sendoff")).find_subcommand(name).is_some()
    };
    if let Some(owner) = applications.iter().find(owns) {
        return (owner.run_command)(arguments, applications).await;
    }
    match Command::from_arg_matches(&arguments)? {
        Command::Serve(arguments) => serve::run(arguments, applications).await,
        Command::Migrate(arguments) => migrate::run(arguments, applications).await,
        Command::Config(command) => config::check::run(command, applications),
        Command::Operate(operation) => operate::run(*operation, applications).await,
    }
}
