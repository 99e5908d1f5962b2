use reqwest::header::HeaderMap;
use reqwest::redirect::Policy;
use reqwest::{Client, Method, RequestBuilder, Url};
use serde_json::{Value, json};

use crate::support::{Api, Server};

pub const PASSWORD: &str = "tide pool lantern 42";

pub async fn add_user(server: &Server, name: &str, role: &str) {
    let answer = server.post("users", json!({ "name": name, "role": role, "password": PASSWORD })).await;
    assert_eq!(answer.status, 201, "{answer:?}");
}

/// Creates a token, and gives a client that sends it.
pub async fn add_token(server: &Server, name: &str, role: &str) -> Api {
    let answer = server.post("tokens", json!({ "name": name, "role": role })).await;
    assert_eq!(answer.status, 201, "{answer:?}");
    server.with_token(answer.json["secret"].as_str())
}

pub fn url_encoded(fields: &[(&str, &str)]) -> String {
    Url::parse_with_params("http://127.0.0.1/", fields).unwrap().query().unwrap_or_default().to_owned()
}

/// Sends what a browser would: its session's cookie, and the origin of its page.
#[derive(Clone)]
pub struct Browser {
    client: Client,
    pub url: String,
    pub cookie: String,
    /// The cookie by which it is known at its next login.
    pub mark: String,
}

#[derive(Debug)]
pub struct Seen {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

impl Seen {
    pub async fn from(request: RequestBuilder) -> Self {
        let response = request.send().await.unwrap();
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        Self { status, headers, text: response.text().await.unwrap() }
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.text).unwrap_or_else(|_| panic!("{self:?}"))
    }

    pub fn location(&self) -> &str {
        self.headers.get("location").map_or("", |location| location.to_str().unwrap())
    }

    /// The whole `Set-Cookie` line of the session.
    pub fn session(&self) -> Option<&str> {
        self.cookie("sendoff_session=")
    }

    fn cookie(&self, name: &str) -> Option<&str> {
        let mut lines = self.headers.get_all("set-cookie").iter().map(|line| line.to_str().unwrap());
        lines.find(|line| line.contains(name))
    }
}

impl Browser {
    pub fn new(server: &Server) -> Self {
        let client = Client::builder().no_proxy().redirect(Policy::none()).build().unwrap();
        Self { client, url: server.url.clone(), cookie: String::new(), mark: String::new() }
    }

    pub async fn logged_in(server: &Server, name: &str) -> Self {
        let mut browser = Self::new(server);
        let seen = browser.log_in(name, PASSWORD).await;
        assert!(seen.session().is_some(), "{seen:?}");
        browser
    }

    /// The same browser, sent to another instance by a load balancer.
    pub fn at(&self, server: &Server) -> Self {
        Self { url: server.url.clone(), ..self.clone() }
    }

    pub fn with_session(&self, secret: &str) -> Self {
        Self { cookie: format!("sendoff_session={secret}"), ..self.clone() }
    }

    /// A request with the cookie and nothing else.
    pub fn bare(&self, method: Method, path: &str) -> RequestBuilder {
        self.client
            .request(method, format!("{}{path}", self.url))
            .header("cookie", format!("{}; {}", self.mark, self.cookie))
    }

    pub fn form(&self, action: &str, fields: &[(&str, &str)]) -> RequestBuilder {
        let request = self.bare(Method::POST, &format!("/console/{action}"));
        request.header("content-type", "application/x-www-form-urlencoded").body(url_encoded(fields))
    }

    pub async fn open(&self, path: &str) -> Seen {
        Seen::from(self.bare(Method::GET, path).header("accept", "text/html")).await
    }

    pub async fn is_logged_in(&self) -> bool {
        Seen::from(self.bare(Method::GET, "/api/v1/me")).await.status == 200
    }

    /// Posts a form as a live page does, and keeps the session that the answer sets.
    pub async fn submit(&mut self, action: &str, fields: &[(&str, &str)]) -> Seen {
        let seen = Seen::from(self.form(action, fields).header("origin", &self.url)).await;
        for (line, kept) in
            [(seen.session(), &mut self.cookie), (seen.cookie("sendoff_browser="), &mut self.mark)]
        {
            if let Some(line) = line {
                line.split(';').next().unwrap().clone_into(kept);
            }
        }
        seen
    }

    pub async fn log_in(&mut self, name: &str, password: &str) -> Seen {
        self.submit("log-in", &[("name", name), ("password", password)]).await
    }
}
