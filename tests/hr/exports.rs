//! Rosters as HR and directory systems export them.

use serde_json::json;

use super::fixture::*;
use crate::support::{Database, Sendoff};

const NAMES: &str = "hr/employees";

#[tokio::test]
async fn exports_of_other_systems_import_unedited() {
    let (_database, server) = start().await;
    let western = ["Mara Quill", "Tobin Okafor", "Inés Varga"];
    let korean = ["한새봄", "오가람", "남궁별"];
    for (file, first, names) in [
        ("google-workspace.csv", "00101", western),
        ("workday.xlsx", "00101", western),
        ("douzone.xlsx", "20190012", korean),
        ("flex.xlsx", "20190012", korean),
        ("surname-column.csv", "20190012", korean),
        ("merged-admin.xlsx", "20190012", korean),
    ] {
        apply(&server, sample(&format!("exports/{file}"))).await;
        assert_eq!(column(&server, NAMES, "name").await, names, "{file}");
        let employees = server.items(NAMES).await;
        let admins = employees.iter().filter(|employee| employee["is_admin"] == true).count();
        assert_eq!(employees[0]["employee_no"], first, "{file}");
        assert_eq!(admins, if file == "merged-admin.xlsx" { 3 } else { 0 }, "{file}");
        assert_eq!(apply(&server, sample(&format!("exports/{file}"))).await, NO_CHANGE, "{file}");
    }
}

#[tokio::test]
async fn file_that_cannot_be_read_as_its_owner_sees_it_is_refused_for_its_true_cause() {
    let (_database, server) = start().await;
    let formula = refusal(&server, sample("exports/formula-uncached.xlsx")).await;
    assert!(formula.contains("Row 2, column E (Admin): the formula in E2 has no stored value"), "{formula}");
    let page = refusal(&server, sample("exports/html-table.xls")).await;
    assert!(page.contains("a web page") && page.contains("save it as plain xlsx or CSV"), "{page}");
    assert!(refusal(&server, "<?xml version=\"1.0\"?><Workbook/>").await.contains("an XML document"));
    let sorted = format!("1,A,a@example.com,D,N\n{HEADER}E2,B,b@example.com,D,N");
    assert_eq!(refusal(&server, sorted).await, "Row 1 is an employee above the header in row 2.");
    assert!(refusal(&server, "1,A,a@example.com,D\n2,B,b@example.com,D").await.contains("no header row"));
}

#[tokio::test]
async fn halves_of_a_name_are_joined_in_the_order_of_their_script() {
    let (_database, server) = start().await;
    for (headings, rows, expected) in [
        ("givenName,sn", ["새봄,한", "Mara,Quill", "太郎,山田"], ["한새봄", "Mara Quill", "山田太郎"]),
        ("Surname,Forename", [",Sukarno", "Li,Lily", "de Vries,Jo"], ["Sukarno", "Lily Li", "Jo de Vries"]),
        ("Vorname,Name", ["Jo,Berg", "Al,Alt", "Zoë,Roth"], ["Jo Berg", "Al Alt", "Zoë Roth"]),
        ("성,이름", ["이,이안", "오,가람", "남궁,별"], ["이이안", "오가람", "남궁별"]),
        ("성,이름", ["이,이안", "오,오가람", "남궁,남궁별"], ["이안", "오가람", "남궁별"]),
        ("성(영문),이름", ["Lee,이안", "Oh,오가람", "Han,한별"], ["이안", "오가람", "한별"]),
        (
            "Name,First Name",
            ["Robert Roe,Bob", "Jo Berg,Jo", "Al Alt,Al"],
            ["Robert Roe", "Jo Berg", "Al Alt"],
        ),
    ] {
        let rows = rows.iter().enumerate().map(|(n, names)| format!("{n},{names},a@example.com,D\n"));
        apply(&server, format!("사번,{headings},Email,Department\n{}", rows.collect::<String>())).await;
        assert_eq!(column(&server, NAMES, "name").await, expected, "{headings}");
    }
}

#[tokio::test]
async fn leaver_is_removed_and_not_registered_and_the_preview_says_so() {
    let (_database, server) = start().await;
    let preview = import(&server, "preview=true", sample("exports/leavers.csv")).await.json;
    assert_eq!((counts(&preview), &preview["layout"]["leavers"]), ([2, 0, 0, 0, 0, 0], &json!(1)));
    assert_eq!(preview["layout"]["notes"], json!(["00102 has left."]));
    apply(&server, sample("exports/google-workspace.csv")).await;
    assert_eq!(apply(&server, sample("exports/leavers.csv")).await, [0, 0, 0, 0, 0, 1]);
    assert_eq!(column(&server, NAMES, "employee_no").await, ["00101", "00103"]);
}

#[tokio::test]
async fn leavers_are_known_by_a_status_a_flag_or_a_date() {
    let database = Database::empty().await;
    stop_clock(&database, "2026-03-15 12:00").await;
    let server = Sendoff::on(&database).config("apps = ['hr']").serve(&[]).await;
    let roster = |heading: &str, stays: &str, goes: &str| {
        format!("사번,Name,Email,Department,{heading}\n1,A,a@example.com,D,{stays}\n2,B,,,{goes}\nTotal: 2\n")
    };
    for (heading, stays, goes) in [
        ("재직상태", "휴직", "퇴사"),
        ("Position Status", "L - Leave", "T - Terminated"),
        ("accountEnabled", "True", "False"),
        ("퇴사여부", "", "Y"),
        ("퇴사일", "0000-00-00", "2020년 3월 4일"),
        ("Termination Date", "9999-12-31", "03/04/2020"),
        ("Leaving date", "1900-01-01", "30-Jun-25"),
        ("Last working day", "15.03.2026", "\"Mar 14, 2026\""),
        ("Exit Date", "20991231", "2020-03-04T00:00:00Z"),
        ("Status,Termination Date", "Active,2019-01-01", ",2020-03-04"),
    ] {
        let answer = import(&server, "", roster(heading, stays, goes)).await.json;
        assert_eq!([&answer["listed"], &answer["layout"]["leavers"]], [1, 1], "{heading}: {answer}");
    }
    for (heading, stays, goes, expected) in [
        ("Status", "Active", "Gone fishing", "Row 3, column E (Status): \"Gone fishing\" does not say"),
        ("Termination Date", "", "soon", "Row 3, column E (Termination Date): \"soon\" is not a date"),
        ("Termination Date", "", "03/04/2026", "may be past or still to come"),
    ] {
        let reason = refusal(&server, roster(heading, stays, goes).replace("B,,", "B,b@example.com,D")).await;
        assert!(reason.contains(expected), "{reason}");
    }
    let rehired = roster("Status", "Active", "Terminated") + "2,B,b@example.com,D,Active";
    assert_eq!(apply(&server, rehired).await, [1, 0, 0, 0, 0, 0]);
    let other = roster("Status", "Single", "Married").replace("B,,", "B,b@example.com,D");
    let answer = import(&server, "", other).await.json;
    assert_eq!(json!([answer["listed"], answer["layout"]["columns"][4]["field"]]), json!([2, null]));
}

#[tokio::test]
async fn with_no_admin_column_nobody_gains_or_loses_rights() {
    let (database, server) = start().await;
    let admins = || texts(&database, "SELECT employee_no FROM hr.employee WHERE is_admin AND NOT is_removed");
    apply(&server, format!("{HEADER}1,A,a@example.com,D,Y\n2,B,b@example.com,D,Y\n")).await;
    let without = "사번,Name,Email,Department\n1,A,a@example.com,D\n";
    assert_eq!(apply(&server, without).await, [0, 0, 0, 0, 0, 1]);
    let later = without.replace(",D\n", ",E\n") + "2,B,b@example.com,D\n3,C,c@example.com,D\n";
    assert_eq!(apply(&server, later).await, [1, 0, 1, 0, 1, 0]);
    assert_eq!(admins().await, ["1"]);
}
