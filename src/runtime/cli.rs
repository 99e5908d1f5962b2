use std::io::Write;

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
    /// Print the script that completes these commands in a shell
    Completions { shell: clap_complete::Shell },
    #[command(flatten)]
    Operate(Box<operate::Operation>),
}

fn commands(applications: Applications) -> clap::Command {
    applications.iter().fold(Command::command(), |all, application| (application.add_commands)(all))
}

/// Ends the process if the arguments are wrong, or ask for help.
pub(super) fn parse(applications: Applications) -> ArgMatches {
    commands(applications).get_matches()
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
        Command::Completions { shell } => {
            // Written straight to a closed pipe, it would panic.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut commands(applications), "sendoff", &mut script);
            Ok(std::io::stdout().write_all(&script)?)
        }
        Command::Operate(operation) => operate::run(*operation, applications).await,
    }
}
