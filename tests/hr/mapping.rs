//! Columns that a person maps.

use serde_json::{Value, json};

use super::fixture::*;
use crate::access::fixture::{Seen, add_token};
use crate::support::{Database, Sendoff, eventually};

const UNKNOWN: &str =
    "Henkilöstö\nNro;Nimi;Posti;Osasto;Palkka\n7;Aino <b>Aho;aino@example.com;Myynti;4000\n";
const COLUMNS: &str = "A:employee_no,B:name,C:email,D:department";
const FILES: &str = "SELECT count(*) FROM hr.import_file";

fn fields(import: &Value) -> Value {
    let columns = import["layout"]["columns"].as_array().unwrap_or_else(|| panic!("{import}"));
    columns.iter().map(|column| column["field"].clone()).collect()
}

#[tokio::test]
async fn person_maps_unknown_columns_in_the_console_with_sample_values() {
    let (database, server) = start().await;
    let mut browser = operator(&server).await;
    let form = format!(
        "--x\r\nContent-Disposition: form-data; name=\"roster\"; filename=\"a.csv\"\r\n\r\n{UNKNOWN}\r\n--x--\r\n"
    );
    let upload = browser.bare(reqwest::Method::POST, "/hr/upload").header("origin", &browser.url).body(form);
    let uploaded = Seen::from(upload.header("content-type", "multipart/form-data; boundary=x")).await;
    assert_eq!(uploaded.json()["next"], "/hr/imports/1");
    let page = browser.open("/hr/imports/1").await.text;
    for shown in ["B (Nimi)", "Aino &lt;b&gt;Aho", "name=\"columns[E]\"", "has no column for"] {
        assert!(page.contains(shown), "{shown} is not in {page}");
    }
    let viewer = add_token(&server, "wall", "viewer").await;
    assert!(viewer.get("hr/imports/1").await.json["layout"].is_null());

    let mut form = vec![("id", "1"), ("columns[A]", "employee_no"), ("columns[B]", "name")];
    form.extend([("columns[C]", "email"), ("columns[D]", "department"), ("columns[E]", "none")]);
    assert_eq!(browser.submit("map-columns", &form).await.json()["next"], "/hr/imports/2");
    form[0].1 = "2";
    assert_eq!(browser.submit("map-columns", &form).await.json()["next"], "/hr/imports/3");
    assert_eq!(server.get("hr/imports/2").await.json["superseded_by"], 3);
    // A mapping that was only tried is not remembered.
    assert!(refusal(&server, UNKNOWN).await.contains("--columns"));

    let applied = server.act("hr/imports/3/confirm").await.json;
    assert_eq!(fields(&applied), json!(["employee_no", "name", "email", "department", null]));
    assert_eq!(apply(&server, UNKNOWN).await, NO_CHANGE);
    assert_eq!(database.count(FILES).await, 0);
    assert_eq!(database.count("SELECT count(*) FROM hr.import_layout WHERE layout::text ~ '4000'").await, 0);
    assert!(browser.submit("map-columns", &form).await.text.contains("no longer kept"));
}

#[tokio::test]
async fn mapping_is_remembered_by_heading_for_the_api_the_command_and_the_schedule() {
    let database = Database::empty().await;
    let sendoff =
        Sendoff::on(&database).config("apps = ['hr']\n[hr.schedule]\ncron = '0 0 29 2 *'\nfile = 'a.csv'");
    let write = |text: &str| std::fs::write(sendoff.path("a.csv"), text).unwrap();
    write(UNKNOWN);
    let report = sendoff.output(&["hr", "import", "a.csv", "--columns", COLUMNS]).await;
    assert!(
        report.contains("name from B (Nimi)") && report.contains("Columns not used: E (Palkka)."),
        "{report}"
    );
    write(&UNKNOWN.replace("Myynti", "Osto"));
    assert!(sendoff.output(&["hr", "import", "a.csv"]).await.contains("1 transferred,"));

    let server = sendoff.serve(&[]).await;
    let moved = "Osasto,Admin,Posti,Nimi,Nro\nOsto,Y,aino@example.com,Aino <b>Aho,7";
    assert_eq!(apply(&server, moved).await, [0, 1, 0, 0, 0, 0]);
    write(UNKNOWN);
    database.execute("UPDATE hr.schedule SET due_at = now()").await;
    let departments = async || column(&server, "hr/employees", "department").await;
    eventually("the schedule imports it", async || departments().await == ["Myynti"]).await;
    assert_eq!(apply(&server, sample("day1.csv")).await, [6, 0, 0, 0, 0, 1]);
}

#[tokio::test]
async fn ambiguous_columns_wait_for_a_person_whose_choice_stands() {
    let (database, server) = start().await;
    let roster = "사번,Name,Email,Email,Department,관리자\n1,A,home@example.com,work@example.com,D,Kim\n";
    assert!(refusal(&server, roster).await.contains("columns C and D both name the email"));
    assert!(import(&server, "columns=D:mail", roster).await.problem(400).contains("is not one of"));
    assert!(import(&server, "columns=Z:email", roster).await.problem(422).contains("no heading in column Z"));
    let chosen = import(&server, "columns=D:email,F:none", roster).await.json;
    assert_eq!(fields(&chosen), json!(["employee_no", "name", null, "email", "department", null]));
    assert_eq!(apply(&server, roster).await, NO_CHANGE);
    assert_eq!(column(&server, "hr/employees", "email").await, ["work@example.com"]);

    for _ in 0..5 {
        import(&server, "preview=true", roster).await;
    }
    assert_eq!(database.count(FILES).await, 3);
}

#[tokio::test]
async fn mapped_family_name_is_joined_to_a_name_that_lacks_it() {
    let (_database, server) = start().await;
    let roster = "사번,Name,Sukunimi,Email,Department\n1,Aino,Aho,a@example.com,D\n";
    import(&server, "columns=B:name,C:family_name", roster).await;
    assert_eq!(column(&server, "hr/employees", "name").await, ["Aino Aho"]);
    assert_eq!(apply(&server, roster).await, NO_CHANGE);
}
