use std::process::{Child, Stdio};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering};

use sqlx::postgres::PgPoolOptions;
use sqlx::{AssertSqlSafe, Connection, PgConnection, PgPool};

use super::{eventually, free_port, postgresql};

/// Makes a cluster and runs it until standard input closes, which it does however the tests end. Durability
/// is off because no test crashes this server; those that crash one start their own. Autovacuum would go round the
/// hundreds of databases that finished tests leave behind.
const RUN_CLUSTER: &str = r#"
    trap '' INT
    dir=$(mktemp -d)
    echo "$PASSWORD" > "$dir/password"
    "$BIN/initdb" -D "$dir/data" --pwfile="$dir/password" $INITDB_FLAGS > /dev/null
    "$BIN/postgres" -D "$dir/data" -h 127.0.0.1 -p "$PORT" -k '' -N 300 -c fsync=off \
        -c autovacuum=off -c max_prepared_transactions=4 2> "$dir/log" &
    read -r _
    kill -QUIT $!
    wait
    rm -rf "$dir"
"#;

struct Cluster {
    port: u16,
    password: String,
    _shell: Child,
}

static CLUSTER: LazyLock<Cluster> = LazyLock::new(|| {
    let (port, password) = (free_port(), format!("{:x}", rand::random::<u128>()));
    let mut shell = postgresql::shell(RUN_CLUSTER);
    shell.env("PORT", port.to_string()).env("PASSWORD", &password).stdout(Stdio::null());
    Cluster { port, password, _shell: shell.spawn().unwrap() }
});

/// A database of its own for one test, on a PostgreSQL that all tests share.
pub struct Database {
    pub pool: PgPool,
    pub url: String,
    pub name: String,
    pub port: u16,
}

impl Database {
    /// A database with the outbox's schema.
    pub async fn new() -> Self {
        let database = Self::empty().await;
        sendoff::outbox::migrate(&database.pool).await.unwrap();
        database
    }

    pub async fn empty() -> Self {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let Cluster { port, password, .. } = &*CLUSTER;
        let url = |name: &str| format!("postgres://postgres:{password}@127.0.0.1:{port}/{name}");
        eventually("PostgreSQL is up", async || PgConnection::connect(&url("postgres")).await.is_ok()).await;

        let name = format!("test_{}", COUNT.fetch_add(1, Ordering::Relaxed));
        let mut admin = PgConnection::connect(&url("postgres")).await.unwrap();
        sqlx::raw_sql(AssertSqlSafe(format!("CREATE DATABASE {name}"))).execute(&mut admin).await.unwrap();
        let url = url(&name);
        let pool = PgPoolOptions::new().max_connections(24).connect(&url).await.unwrap();
        Self { pool, url, name, port: *port }
    }

    /// This database's URL, through another loopback port such as a proxy's.
    pub fn url_through(&self, port: u16) -> String {
        self.url.replace(&format!(":{}/", self.port), &format!(":{port}/"))
    }

    /// Runs statements that the test itself wrote.
    pub async fn execute(&self, sql: &str) {
        sqlx::raw_sql(AssertSqlSafe(sql)).execute(&self.pool).await.unwrap();
    }

    /// Runs statements that must fail, and gives PostgreSQL's words.
    pub async fn refusal(&self, sql: &str) -> String {
        let mut connection = PgConnection::connect(&self.url).await.unwrap();
        let error = sqlx::raw_sql(AssertSqlSafe(sql)).execute(&mut connection).await.unwrap_err();
        error.as_database_error().unwrap().message().to_owned()
    }

    /// Runs statements on a connection of their own, and gives the first column of their rows, which is text.
    pub async fn texts(&self, sql: &str) -> Vec<String> {
        let mut connection = PgConnection::connect(&self.url).await.unwrap();
        let rows = sqlx::raw_sql(AssertSqlSafe(sql)).fetch_all(&mut connection).await.unwrap();
        rows.iter().map(|row| sqlx::Row::get(row, 0)).collect()
    }

    /// Makes a role that has no rights, and gives its name, which is its password too.
    pub async fn new_role(&self) -> String {
        let role = format!("role_{:x}", rand::random::<u128>());
        self.execute(&format!("CREATE ROLE {role} LOGIN PASSWORD '{role}'")).await;
        role
    }

    pub fn url_for(&self, role: &str) -> String {
        format!("postgres://{role}:{role}@127.0.0.1:{}/{}", self.port, self.name)
    }

    /// Every table of every schema in which `text` stands, in any letter case or as bytes.
    pub async fn tables_holding(&self, text: &str) -> Vec<String> {
        let tables = "SELECT format('%I.%I', schemaname, tablename) FROM pg_tables
                      WHERE schemaname NOT IN ('pg_catalog', 'information_schema') ORDER BY 1";
        let mut holding = Vec::new();
        for table in self.texts(tables).await {
            let search = format!(
                "SELECT EXISTS (SELECT FROM {table} AS t
                 WHERE strpos(lower(t::text), lower($1)) + strpos(t::text, encode(convert_to($1, 'UTF8'), 'hex')) > 0)"
            );
            if sqlx::query_scalar(AssertSqlSafe(search)).bind(text).fetch_one(&self.pool).await.unwrap() {
                holding.push(table.replace('"', ""));
            }
        }
        holding
    }

    pub async fn waiting_for_locks(&self) -> i64 {
        self.count("SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'").await
    }

    /// Runs a query that gives one bigint.
    pub async fn count(&self, sql: &str) -> i64 {
        sqlx::query_scalar(AssertSqlSafe(sql)).fetch_one(&self.pool).await.unwrap()
    }
}
