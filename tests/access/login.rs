use futures_util::future::join_all;
use reqwest::Method;
use serde_json::json;

use super::fixture::{Browser, PASSWORD, Seen, add_user, url_encoded};
use crate::support::{Answer, Database, Proxy, Sendoff, Server, eventually};

async fn with_ada(database: &Database) -> Server {
    let server = Server::mileage(database).await;
    add_user(&server, "ada", "operator").await;
    server
}

#[tokio::test]
async fn plain_form_logs_in_and_returns_to_the_page_that_was_asked_for() {
    let database = Database::empty().await;
    let server = with_ada(&database).await;
    let browser = Browser::new(&server);
    let wanted = "/deliveries?status=FAILED&key=a%26b%EA%B9%80";
    let refused = browser.open(wanted).await;
    let query = refused.location().strip_prefix("/login?").unwrap();

    let form = browser.form("log-in", &[("name", " Ada "), ("password", PASSWORD), ("query", query)]);
    let seen = Seen::from(form.header("origin", &server.url).header("accept", "text/html")).await;
    assert_eq!((seen.status, seen.location()), (302, wanted));
    let cookie = seen.session().unwrap();
    assert!(
        ["HttpOnly", "SameSite=Lax", "Max-Age=43200"].iter().all(|part| cookie.contains(part)),
        "{cookie}"
    );
    assert!(!cookie.contains("Secure"));
}

#[tokio::test]
async fn login_leads_to_no_other_site() {
    let database = Database::empty().await;
    let server = with_ada(&database).await;
    let elsewhere = [
        "https://other.example/",
        "//other.example",
        "/\\other.example",
        "/\t/other.example",
        "/.//other.example",
        "javascript:0",
    ];
    for next in elsewhere {
        let fields = [("name", "ada"), ("password", PASSWORD), ("query", &url_encoded(&[("next", next)]))];
        assert_eq!(Browser::new(&server).submit("log-in", &fields).await.json()["next"], "/", "{next}");
    }
}

#[tokio::test]
async fn wrong_password_and_unknown_name_get_the_same_answer() {
    let database = Database::empty().await;
    let server = with_ada(&database).await;
    for name in ["ada", "nobody", "a\0b", ""] {
        let seen = Browser::new(&server).log_in(name, "not the password").await;
        assert_eq!(
            seen.json()["fields"]["password"],
            json!({ "value": "", "error": "The name or the password is wrong." })
        );
        assert_eq!(seen.session(), None);
    }
}

#[tokio::test]
async fn instances_together_allow_five_tries_and_then_make_even_the_right_password_wait() {
    let database = Database::empty().await;
    let servers = [with_ada(&database).await, Server::mileage(&database).await];
    for name in ["nobody", "ada"] {
        let tries = servers
            .iter()
            .cycle()
            .take(12)
            .map(async |server| Browser::new(server).log_in(name, "a guess").await);
        let answers = join_all(tries).await;
        let saying = |text| answers.iter().filter(|seen| seen.text.contains(text)).count();
        assert_eq!((saying("is wrong"), saying("Try again in")), (5, 7), "{answers:?}");
    }
    assert!(Browser::new(&servers[1]).log_in("ada", PASSWORD).await.text.contains("Try again in"));

    database.execute("UPDATE outbox.login_throttle SET next_try_at = now()").await;
    Browser::logged_in(&servers[1], "ada").await;
    assert_eq!(database.count("SELECT count(*) FROM outbox.login_throttle").await, 2);
}

#[tokio::test]
async fn strangers_guesses_do_not_keep_a_user_out_of_a_browser_that_they_have_used() {
    let database = Database::empty().await;
    let server = with_ada(&database).await;
    add_user(&server, "eve", "viewer").await;
    let (mut own, mut eves) =
        (Browser::logged_in(&server, "ada").await, Browser::logged_in(&server, "eve").await);
    let is_held =
        async |browser: &mut Browser| browser.log_in("ada", PASSWORD).await.text.contains("Try again in");
    for _ in 0..5 {
        eves.log_in("ada", "a guess").await;
    }
    for _ in 0..2 {
        let mut copy = own.clone();
        own.submit("log-out", &[]).await;
        assert!(own.log_in("ada", PASSWORD).await.session().is_some());
        assert!(
            is_held(&mut eves).await && is_held(&mut copy).await && is_held(&mut Browser::new(&server)).await
        );
    }
    let changed = own.submit("change-password", &[("current", PASSWORD), ("new", PASSWORD)]).await;
    assert!(changed.session().is_some(), "{changed:?}");

    for _ in 0..5 {
        own.log_in("ada", "a guess").await;
    }
    assert!(is_held(&mut own).await, "a known browser may not guess for ever either");
    server.put("users/ada/password", json!({ "password": PASSWORD })).await;
    assert!(own.log_in("ada", PASSWORD).await.session().is_some());
}

#[tokio::test]
async fn guesses_hold_up_only_their_own_address_which_only_a_trusted_proxy_may_name() {
    let database = Database::empty().await;
    let server = Sendoff::on(&database).config("trusted_proxies = ['127.0.0.2']").serve(&[]).await;
    add_user(&server, "ada", "viewer").await;
    let logs_in = async |from: u8, forwarded_for: &str, password: &str| {
        let client = reqwest::Client::builder().no_proxy().local_address(Some([127, 0, 0, from].into()));
        let form = Browser::new(&server).form("log-in", &[("name", "ada"), ("password", password)]);
        let request = form.header("x-forwarded-for", forwarded_for).build().unwrap();
        Seen::from(reqwest::RequestBuilder::from_parts(client.build().unwrap(), request))
            .await
            .session()
            .is_some()
    };
    for n in 0..5 {
        logs_in(1, &format!("192.0.2.{n}"), "a guess").await;
        logs_in(2, &format!("192.0.2.{n}, 2001:db8::{n}"), "a guess").await;
    }
    assert!(!logs_in(1, "192.0.2.9", PASSWORD).await && !logs_in(2, "2001:db8::9", PASSWORD).await);
    assert!(logs_in(3, "", PASSWORD).await && logs_in(2, "2001:db8::1, 192.0.2.1", PASSWORD).await);
}

#[tokio::test]
async fn guesses_from_many_addresses_meet_a_ceiling_that_spares_known_browsers() {
    let database = Database::empty().await;
    let server = Sendoff::on(&database).config("trusted_proxies = ['127.0.0.1']").serve(&[]).await;
    add_user(&server, "ada", "viewer").await;
    let mut own = Browser::logged_in(&server, "ada").await;
    let logs_in = async |from: u8, password: &str| {
        let form = Browser::new(&server).form("log-in", &[("name", "ada"), ("password", password)]);
        Seen::from(form.header("x-forwarded-for", format!("192.0.2.{from}"))).await.session().is_some()
    };
    // A few tries may be regained meanwhile.
    for from in 0..104 {
        logs_in(from, "a guess").await;
    }
    assert!(!logs_in(200, PASSWORD).await);
    assert!(own.log_in("ada", PASSWORD).await.session().is_some());
}

#[tokio::test]
async fn user_is_known_in_their_twenty_latest_browsers() {
    let database = Database::empty().await;
    let server = with_ada(&database).await;
    database
        .execute(
            "INSERT INTO outbox.known_browser
             SELECT sha256(n::text::bytea), 1, now() - n * interval '1 day' FROM generate_series(1, 100) n",
        )
        .await;
    let mut browser = Browser::logged_in(&server, "ada").await;
    browser.log_in("ada", PASSWORD).await;
    assert_eq!(database.count("SELECT count(*) FROM outbox.known_browser").await, 20);
    let old = "SELECT count(*) FROM outbox.known_browser WHERE known_at < now() - interval '20 days'";
    assert_eq!(database.count(old).await, 0);
}

#[tokio::test]
async fn user_changes_their_own_password_by_api() {
    const NEW: &str = "another long password";
    let database = Database::empty().await;
    let server = with_ada(&database).await;
    let browser = Browser::logged_in(&server, "ada").await;
    let change = async |current: &str, password: &str| {
        let request = browser.bare(Method::PUT, "/api/v1/me/password").header("origin", &server.url);
        Seen::from(request.json(&json!({ "current": current, "password": password }))).await
    };
    assert_eq!((change("a guess", NEW).await.status, change(PASSWORD, "short").await.status), (409, 422));
    let by_token = server.put("me/password", json!({ "current": PASSWORD, "password": NEW })).await;
    assert!(by_token.problem(409).contains("A token has no password"));

    let changed = change(PASSWORD, NEW).await;
    let session = changed.session().unwrap().split(['=', ';']).nth(1).unwrap();
    assert!(browser.with_session(session).is_logged_in().await && !browser.is_logged_in().await);
    assert!(Browser::new(&server).log_in("ada", NEW).await.session().is_some());
}

#[tokio::test]
async fn session_ends_on_every_instance_at_logout_and_at_expiry() {
    let database = Database::empty().await;
    let (server, other) = (with_ada(&database).await, Server::mileage(&database).await);
    let (mut leaving, staying) =
        (Browser::logged_in(&server, "ada").await, Browser::logged_in(&server, "ada").await);
    let copy = leaving.clone();
    assert!(copy.at(&other).is_logged_in().await);

    assert!(leaving.submit("log-out", &[]).await.session().unwrap().contains("Max-Age=0"));
    assert!(!copy.is_logged_in().await);
    eventually("the other instance refuses it", async || !copy.at(&other).is_logged_in().await).await;

    assert!(staying.is_logged_in().await);
    database.execute("UPDATE outbox.session SET expires_at = now()").await;
    eventually("it has expired", async || !staying.is_logged_in().await).await;
}

#[tokio::test]
async fn new_password_ends_the_sessions_of_the_old_one() {
    let database = Database::empty().await;
    let server = with_ada(&database).await;
    let (mut here, elsewhere) =
        (Browser::logged_in(&server, "ada").await, Browser::logged_in(&server, "ada").await);
    let refused = here
        .submit("change-password", &[("current", "a guess"), ("new", "한글로 된 아주 긴 비밀번호")])
        .await;
    assert!(refused.text.contains("not your current password") && elsewhere.is_logged_in().await);

    here.submit("change-password", &[("current", PASSWORD), ("new", "한글로 된 아주 긴 비밀번호")]).await;
    assert!(here.is_logged_in().await && !elsewhere.is_logged_in().await);
    assert_eq!(Browser::new(&server).log_in("ada", PASSWORD).await.session(), None);
    let decomposed = "\u{1112}\u{1161}\u{11ab}글로 된 아주 긴 비밀번호";
    assert!(Browser::new(&server).log_in("ada", decomposed).await.session().is_some());

    let reset = server.request(Method::PUT, "users/ada/password").json(&json!({ "password": PASSWORD }));
    assert_eq!(Answer::to(reset).await.status, 204);
    assert!(!here.is_logged_in().await);
    Browser::logged_in(&server, "ada").await;
}

#[tokio::test]
async fn session_acts_only_from_the_consoles_own_pages() {
    let database = Database::empty().await;
    let server = with_ada(&database).await;
    let browser = Browser::logged_in(&server, "ada").await;
    let pause = || browser.form("set-paused", &[("destination", "mileage"), ("paused", "true")]);
    let is_paused = async || server.items("destinations").await[0]["paused"] == true;
    for request in [
        pause(),
        pause().header("origin", "http://other.example"),
        pause().header("sec-fetch-site", "same-site"),
    ] {
        assert_eq!(Seen::from(request).await.status, 403);
    }
    let login = browser.form("log-in", &[("name", "ada"), ("password", PASSWORD)]);
    assert_eq!(Seen::from(login.header("origin", "http://other.example")).await.status, 403);
    assert!(!is_paused().await);

    Seen::from(pause().header("origin", &server.url)).await;
    assert!(is_paused().await);
    assert_eq!(server.items("audit").await[0]["actor"], "ada");
}

#[tokio::test]
async fn behind_an_https_proxy_the_public_name_is_served_and_the_cookie_is_secure() {
    let database = Database::empty().await;
    let server = Sendoff::on(&database).config("public_url = 'https://Ops.Example/'").serve(&[]).await;
    assert!(server.setup_link().await.starts_with("https://ops.example/setup?code="));
    add_user(&server, "ada", "viewer").await;
    let log_in = async |host: &str, origin| {
        let form = Browser::new(&server).form("log-in", &[("name", "ada"), ("password", PASSWORD)]);
        Seen::from(form.header("host", host).header("origin", origin)).await
    };
    // A proxy may pass the browser's Host on, or send its own.
    for host in ["ops.example", "127.0.0.1:3000"] {
        let seen = log_in(host, "https://ops.example").await;
        let cookie = seen.session().unwrap();
        assert!(cookie.starts_with("__Host-") && cookie.contains("; Secure"), "{cookie}");
    }
    assert_eq!(log_in("ops.example", "http://ops.example").await.status, 403);
    assert_eq!(log_in("other.example", "https://other.example").await.status, 403);
}

#[tokio::test]
async fn public_url_is_only_an_origin_and_a_plain_path() {
    for url in [
        "ops.example",
        "https://ops.example/a?b",
        "https://ops.example//a",
        "https://ops.example/a;b",
        "ftp://ops.example",
        "https://ada:hunter2@ops.example",
    ] {
        let line = Sendoff::new().config(&format!("public_url = '{url}'")).complaint(&["serve"]).await;
        assert!(line.contains("line 1: `public_url`") && !line.contains("hunter2"), "{line}");
    }
}

#[tokio::test]
async fn mistaken_single_sign_on_is_refused_at_start() {
    for (issuer, rest, complaint) in [
        ("http://login.example", "roles.admin = ['a']", "line 3: `issuer` must look like"),
        ("login.example", "roles.admin = ['a']", "line 3: `issuer` must look like"),
        ("https://login.example", "roles = {}", "line 4: `roles` names no group"),
        ("https://login.example", "roles = { admins = ['a'] }", "unknown key `admins`"),
        ("https://login.example", "", "missing key `roles`"),
        (
            "https://login.example",
            "roles.viewer = ['a']\nlimits.b = { tenant = 't' }",
            "line 5: the limit of `b`: `roles` does not",
        ),
        ("https://login.example", "roles.viewer = ['a']\nlimits.a.tenants = 't'", "unknown key `tenants`"),
        ("https://login.example", "roles.viewer = ['a']\n[oidc.limits.a]", "a limit needs"),
        ("https://login.example", "roles.viewer = ['a']\nlimits.a.destinations = []", "must list 1 to"),
        ("https://login.example", "roles.admin = ['a']\nlimits.a.tenant = 't'", "An admin cannot be limited"),
        (
            "https://login.example",
            "roles.admin = ['a']\nca_file = 'none.pem'",
            "line 5: `ca_file` none.pem cannot be read",
        ),
        (
            "https://login.example",
            "roles.admin = ['a']\ntoken_endpoint_auth_method = 'post'",
            "client_secret_post",
        ),
    ] {
        let config = format!("[oidc]\nclient_id = 'sendoff'\nissuer = '{issuer}'\n{rest}");
        let line = Sendoff::new().config(&config).complaint(&["serve"]).await;
        assert!(line.contains(complaint), "{line}");
    }
}

#[tokio::test]
async fn outage_is_told_as_one_and_logs_nobody_out() {
    let database = Database::empty().await;
    let proxy = Proxy::start(database.port).await;
    let server = Sendoff::new().env("DATABASE_URL", &database.url_through(proxy.port)).serve(&[]).await;
    add_user(&server, "ada", "viewer").await;
    let (seen_before, unseen) =
        (Browser::logged_in(&server, "ada").await, Browser::logged_in(&server, "ada").await);
    assert!(seen_before.is_logged_in().await);

    proxy.cut();
    for (browser, path) in [(&seen_before, "/"), (&unseen, "/deliveries"), (&Browser::new(&server), "/login")]
    {
        let page = browser.open(path).await;
        assert!(page.status == 503 && page.text.contains("The database is not answering."), "{page:?}");
    }
    proxy.restore();
    eventually("the sessions work again", async || {
        seen_before.is_logged_in().await && unseen.is_logged_in().await
    })
    .await;
}

#[tokio::test]
async fn one_query_checks_the_sessions_of_all_viewers() {
    const VIEWERS: usize = 50;
    let database = Database::empty().await;
    let server = with_ada(&database).await;
    // The view leaves a mark in a sequence for each query that reads the sessions.
    database
        .execute(
            "INSERT INTO outbox.session
             SELECT sha256(n::text::bytea), 1, now() + interval '1 hour' FROM generate_series(0, 49) n;
             CREATE SEQUENCE reads;
             ALTER TABLE outbox.session RENAME TO counted;
             CREATE VIEW outbox.session AS SELECT * FROM outbox.counted WHERE (SELECT nextval('reads')) > 0",
        )
        .await;
    let browser = Browser::new(&server);
    let viewers: Vec<_> = (0..VIEWERS).map(|n| browser.with_session(&n.to_string())).collect();
    let poll =
        async || assert!(join_all(viewers.iter().map(Browser::is_logged_in)).await.iter().all(|is| *is));
    let reads = async || database.count("SELECT last_value FROM reads").await;
    poll().await;
    assert_eq!(reads().await, VIEWERS as i64);

    eventually("the sessions are checked again", async || {
        poll().await;
        reads().await > VIEWERS as i64
    })
    .await;
    assert!(reads().await < VIEWERS as i64 * 3 / 2);
}
