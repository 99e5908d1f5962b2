//! Serving under a path, with a database after it.

use std::collections::BTreeSet;

use reqwest::redirect::Policy;
use reqwest::{Client, Method};

use super::{Company, text_at};
use crate::support::{Answer, Api, eventually};

/// Follows every link from `start`, and gives each address that a page names. Of those that differ in an id or a query, it
/// opens one.
async fn crawl(api: &Api, start: &str) -> BTreeSet<String> {
    let (mut named, mut opened, mut unread) = (BTreeSet::new(), BTreeSet::new(), vec![start.to_owned()]);
    while let Some(address) = unread.pop() {
        let kind = address.split('?').next().unwrap().replace(char::is_numeric, "");
        if address.contains("/assets/") || !opened.insert(kind) {
            continue;
        }
        let (status, page) = text_at(api, &address).await;
        assert_eq!(status, 200, "{address}");
        for attribute in [" href=\"", " src=\"", " action=\""] {
            let values = page
                .split(attribute)
                .skip(1)
                .map(|rest| rest.split('"').next().unwrap().replace("&amp;", "&"));
            for value in values.filter(|value| !value.starts_with('#')) {
                assert!(value.starts_with("/ops/"), "{address} leads to {value}");
                unread.extend(
                    Some(value.clone()).filter(|it| !attribute.contains("action") && it.starts_with(start)),
                );
                named.insert(value);
            }
        }
    }
    assert!(opened.len() > 15, "{opened:?}");
    named
}

#[tokio::test]
async fn every_link_and_form_stays_under_the_path_and_in_its_database() {
    let company = Company::new().await;
    let server = company.serve("public_url = 'http://localhost/ops/'\napps = ['mileage', 'hr']").await;
    server.sign_up("ada@example.com").await;
    let roster = "employee_no,name,email,department\n1,Ada,ada@example.com,Sales";
    Answer::to(server.request(Method::POST, "hr/imports").body(roster)).await;
    company.hooks[1].answer(400);
    company.place_orders(1, 60).await;
    eventually("they have failed", async || server.get("databases/billing/stats").await.json["failed"] == 60)
        .await;

    let named = crawl(&server, "/ops/databases/billing/").await;
    let is_shared = |address: &&String| {
        ["/ops/databases/", "/ops/assets/"].iter().any(|start| address.starts_with(start))
    };
    assert_eq!(Vec::from_iter(named.iter().filter(|address| !is_shared(address))), ["/ops/"]);
    assert!(named.contains("/ops/databases/billing/console/retry"));
    assert!(crawl(&server, "/ops/databases/main/").await.contains("/ops/databases/main/hr/upload"));

    let client = Client::builder().no_proxy().redirect(Policy::none()).build().unwrap();
    for (path, location) in [
        ("/ops", "/ops/"),
        ("/ops/databases/billing", "/ops/databases/billing/"),
        ("/ops/databases/billing/audit", "/ops/databases/billing/login?next=%2Faudit"),
        ("/audit", "/ops/login?next=%2Faudit"),
    ] {
        let answer = client.get(format!("{}{path}", server.url)).send().await.unwrap();
        assert_eq!(answer.headers()["location"], location);
    }
    assert!(server.setup_link().await.starts_with("http://localhost/ops/setup?"));
    assert_eq!(server.get("/ops/api/v1/openapi.json").await.json["servers"][0]["url"], "/ops");
}
