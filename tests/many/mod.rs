//! One server for many databases.

mod access;
mod addresses;
mod config;
mod relaying;
mod search;
mod trouble;

use reqwest::Method;

use crate::support::{Api, Database, Hook, Proxy, Sendoff, Server, eventually};

const NAMES: [&str; 3] = ["main", "billing", "shipping"];

/// Three databases, each behind a proxy, and each with a destination named `orders` that has a receiver of its own.
struct Company {
    databases: Vec<Database>,
    proxies: Vec<Proxy>,
    hooks: Vec<Hook>,
}

impl Company {
    async fn new() -> Self {
        let (mut databases, mut proxies, mut hooks) = (Vec::new(), Vec::new(), Vec::new());
        for _ in NAMES {
            let database = Database::empty().await;
            proxies.push(Proxy::start(database.port).await);
            databases.push(database);
            hooks.push(Hook::start(200).await);
        }
        Self { databases, proxies, hooks }
    }

    fn url(&self, index: usize) -> String {
        self.databases[index].url_through(self.proxies[index].port)
    }

    /// `top` comes before its tables.
    fn config(&self, top: &str) -> String {
        let mut config = format!("max_connections = 14\n{top}\n");
        for (index, name) in NAMES.iter().enumerate() {
            config += &format!("{}database = '{name}'\n", self.hooks[index].as_orders());
            if index > 0 {
                config += &format!("[[databases]]\nname = '{name}'\nurl = '{}'\n", self.url(index));
            }
        }
        config
    }

    fn sendoff(&self, top: &str) -> Sendoff {
        Sendoff::new().env("DATABASE_URL", &self.url(0)).config(&self.config(top))
    }

    async fn serve(&self, top: &str) -> Server {
        let server = self.sendoff(top).serve(&[]).await;
        await_health(&server, "up up up").await;
        server
    }

    async fn place_orders(&self, index: usize, count: usize) {
        let enqueue = format!(r#"outbox.enqueue('order.placed', 'order-' || n, '"of-{}"')"#, NAMES[index]);
        self.databases[index]
            .execute(&format!("SELECT {enqueue} FROM generate_series(1, {count}) AS n"))
            .await;
    }
}

async fn await_health(api: &Api, expected: &str) {
    eventually(&format!("the databases are {expected}"), async || {
        let listed = api.get("databases").await.json["items"].as_array().cloned().unwrap_or_default();
        Vec::from_iter(listed.iter().filter_map(|database| database["health"].as_str())).join(" ") == expected
    })
    .await;
}

async fn text_at(api: &Api, path: &str) -> (u16, String) {
    let answer = api.request(Method::GET, path).send().await.unwrap();
    (answer.status().as_u16(), answer.text().await.unwrap())
}
