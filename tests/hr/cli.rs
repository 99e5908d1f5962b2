use serde_json::Value;

use super::fixture::*;
use crate::support::{Database, Sendoff};

#[tokio::test]
async fn command_imports_previews_and_confirms_with_no_server() {
    let database = Database::empty().await;
    let [korean, day1, repeated] = ["korean-euc-kr.csv", "day1.xlsx", "repeated-number.csv"].map(sample_path);
    assert!(Sendoff::on(&database).complaint(&["hr", "import", &day1]).await.contains("not set up for HR"));

    let sendoff = Sendoff::on(&database).config("apps = ['hr']");
    let line = sendoff.output(&["hr", "import", &korean, "--encoding", "euc-kr"]).await;
    assert!(line.starts_with("Import 1 is applied: 4 registered, 0 modified"), "{line}");
    let json = sendoff.output(&["hr", "import", &day1, "--preview", "--json"]).await;
    assert_eq!(counts(&serde_json::from_str::<Value>(&json).unwrap()), [2, 0, 0, 0, 0, 0]);
    assert_eq!(database.count("SELECT count(*) FROM hr.employee").await, 4);
    assert!(sendoff.output(&["hr", "confirm", "2"]).await.starts_with("Import 2 is applied"));
    assert!(sendoff.complaint(&["hr", "import", &repeated]).await.contains("rows 3 and 8"));
    assert!(sendoff.complaint(&["hr", "import", "absent.csv"]).await.contains("Cannot read absent.csv"));

    std::fs::write(sendoff.path("other.csv"), staff(0..2, "A")).unwrap();
    let held = sendoff.run(&["hr", "import", "other.csv"]).await;
    assert!(!held.status.success() && held.stderr.contains("would remove 6 of 6 employees"), "{held:?}");
    assert!(sendoff.output(&["hr", "cancel", "4"]).await.starts_with("Import 4 is cancelled"));
    assert!(sendoff.output(&["hr", "import", "other.csv", "--confirm"]).await.contains("6 removed"));

    let server = sendoff.serve(&[]).await;
    assert_eq!(server.settled().await, (14, 0));
    assert_eq!(column(&server, "directory/users", "employee_no").await, ["000000", "000001"]);
}

#[tokio::test]
async fn mistaken_settings_are_refused_at_start() {
    let database = Database::empty().await;
    let schedule = "apps = ['hr']\n[hr.schedule]\n";
    for (config, expected) in [
        (format!("{schedule}cron = 'daily'\nfile = 'a'"), "`cron` must be like"),
        (format!("{schedule}cron = '0 6 * * *'"), "either `file`, or `url`"),
        (format!("{schedule}cron = '0 6 * * *'\nfile = 'a'\ntime_zone = 'UTC+9'"), "`time_zone` must be"),
        (format!("{schedule}cron = '0 6 30 2 *'\nfile = 'a'"), "no time to come"),
        ("[hr.schedule]\ncron = '0 6 * * *'\nfile = 'a'".to_owned(), "needs \"hr\" in `apps`"),
        ("apps = ['hr']\n[directory]\nurl = 'http://127.0.0.1:1'\ntoken = 'short'".to_owned(), "16 or more"),
        (
            "apps = ['hr']\n[directory]\nurl = 'http://127.0.0.1:1'\ntoken = '0123456789abcdef'".to_owned(),
            "a destination named \"directory\"",
        ),
    ] {
        let line =
            Sendoff::on(&database).config(&config).complaint(&["serve", "--listen", "127.0.0.1:0"]).await;
        assert!(line.contains(expected), "{line}");
    }
}
