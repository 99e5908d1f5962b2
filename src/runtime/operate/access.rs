use anyhow::{Context, Result};
use chrono::{TimeDelta, Utc};
use clap::{Args, Subcommand};
use serde_json::{Value, json};

use super::output::{Output, table, time};
use super::session::{Common, With};
use crate::access::random_secret;
use crate::model::{Grant, Page, Role, Scope, Timestamp};
use crate::secret::Secret;
use crate::service::Service;

#[derive(Subcommand)]
pub(in crate::runtime) enum Users {
    /// List the users
    List(Common),
    /// Add a user, and print their first password
    Add(With<NewUser>),
    /// Change a user's role, or their limit
    SetRole(With<NewRole>),
    /// Print a new password for a user, and end their sessions
    ResetPassword(With<NewPassword>),
    /// Log a user out everywhere
    EndSessions(With<Named>),
    /// Remove a user, unless they are the last admin
    Remove(With<Named>),
}

#[derive(Subcommand)]
pub(in crate::runtime) enum Tokens {
    /// List the tokens, without their secrets
    List(Common),
    /// Create a token, and print its secret this once
    Create(With<NewToken>),
    /// Revoke a token
    Revoke(With<Named>),
}

impl Users {
    pub(super) async fn run(self) -> Result<()> {
        match self {
            Self::List(common) => common.run(list_users).await,
            Self::Add(command) => command.run(add_user).await,
            Self::SetRole(command) => command.run(set_role).await,
            Self::ResetPassword(command) => command.run(reset_password).await,
            Self::EndSessions(command) => command.run(end_sessions).await,
            Self::Remove(command) => command.run(remove_user).await,
        }
    }
}

impl Tokens {
    pub(super) async fn run(self) -> Result<()> {
        match self {
            Self::List(common) => common.run(list_tokens).await,
            Self::Create(command) => command.run(create_token).await,
            Self::Revoke(command) => command.run(revoke_token).await,
        }
    }
}

#[derive(Args)]
pub(in crate::runtime) struct Named {
    /// Its name
    name: String,
}

#[derive(Args)]
pub(in crate::runtime) struct Holder {
    /// Its name
    name: String,
    /// viewer, operator or admin, or for a token that only reports receipts, consumer
    #[arg(long, value_parser = parse_role)]
    role: Role,
    /// Let a viewer see payloads and personal data
    #[arg(long)]
    sees_data: bool,
    /// Limit them to this tenant's deliveries
    #[arg(long)]
    tenant: Option<String>,
    /// Limit them to this destination's deliveries. Give it once for each
    #[arg(long, value_name = "NAME")]
    destination: Option<Vec<String>>,
    /// Limit them to this database, by its name in the configuration. Give it once for each
    #[arg(long, value_name = "NAME")]
    in_database: Option<Vec<String>>,
}

#[derive(Args)]
pub(in crate::runtime) struct NewRole {
    #[command(flatten)]
    holder: Holder,
    /// Lift their limit, which they otherwise keep
    #[arg(long, conflicts_with_all = ["tenant", "destination", "in_database"])]
    unlimited: bool,
}

#[derive(Args)]
pub(in crate::runtime) struct NewToken {
    #[command(flatten)]
    holder: Holder,
    /// Refuse it after this long, such as 90d
    #[arg(long, value_name = "DURATION", value_parser = parse_expiry)]
    expires_in: Option<Timestamp>,
}

fn parse_expiry(text: &str) -> Result<Timestamp> {
    let life = TimeDelta::from_std(humantime_serde::re::humantime::parse_duration(text)?)?;
    Utc::now().checked_add_signed(life).context("it is too long")
}

impl Holder {
    fn grant(&self) -> Grant {
        Grant { role: self.role, sees_data: self.sees_data }
    }

    fn scope(&self) -> Scope {
        Scope {
            tenant: self.tenant.clone(),
            destinations: self.destination.clone(),
            databases: self.in_database.clone(),
        }
    }
}

fn parse_role(text: &str) -> Result<Role, &'static str> {
    serde_json::from_value(json!(text)).map_err(|_| "it is viewer, operator, admin or consumer")
}

/// A password is never an argument, which other users and the shell's history could see.
#[derive(Args)]
struct PasswordSource {
    /// Take the first line of standard input as the password, instead of making one up
    #[arg(long)]
    password_stdin: bool,
}

impl PasswordSource {
    fn read(&self) -> Result<Secret> {
        if !self.password_stdin {
            return Ok(random_secret(20).into());
        }
        let line = std::io::stdin().lines().next().context("Standard input holds no password.")?;
        Ok(line.context("Cannot read the password")?.into())
    }

    /// Prints what was done, and the password if it was made up here.
    fn report(&self, output: Output, mut value: Value, line: String, password: &Secret) {
        let mut lines = vec![line];
        if !self.password_stdin {
            value["password"] = password.expose().into();
            lines.push(format!("Password: {}", password.expose()));
        }
        output.print(&value, lines);
    }
}

#[derive(Args)]
pub(in crate::runtime) struct NewUser {
    #[command(flatten)]
    holder: Holder,
    #[command(flatten)]
    source: PasswordSource,
}

#[derive(Args)]
pub(in crate::runtime) struct NewPassword {
    /// The user's name
    name: String,
    #[command(flatten)]
    source: PasswordSource,
}

async fn list_users(service: &Service, output: Output) -> Result<()> {
    let items = service.all_users().await?;
    let rows = items
        .iter()
        .map(|user| [user.name.clone(), format!("{}{}", user.grant, user.limit()), time(user.last_login_at)]);
    let lines = table(["NAME", "ROLE", "LAST LOGIN"], rows);
    output.print(&Page { items, next_cursor: None }, lines);
    Ok(())
}

async fn add_user(service: &Service, output: Output, NewUser { holder, source }: NewUser) -> Result<()> {
    let password = source.read()?;
    let user = service.add_user(&holder.name, holder.grant(), &holder.scope(), &password).await?;
    source.report(
        output,
        json!(user),
        format!("Added {} as {}{}.", user.name, user.grant, user.scope),
        &password,
    );
    Ok(())
}

async fn set_role(service: &Service, output: Output, NewRole { holder, unlimited }: NewRole) -> Result<()> {
    let limit = |before: Scope| {
        let (before, given) = (if unlimited { Scope::default() } else { before }, holder.scope());
        let databases = given.databases.clone().or(before.databases.clone());
        Scope { databases, ..if given.is_limited() { given } else { before } }
    };
    let user = service.set_role(&holder.name, holder.grant(), limit).await?;
    output.print(&user, [format!("The role of {} is now {}{}.", user.name, user.grant, user.limit())]);
    Ok(())
}

async fn reset_password(
    service: &Service,
    output: Output,
    NewPassword { name, source }: NewPassword,
) -> Result<()> {
    let password = source.read()?;
    service.reset_password(&name, &password).await?;
    let line = format!("{name} has a new password, and is logged out everywhere.");
    source.report(output, json!({ "name": name }), line, &password);
    Ok(())
}

async fn end_sessions(service: &Service, output: Output, Named { name }: Named) -> Result<()> {
    let ended = service.end_sessions(&name).await?;
    let line = format!("{name} is logged out everywhere. Sessions ended: {ended}.");
    output.print(&json!({ "name": name, "ended": ended }), [line]);
    Ok(())
}

async fn remove_user(service: &Service, output: Output, Named { name }: Named) -> Result<()> {
    service.remove_user(&name).await?;
    output.print(&json!({ "name": name }), [format!("Removed {name}.")]);
    Ok(())
}

async fn list_tokens(service: &Service, output: Output) -> Result<()> {
    let items = service.all_tokens().await?;
    let rows = items.iter().map(|token| {
        [
            token.name.clone(),
            format!("{}{}", token.grant, token.scope),
            token.created_by.clone(),
            time(token.last_used_at),
            time(token.expires_at),
            token.lapse(Utc::now()).unwrap_or_default(),
        ]
    });
    let lines = table(["NAME", "ROLE", "CREATED BY", "LAST USED", "EXPIRES", "NOTE"], rows);
    output.print(&Page { items, next_cursor: None }, lines);
    Ok(())
}

/// Prints the secret alone, so that a script can take it with `$(...)`.
async fn create_token(
    service: &Service,
    output: Output,
    NewToken { holder, expires_in }: NewToken,
) -> Result<()> {
    let new = service.create_token(&holder.name, holder.grant(), &holder.scope(), expires_in).await?;
    output.print(&new, [new.secret.clone()]);
    Ok(())
}

async fn revoke_token(service: &Service, output: Output, Named { name }: Named) -> Result<()> {
    service.revoke_token(&name).await?;
    output.print(&json!({ "name": name }), [format!("Revoked the token {name}.")]);
    Ok(())
}
