use std::time::Duration;

use reqwest::header::HeaderMap;
use reqwest::{Client, Method, RequestBuilder};
use serde_json::{Value, json};

use super::eventually;

/// An admin's token, which [`super::Sendoff::serve`] puts in the database. The audit log calls it `token:tests`.
pub const TOKEN: &str = "sendoff_for_tests";

/// A client of a server's HTTP routes. It sends [`TOKEN`].
#[derive(Clone)]
pub struct Api {
    client: Client,
    pub url: String,
    token: Option<String>,
}

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    /// Null unless the body is JSON.
    pub json: Value,
}

impl Answer {
    pub async fn to(request: RequestBuilder) -> Self {
        let response = request.send().await.unwrap();
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        Self { status, headers, json: response.json().await.unwrap_or_default() }
    }

    /// Checks that this is an RFC 9457 document with `status`, and gives its detail.
    #[track_caller]
    pub fn problem(&self, status: u16) -> &str {
        assert_eq!((self.status, &self.json["status"]), (status, &json!(status)), "{self:?}");
        assert_eq!(self.headers["content-type"], "application/problem+json");
        assert!(self.json["title"].is_string(), "{self:?}");
        self.json["detail"].as_str().unwrap()
    }
}

impl Api {
    pub fn new(url: &str) -> Self {
        let client = Client::builder().no_proxy().timeout(Duration::from_secs(120)).build().unwrap();
        Self { client, url: url.to_owned(), token: Some(TOKEN.to_owned()) }
    }

    pub fn with_token(&self, token: Option<&str>) -> Self {
        Self { token: token.map(str::to_owned), ..self.clone() }
    }

    /// `path` is taken to be under `/api/v1/` unless it begins with a slash.
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let base = if path.starts_with('/') { "" } else { "/api/v1/" };
        let request = self.client.request(method, format!("{}{base}{path}", self.url));
        self.token.iter().fold(request, RequestBuilder::bearer_auth)
    }

    pub async fn get(&self, path: &str) -> Answer {
        Answer::to(self.request(Method::GET, path)).await
    }

    pub async fn post(&self, path: &str, body: Value) -> Answer {
        Answer::to(self.request(Method::POST, path).json(&body)).await
    }

    pub async fn put(&self, path: &str, body: Value) -> Answer {
        Answer::to(self.request(Method::PUT, path).json(&body)).await
    }

    /// Posts to a route that takes no body.
    pub async fn act(&self, path: &str) -> Answer {
        Answer::to(self.request(Method::POST, path)).await
    }

    /// The items of a list.
    pub async fn items(&self, path: &str) -> Vec<Value> {
        let answer = self.get(path).await;
        answer.json["items"].as_array().unwrap_or_else(|| panic!("{answer:?}")).clone()
    }

    pub async fn set_fault(&self, destination: &str, mode: &str) -> Answer {
        let request = self.request(Method::PUT, &format!("demo/faults/{destination}"));
        Answer::to(request.json(&json!({ "mode": mode }))).await
    }

    pub async fn sign_up(&self, email: &str) -> i64 {
        let answer = self.post("signups", json!({ "email": email, "name": "Test Member" })).await;
        assert_eq!(answer.status, 201, "{answer:?}");
        answer.json["id"].as_i64().unwrap()
    }

    pub async fn balance(&self, member: i64) -> i64 {
        self.get(&format!("members/{member}/mileage")).await.json["balance"].as_i64().unwrap()
    }

    /// Waits until nothing is PENDING, and gives the SUCCESS and FAILED counts.
    pub async fn settled(&self) -> (i64, i64) {
        let mut stats = Value::Null;
        eventually("nothing is pending", async || {
            stats = self.get("stats").await.json;
            stats["pending"] == 0
        })
        .await;
        (stats["success"].as_i64().unwrap(), stats["failed"].as_i64().unwrap())
    }
}
