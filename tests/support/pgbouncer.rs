use std::fs;

use sqlx::postgres::PgConnectOptions;
use sqlx::{ConnectOptions, PgPool};

use super::{Database, Folder, Tethered, postgresql, steady_port};

const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/pgbouncer");

/// A real PgBouncer in transaction mode. Each transaction gets the server connection that has idled longest,
/// so a client hardly ever has the same one twice in a row.
pub struct PgBouncer {
    pub url: String,
    pub port: u16,
    pub pool: PgPool,
    _process: Tethered,
    _folder: Folder,
}

impl PgBouncer {
    pub const SERVER_CONNECTIONS: usize = 8;

    pub async fn before(database: &Database) -> Self {
        Self::before_all(&[(database, database.port)]).await
    }

    /// Reaches each database on the port that comes with it. Its `url` and its `pool` are for the first.
    pub async fn before_all(databases: &[(&Database, u16)]) -> Self {
        let route =
            |(database, port): &(&Database, u16)| format!("{} = host=127.0.0.1 port={port}\n", database.name);
        let (routes, database) = (String::from_iter(databases.iter().map(route)), databases[0].0);
        let (folder, port, size) = (Folder::new(), steady_port(), Self::SERVER_CONNECTIONS);
        let (users, settings) = (folder.path.join("users"), folder.path.join("pgbouncer.ini"));
        let password = database.url.split([':', '@']).nth(2).unwrap();
        fs::write(&users, format!("\"postgres\" \"{password}\"\n")).unwrap();
        // It refuses to stay root.
        let user = postgresql::stand_in().map(|user| format!("user = {}", user.name)).unwrap_or_default();
        let text = format!(
            "[databases]\n{routes}\
             [pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n{user}\n\
             auth_type = scram-sha-256\nauth_file = {}\n\
             pool_mode = transaction\nmax_prepared_statements = 200\n\
             default_pool_size = {size}\nserver_round_robin = 1\n",
            users.display()
        );
        fs::write(&settings, text).unwrap();

        let command = [SCRIPT, "run", settings.to_str().unwrap()].map(String::from);
        let (mut process, url) =
            (Tethered::spawn(&command, &folder.path.join("log")), database.url_through(port));
        let options = url.parse::<PgConnectOptions>().unwrap().extra_float_digits(None);
        process.until("PgBouncer answers", async || options.connect().await.is_ok()).await;
        Self { url, port, pool: PgPool::connect_lazy_with(options), _process: process, _folder: folder }
    }
}
