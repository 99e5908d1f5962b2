//! What a container or a package asks of the binary.

use reqwest::Method;
use serde_json::json;

use crate::support::{Answer, Database, SECRET_KEY, Sendoff};

#[tokio::test]
async fn database_url_and_secret_key_are_read_from_files() {
    let database = Database::empty().await;
    let sendoff = Sendoff::new().env("DATABASE_URL_FILE", "url").env("SENDOFF_SECRET_KEY_FILE", "key");
    let sendoff = sendoff.config("egress.allow = ['127.0.0.1']");
    assert!(sendoff.complaint(&["migrate"]).await.contains("DATABASE_URL_FILE: cannot read url"));
    std::fs::write(sendoff.path("url"), format!("\u{feff}{}\r\n", database.url)).unwrap();
    std::fs::write(sendoff.path("key"), format!("{SECRET_KEY}\n")).unwrap();
    sendoff.output(&["migrate"]).await;

    let server = sendoff.serve(&["--database-url", &database.url]).await;
    let definition = json!({ "kind": "webhook", "types": ["a"], "url": "http://127.0.0.1:1", "headers": { "x-api-key": "hush" } });
    assert_eq!(server.put("destinations/shop", definition).await.status, 201);
    let by_variable = Sendoff::on(&database).env("SENDOFF_SECRET_KEY", SECRET_KEY);
    by_variable.output(&["destinations", "reencrypt"]).await;
    let both = by_variable.env("DATABASE_URL_FILE", "url");
    assert!(both.complaint(&["status"]).await.contains("not both"));
}

#[tokio::test]
async fn allowed_hosts_are_served_by_their_whole_names() {
    let database = Database::empty().await;
    let server = Sendoff::on(&database).config("allowed_hosts = ['Sendoff.ops.svc']").serve(&[]).await;
    for (host, status) in [
        ("sendoff.ops.svc", 200),
        ("SENDOFF.ops.svc:3000", 200),
        ("a.sendoff.ops.svc", 403),
        ("ops.svc", 403),
    ] {
        let answer = Answer::to(server.request(Method::GET, "stats").header("host", host)).await;
        assert_eq!(answer.status, status, "{host}");
    }
    for host in ["", "*.example", "https://ops.example", "ops.example:80"] {
        let line = Sendoff::new().config(&format!("allowed_hosts = ['{host}']")).complaint(&["serve"]).await;
        assert!(line.contains("line 1: `allowed_hosts`"), "{line}");
    }
}

#[tokio::test]
async fn bash_completes_the_commands_of_the_platform_and_of_applications() {
    let complete = r#"source <("$@"); for word in ser mile; do
                          COMP_WORDS=(sendoff $word) COMP_CWORD=1; _sendoff sendoff $word sendoff; echo "${COMPREPLY[@]}"
                      done"#;
    assert_eq!(Sendoff::new().through(complete).output(&["completions", "bash"]).await, "serve\nmileage\n");
}
