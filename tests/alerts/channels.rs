use serde_json::json;

use super::{TOKEN, channel};
use crate::support::{Database, Hook, Sendoff, free_port};

const SECRET: &str = "whsec_aHVudGVyMmh1bnRlcjJodW50ZXIyaHVudGVyMg==";

#[tokio::test]
async fn test_alert_reports_each_answer_and_no_address() {
    let (database, good, revoked) = (Database::empty().await, Hook::start(200).await, Hook::start(404).await);
    let closed = format!("127.0.0.1:{}", free_port());
    let config = [
        channel("webhook", &good) + &format!("name = 'pager'\nsecret = '{SECRET}'\n"),
        channel("slack", &revoked),
        format!("[[alerts]]\nkind = 'slack'\nurl = 'http://{closed}/{TOKEN}'"),
    ];
    let server = Sendoff::on(&database).config(&config.concat()).serve(&[]).await;

    let tests = server.act("alert-channels/test").await.json["items"].clone();
    assert_eq!(tests[0], json!({ "channel": "pager", "sent": true, "error": null }));
    assert_eq!(
        [1, 2].map(|n| (&tests[n]["channel"], &tests[n]["sent"])),
        [(&json!("slack"), &json!(false)), (&json!("slack-2"), &json!(false))]
    );
    assert!(tests[1]["error"].as_str().unwrap().contains("404 Not Found: no_service"), "{tests}");

    let request = &good.accepted()[0];
    standardwebhooks::Webhook::new(SECRET).unwrap().verify(&request.body, &request.headers).unwrap();
    assert_eq!(request.json()["type"], "alert.test");

    let channels = server.items("alert-channels").await;
    assert!(channels[0]["last_sent_at"].is_string());
    assert_eq!(channels[1]["last_error"], tests[1]["error"]);
    let shown = format!("{tests} {}", server.log());
    assert!(!shown.contains(TOKEN) && !shown.contains(&closed), "{shown}");
    assert_eq!(database.count("SELECT count(*) FROM outbox.audit WHERE action = 'alert.test'").await, 1);
}

#[tokio::test]
async fn mistake_in_a_channel_gets_its_line_and_no_secret() {
    let slack = "[[alerts]]\nkind = 'slack'\nurl = 'http://127.0.0.1:1/hunter2'\n";
    let email =
        "[[alerts]]\nkind = 'email'\nhost = 'localhost'\nfrom = 'a@example.com'\nto = ['b@example.com']\n";
    for (toml, expected) in [
        (slack.replace("slack", "sms"), "line 2: `kind`: unknown variant `sms`"),
        (slack.replace("http:", "ftp:"), "line 1: channel \"slack\": `url`"),
        (format!("{slack}token = 'hunter2'"), "line 4: unknown key `token`"),
        (format!("{slack}name = 'a b'"), "line 1: a channel's `name`"),
        (format!("{slack}{slack}name = 'slack'"), "line 4: there is already a channel"),
        (format!("{email}password = 'hunter2'"), "`username` and `password` go together"),
        (format!("{email}security = 'none'\nusername = 'a'\npassword = 'hunter2'"), "in the clear"),
        (email.replace("localhost", "smtp://a:hunter2@localhost"), "`host` must be"),
        (format!("{email}hello_name = 'a b'"), "`hello_name` must be"),
        (email.replace("'b@example.com'", ""), "`to` must list"),
        (email.replace("'b@example.com'", r#""b@example.com\nBcc: c@example.com""#), "each of `to` must be"),
        (format!("{email}ca_file = 'absent.pem'"), "absent.pem cannot be read"),
        ("[alerting]\ncheck_every = '0s'".to_owned(), "line 2: `check_every` must be"),
        ("[alerting]\nreminders = 11".to_owned(), "line 2: `reminders`"),
        ("[alerting]\nbacklog = '1m'".to_owned(), "unknown key `backlog`"),
    ] {
        let line = Sendoff::new().config(&toml).complaint(&["migrate", "--print"]).await;
        assert!(line.contains(expected) && !line.contains("hunter2"), "{line}");
    }
}
