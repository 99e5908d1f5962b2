use std::collections::BTreeSet;

use reqwest::Method;
use serde_json::json;

use super::fixture::{Browser, PASSWORD, Seen};
use super::routes::{self, ARGUMENTS, BODY, DEFINITION, NOT_FOUND, Needs, OWN_INPUT, ROSTER, Route};
use crate::support::{Answer, Database, SECRET_KEY, Sendoff, Server, eventually};

const CONFIG: &str = "apps = ['mileage', 'hr']\negress.allow = ['127.0.0.1']";
/// Each planted payload and personal datum has this in it.
const MARK: &str = "planted";
const PLANTED: &str = "name email payload key header reason error number employee mailbox department cell record filter amendment";

struct Visitor {
    name: String,
    has: Needs,
    browser: Browser,
    token: Option<String>,
}

impl Visitor {
    async fn ask(&self, route: &Route, extra_query: &str) -> Seen {
        let (name, is_server_function) =
            (format!("{} {}", route.method, route.path), route.path.starts_with("/console/"));
        let (kind, usual) = match route.method {
            _ if is_server_function => ("application/x-www-form-urlencoded", ARGUMENTS),
            Method::GET => ("", ""),
            _ if route.path == "/hr/upload" => ("multipart/form-data; boundary=walk", ""),
            _ if route.takes_body => ("application/json", BODY),
            _ => ("application/json", "{}"),
        };
        let input = OWN_INPUT.iter().find(|(own, _)| *own == name).map_or(usual, |(_, input)| input);
        let request = if route.method == Method::GET {
            self.browser.bare(Method::GET, &format!("{}?{input}{extra_query}", route.address()))
        } else {
            let request = self.browser.bare(route.method.clone(), &route.address());
            request.header("origin", &self.browser.url).header("content-type", kind).body(input)
        };
        Seen::from(self.token.iter().fold(request, |request, token| request.bearer_auth(token))).await
    }

    /// Whether this is the answer that the route owes them.
    fn is_owed(&self, route: &Route, seen: &Seen) -> bool {
        let is_page = route.method == Method::GET
            && !["/api", "/console/", "/metrics"].iter().any(|start| route.path.starts_with(start));
        match (self.has, &route.method) {
            // This server has no provider.
            _ if route.path.starts_with("/oidc/") => {
                seen.status == 303 && seen.location().starts_with("/login")
            }
            (has, &Method::GET) if has >= route.needs => {
                seen.status == if NOT_FOUND.contains(&route.path.as_str()) { 404 } else { 200 }
            }
            (has, _) if has >= route.needs => matches!(seen.status, 200..300 | 404 | 409),
            (Needs::Nothing, _) if is_page => seen.status == 303 && seen.location().starts_with("/login"),
            (Needs::Nothing, _) => seen.status == 401,
            _ => seen.status == 403,
        }
    }
}

/// Nobody, a made-up session and token, and a session and a token of each kind.
async fn visitors(server: &Server) -> Vec<Visitor> {
    let nobody = Browser::new(server);
    let visitor = |name: &str, has, browser: &Browser, token: Option<&str>| Visitor {
        name: name.to_owned(),
        has,
        browser: browser.clone(),
        token: token.map(str::to_owned),
    };
    let mut all = vec![
        visitor("nobody", Needs::Nothing, &nobody, None),
        visitor("a made-up session", Needs::Nothing, &nobody.with_session("guess"), None),
        visitor("a made-up token", Needs::Nothing, &nobody, Some("guess")),
    ];
    for (name, has, role) in [
        ("viewer", Needs::Viewer, "viewer"),
        ("trusted", Needs::Data, "viewer"),
        ("operator", Needs::Operator, "operator"),
        ("admin", Needs::Admin, "admin"),
    ] {
        let holder =
            json!({ "name": name, "role": role, "sees_data": has == Needs::Data, "password": PASSWORD });
        server.post("users", holder.clone()).await;
        let token = server.post("tokens", holder).await;
        all.push(visitor(name, has, &Browser::logged_in(server, name).await, None));
        all.push(visitor(&format!("token:{name}"), has, &nobody, token.json["secret"].as_str()));
    }
    all
}

/// Leaves a delivery of each status with the first FAILED, an unrouted event, a member, an employee, a refused
/// import, a replay, a parked record, an amendment, and a destination that has turned events down.
async fn plant(database: &Database, server: &Server) {
    database
        .execute(
            r#"INSERT INTO outbox.event (type, key, payload, headers)
               SELECT type, 'planted-key', '{"member_id": "planted-error", "note": "planted-payload"}',
                      '{"tenant": "planted-header"}'
               FROM unnest(ARRAY['member.signed_up', 'member.signed_up', 'member.signed_up', 'not.wanted']) type;
               INSERT INTO outbox.parked_record (consumer, fingerprint, origin, header_names, header_values, value, error)
               VALUES ('directory', 'a', 'hr/0/1', '{tenant}', '{planted-header}', 'planted-record', 'planted-error')"#,
        )
        .await;
    server.post("deliveries/3/discard", json!({ "reason": "planted-reason" })).await;
    server.post("signups", json!({ "name": "planted-name", "email": "planted-email@example.com" })).await;
    for roster in [ROSTER.to_owned(), ROSTER.replace(",N", ",planted-cell")] {
        Answer::to(server.request(Method::POST, "hr/imports").body(roster)).await;
    }
    eventually("the first has failed", async || server.get("stats").await.json["failed"] == 1).await;
    let adjustment = json!({ "points": 1, "idempotency_key": "planted-key", "reason": "planted-reason" });
    assert_eq!(server.post("members/1/mileage/adjustments", adjustment).await.status, 201);
    let replay = json!({ "action": "retry", "filter": { "key": "planted-key" }, "reason": "planted-reason" });
    server.post("replays", replay).await;
    eventually("it has failed again", async || server.get("replays/1").await.json["failed"] == 1).await;
    let amendment = json!({ "payload": r#"{"member_id": "planted-error", "a": "planted-amendment"}"#, "reason": "planted-reason" });
    assert_eq!(server.post("deliveries/1/amend", amendment).await.status, 204);
    assert_eq!(server.put("destinations/planned", DEFINITION.parse().unwrap()).await.status, 201);
    database
        .execute(
            r#"INSERT INTO outbox.event (id, type, key, payload, headers) VALUES (
                   '00000000-0000-0000-0000-000000000001', 'member.left', 'planted-key', '"planted-payload"',
                   '{"tenant": "planted-header"}'
               )"#,
        )
        .await;
    let expected = json!({ "pending": 1, "success": 2, "failed": 1, "discarded": 1, "unrouted": 1 });
    eventually("all is in place", async || server.get("stats").await.json == expected).await;
}

#[tokio::test]
async fn every_route_asks_for_its_role_and_shows_a_viewer_no_data() {
    let database = Database::empty().await;
    let server = Sendoff::on(&database).env("SENDOFF_SECRET_KEY", SECRET_KEY).config(CONFIG).serve(&[]).await;
    plant(&database, &server).await;
    let visitors = visitors(&server).await;
    let mut routes = routes::all(&server.get("openapi.json").await.json);
    // Reads go while the planted rows are as they were, and the sessions end last.
    routes.sort_by_key(|route| (route.method != Method::GET, route.path == "/console/log-out"));

    let (mut faults, mut shown_with_allowance) = (Vec::new(), String::new());
    for route in &routes {
        for visitor in &visitors {
            let mut seen = visitor.ask(route, "").await;
            if route.path.starts_with("/api/") && seen.text.starts_with(r#"{"items""#) {
                seen.text += &visitor.ask(route, "format=csv").await.text;
            }
            let what = format!(
                "{} {}, which needs {:?}, gave {}",
                route.method, route.path, route.needs, visitor.name
            );
            if !visitor.is_owed(route, &seen) {
                faults.push(format!("{what} {}: {:.160}", seen.status, seen.text));
            }
            match (visitor.has, seen.text.find(MARK)) {
                (Needs::Nothing | Needs::Viewer, Some(at)) => {
                    faults.push(format!("{what} {:.40}", &seen.text[at..]))
                }
                (Needs::Data, _) => shown_with_allowance += &seen.text,
                _ => {}
            }
        }
    }
    assert!(faults.is_empty(), "Mend these, or classify them in routes.rs:\n{}", faults.join("\n"));
    for datum in PLANTED.split(' ') {
        assert!(shown_with_allowance.contains(&format!("{MARK}-{datum}")), "no route shows the {datum}");
    }
}

#[tokio::test]
async fn limited_caller_sees_nothing_of_others_on_any_route_and_changes_nothing() {
    let database = Database::empty().await;
    let server = Sendoff::on(&database).config(CONFIG).serve(&[]).await;
    plant(&database, &server).await;
    let own = json!({ "kind": "webhook", "types": ["own.*"], "url": "http://127.0.0.1:1", "tenant": "ours" });
    server.put("destinations/own-shop", own).await;
    server.act("destinations/own-shop/pause").await;
    database.execute(r#"INSERT INTO outbox.event (type, payload, headers) VALUES ('own.made', '"own-payload"', '{"tenant": "ours"}')"#).await;
    let mut visitors = Vec::new();
    for (name, limit) in [("tenant", json!("ours")), ("destinations", json!(["own-shop"]))] {
        let holder = json!({ "name": name, "role": "operator", "password": PASSWORD, name: limit });
        server.post("users", holder.clone()).await;
        let token = server.post("tokens", holder).await.json["secret"].as_str().map(str::to_owned);
        for (browser, token) in
            [(Browser::logged_in(&server, name).await, None), (Browser::new(&server), token)]
        {
            visitors.push(Visitor { name: name.to_owned(), has: Needs::Operator, browser, token });
        }
    }
    let mut routes = routes::all(&server.get("openapi.json").await.json);
    routes.retain(|route| route.needs != Needs::Nothing && route.path != "/api/v1/openapi.json");
    routes.sort_by_key(|route| route.path == "/console/log-out");
    let actions = "SELECT count(*) FROM outbox.audit WHERE action NOT LIKE '%log%'";
    let (before, mut opened) = (database.count(actions).await, BTreeSet::new());

    for (route, visitor) in
        routes.iter().flat_map(|route| visitors.iter().map(move |visitor| (route, visitor)))
    {
        let mut seen = visitor.ask(route, "").await;
        if route.path.starts_with("/api/") && seen.text.starts_with(r#"{"items""#) {
            seen.text += &visitor.ask(route, "format=csv").await.text;
        }
        for word in [MARK, "member.signed_up", "\"directory\"", "member.*"] {
            assert!(
                !seen.text.contains(word),
                "{} {} gave {} {word}",
                route.method,
                route.path,
                visitor.name
            );
        }
        assert!(seen.status < 500, "{} {}: {seen:?}", route.method, route.path);
        opened.extend(
            (seen.status != 403)
                .then(|| route.path.trim_start_matches("/api/v1").trim_start_matches("/console")),
        );
        if ["/", "/deliveries", "/api/v1/deliveries"].contains(&route.path.as_str()) {
            assert!(seen.text.contains("own-payload"), "{}", route.path);
        }
    }
    let expected = "/ /access /change-password /databases /deliveries /deliveries/{id} /deliveries/{id}/retry /delivery /delivery-rows \
        /destination /destinations /destinations/{name} /destinations/{name}/history /follow-up /log-out /me /me/password \
        /metrics /nothing /overview /retry /stats /summary";
    assert_eq!(Vec::from_iter(opened).join(" "), expected);
    assert_eq!(database.count(actions).await, before);
}

#[tokio::test]
async fn consumers_token_reports_receipts_and_opens_nothing_else() {
    let database = Database::empty().await;
    let server = Server::mileage(&database).await;
    let holder = json!({ "name": "shop", "role": "consumer", "sees_data": true, "password": PASSWORD });
    assert!(server.post("users", holder.clone()).await.problem(422).contains("for tokens"));
    let token = server.post("tokens", holder).await.json;
    assert_eq!(token["sees_data"], false);

    let (browser, token) = (Browser::new(&server), token["secret"].as_str().map(str::to_owned));
    let consumer = Visitor { name: "consumer".to_owned(), has: Needs::Nothing, browser, token };
    let routes = routes::all(&server.get("openapi.json").await.json);
    for route in routes.iter().filter(|route| route.needs != Needs::Nothing) {
        let owed = if route.path == "/api/v1/receipts" { 200 } else { 403 };
        assert_eq!(consumer.ask(route, "").await.status, owed, "{} {}", route.method, route.path);
    }
}

#[tokio::test]
async fn viewer_cannot_search_for_what_is_hidden() {
    let database = Database::empty().await;
    let server = Server::mileage(&database).await;
    let viewer = super::fixture::add_token(&server, "viewer", "viewer").await;
    for search in ["key=ada", "error=ada", "payload=name:ada", "key=ada&format=csv"] {
        viewer.get(&format!("deliveries?{search}")).await.problem(403);
        assert_eq!(viewer.get(&format!("/deliveries?{search}")).await.status, 403);
    }
}

#[tokio::test]
async fn unknown_addresses_are_closed_too() {
    let database = Database::empty().await;
    let server = Server::mileage(&database).await;
    for path in ["/nowhere", "/assets/a/b", "/login/x", "/healthz/", "//healthz", "/setup/"] {
        assert!(Browser::new(&server).open(path).await.location().starts_with("/login"), "{path}");
    }
}
