//! Every route that the server registers, and who may use it.

use std::collections::BTreeSet;

use reqwest::Method;
use serde_json::Value;

use self::Needs::{Admin, Data, Nothing, Operator, Viewer};

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Needs {
    Nothing,
    Viewer,
    /// A viewer who may see payloads and personal data.
    Data,
    Operator,
    Admin,
}

/// A GET needs a viewer, and any other method an operator, but for these.
const EXCEPTIONS: &[(&str, Needs)] = &[
    ("GET /healthz", Nothing),
    ("GET /readyz", Nothing),
    ("GET /assets/{name}", Nothing),
    ("GET /login", Nothing),
    ("GET /setup", Nothing),
    ("GET /oidc/login", Nothing),
    ("GET /oidc/callback", Nothing),
    ("GET /console/login", Nothing),
    ("GET /console/setup", Nothing),
    ("POST /console/log-in", Nothing),
    ("POST /console/set-up", Nothing),
    ("POST /console/log-out", Viewer),
    ("POST /console/change-password", Viewer),
    ("PUT /api/v1/me/password", Viewer),
    ("POST /console/find-member", Viewer),
    ("GET /api/v1/hr/imports/{id}/changes", Data),
    ("GET /api/v1/hr/employees", Data),
    ("GET /api/v1/directory/users", Data),
    ("GET /api/v1/directory/comparison", Data),
    ("GET /hr/directory", Data),
    ("GET /console/directory", Data),
    ("POST /api/v1/mileage/policies", Admin),
    ("POST /api/v1/mileage/policies/{id}/versions", Admin),
    ("POST /api/v1/mileage/policies/{id}/end", Admin),
    ("POST /api/v1/mileage/imports", Admin),
    ("GET /mileage/policies/new", Admin),
    ("GET /console/new-policy", Admin),
    ("POST /console/save-policy", Admin),
    ("POST /console/end-policy", Admin),
    ("GET /replays/new", Operator),
    ("GET /console/replay-preview", Operator),
    ("GET /deliveries/{id}/amend", Operator),
    ("GET /console/amendable", Operator),
    ("GET /api/v1/destinations/{name}/versions", Data),
    ("PUT /api/v1/destinations/{name}", Admin),
    ("POST /api/v1/destinations/{name}/preview", Admin),
    ("POST /api/v1/destinations/{name}/test", Admin),
    ("POST /api/v1/destinations/{name}/rotate-secret", Admin),
    ("POST /api/v1/destinations/{name}/versions/{version}/restore", Admin),
    ("GET /add-destination", Admin),
    ("GET /destinations/{name}/edit", Admin),
    ("GET /console/draft", Admin),
    ("POST /console/define", Admin),
    ("POST /console/restore-version", Admin),
    ("POST /console/rotate-secret", Admin),
    ("GET /erase", Admin),
    ("GET /console/erasure", Admin),
    ("POST /console/erase", Admin),
    ("POST /api/v1/erasures", Admin),
    ("POST /api/v1/erasures/preview", Admin),
    ("GET /api/v1/users", Admin),
    ("POST /api/v1/users", Admin),
    ("DELETE /api/v1/users/{name}", Admin),
    ("PUT /api/v1/users/{name}/role", Admin),
    ("PUT /api/v1/users/{name}/password", Admin),
    ("DELETE /api/v1/users/{name}/sessions", Admin),
    ("GET /api/v1/tokens", Admin),
    ("POST /api/v1/tokens", Admin),
    ("DELETE /api/v1/tokens/{name}", Admin),
    ("GET /access/users/{id}", Admin),
    ("GET /console/user", Admin),
    ("POST /console/add-user", Admin),
    ("POST /console/set-role", Admin),
    ("POST /console/reset-password", Admin),
    ("POST /console/end-sessions", Admin),
    ("POST /console/remove-user", Admin),
    ("POST /console/create-token", Admin),
    ("POST /console/revoke-token", Admin),
];

/// Reads that rightly find nothing on the server that is walked.
pub const NOT_FOUND: &[&str] = &[
    "/api",
    "/api/",
    "/api/{*path}",
    "/api/v1/demo",
    "/api/v1/demo/receiver",
    "/api/v1/demo/rosters/{file_name}",
    "/setup",
    "/console/setup",
];

/// Sent to every server function. Each takes the arguments that it knows.
pub const ARGUMENTS: &str = "id=1&ids[0]=1&cursor=&listing[status]=&follow[App][name]=mileage&follow[App][id]=1&code=x&name=spare&token=spare\
    &password=long+enough+to+pass&current=x&new=x&role=viewer&email=spare@example.com&reason=walk\
    &draft[name]=spare&version=1&hours=1&from=earliest&payload=1&destination=mileage&paused=false&mode=none&event_type=spare&key=spare&resume=false&rate=1\
    &member=1&spend=1&purpose=&change=1&check=&up_to=1&number=&kind=&site=local&apply=false&file_name=spare&request=%7B%22action%22:%22retry%22%7D";

/// Sent to every route of the API that takes a body.
pub const BODY: &str = r#"{
    "name": "spare", "password": "long enough to pass", "role": "viewer", "email": "spare@example.com",
    "reason": "walk", "mode": "none", "count": 1
}"#;

/// Routes that take another body, or another query string.
pub const OWN_INPUT: &[(&str, &str)] = &[
    ("POST /api/v1/hr/imports", ROSTER),
    ("POST /api/v1/mileage/imports", "member_id,points,business_key"),
    ("POST /hr/upload", "--walk--\r\n"),
    ("POST /api/v1/erasures", r#"{"key": "spare", "reason": "walk"}"#),
    ("POST /api/v1/erasures/preview", r#"{"key": "spare"}"#),
    ("POST /api/v1/receipts", r#"{"destination": "mileage", "receipts": []}"#),
    ("PUT /api/v1/me/password", r#"{"current": "x", "password": "long enough to pass"}"#),
    ("POST /api/v1/repairs", r#"{"up_to": 1}"#),
    ("POST /api/v1/replays", r#"{"action": "retry"}"#),
    ("POST /api/v1/replays/preview", r#"{"action": "retry"}"#),
    ("POST /api/v1/members/{id}/mileage/spends", POSTING),
    ("POST /api/v1/members/{id}/mileage/adjustments", POSTING),
    ("POST /api/v1/mileage/entries/{id}/reversal", r#"{"idempotency_key": "undo", "reason": "walk"}"#),
    ("POST /api/v1/mileage/policies", POLICY),
    ("POST /api/v1/mileage/policies/{id}/versions", POLICY),
    ("POST /api/v1/unrouted/route", "{}"),
    ("POST /api/v1/unrouted/discard", r#"{"type": "not.wanted", "reason": "walk"}"#),
    ("PUT /api/v1/destinations/{name}", DEFINITION),
    ("POST /api/v1/destinations/{name}/preview", DEFINITION),
    ("POST /api/v1/destinations/{name}/test", DEFINITION),
    ("POST /api/v1/destinations/{name}/rotate-secret", "{}"),
    ("POST /api/v1/destinations/{name}/backfills", r#"{"from": "earliest"}"#),
    ("POST /api/v1/destinations/{name}/backfills/preview", r#"{"from": "earliest"}"#),
    ("POST /api/v1/deliveries/{id}/amend", r#"{"payload": "1", "reason": "walk"}"#),
    ("POST /console/send-left-out", "destination=planned&shown=0"),
    ("GET /console/destination", "name=planned"),
    ("GET /console/event", "id=00000000-0000-0000-0000-000000000001"),
    ("GET /replays/new", "action=retry&status=FAILED"),
    ("GET /console/replay-preview", "action=retry&listing[status]=FAILED&ids="),
];

/// Its filter turns everything down, so nothing is sent.
pub const DEFINITION: &str = r#"{
    "kind": "webhook", "types": ["member.*"], "url": "http://127.0.0.1:1", "filter": "key == 'planted-filter'"
}"#;
const POSTING: &str = r#"{"points": 1, "idempotency_key": "walk", "reason": "walk"}"#;
const POLICY: &str = r#"{
    "name": "spare", "event_type": "member.signed_up", "member_field": "member_id", "points": 1, "once_per": "member"
}"#;

pub const ROSTER: &str = "employee_no,name,email,department,is_admin
planted-number,planted-employee,planted-mailbox@example.com,planted-department,N";

pub struct Route {
    pub method: Method,
    pub path: String,
    pub needs: Needs,
    /// Whether the API's document gives it a body.
    pub takes_body: bool,
}

impl Route {
    /// The path with a value for each of its variables.
    pub fn address(&self) -> String {
        let value = |segment| match segment {
            "{name}" if self.path.starts_with("/assets/") => "console.css",
            "{name}" if self.path.contains("/destinations/") => "planned",
            "{id}" if self.path.contains("/events/") => "00000000-0000-0000-0000-000000000001",
            "{name}" | "{destination}" => "mileage",
            "{site}" => "local",
            _ if segment.starts_with('{') => "1",
            _ => segment,
        };
        self.path.split('/').map(value).collect::<Vec<_>>().join("/")
    }
}

/// The API's routes as its document has them, the server functions of Leptos's registry, and as a GET every
/// other path of the router: the pages of Leptos's route list, and any route that was added by hand.
pub fn all(document: &Value) -> Vec<Route> {
    let mut routes = api_operations(document);
    routes.extend(leptos::server_fn::axum::server_fn_paths().map(|(path, method)| (method, path.to_owned())));
    routes.push((Method::POST, "/hr/upload".to_owned()));
    let mut paths = registered_paths();
    for (_, path) in &routes {
        paths.remove(path);
    }
    routes.extend(paths.into_iter().map(|path| (Method::GET, path)));

    let name = |(method, path): &(Method, String)| format!("{method} {path}");
    for (exception, _) in EXCEPTIONS {
        assert!(routes.iter().any(|route| name(route) == *exception), "{exception} is no route");
    }
    let classify = |route: (Method, String)| {
        let usual = if route.0 == Method::GET { Viewer } else { Operator };
        let needs = EXCEPTIONS
            .iter()
            .find(|(exception, _)| *exception == name(&route))
            .map_or(usual, |found| found.1);
        let takes_body =
            document["paths"][&route.1][route.0.as_str().to_lowercase()]["requestBody"].is_object();
        Route { method: route.0, path: route.1, needs, takes_body }
    };
    routes.into_iter().map(classify).collect()
}

pub fn api_operations(document: &Value) -> Vec<(Method, String)> {
    let mut operations = Vec::new();
    for (path, methods) in document["paths"].as_object().unwrap() {
        let methods = methods.as_object().unwrap().keys();
        operations.extend(methods.map(|method| (method.to_uppercase().parse().unwrap(), path.clone())));
    }
    operations
}

/// axum tells a router's paths only in its `Debug` output.
pub fn registered_paths() -> BTreeSet<String> {
    let router = format!("{:?}", sendoff::runtime::routes());
    let is_path = |text: &&str| text.starts_with('/') && !text.contains("__private__");
    let paths: BTreeSet<_> = router.split('"').filter(is_path).map(str::to_owned).collect();
    assert!(paths.contains("/deliveries/{id}") && paths.contains("/api/v1/stats"), "{router}");
    paths
}
