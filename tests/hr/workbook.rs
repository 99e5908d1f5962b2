use serde_json::json;

use super::fixture::*;
use super::xlsx::{self, STYLES, header, merges, person, styles, text, workbook};

#[tokio::test]
async fn number_cells_read_as_the_spreadsheet_shows_them() {
    let (_database, server) = start().await;
    let rows =
        [header(), person(4, "101", 1), person(5, "1234567", 1), person(6, "42", 2), person(7, "9", 0)];
    let sheets = [
        ("visible", format!("<row>{}</row>", text("Read me"))),
        ("hidden", header() + &person(4, "1", 0)),
        ("visible", rows.concat()),
    ];
    apply(&server, workbook(&sheets, STYLES)).await;
    assert_eq!(column(&server, "hr/employees", "employee_no").await, ["00101", "1234567", "9", "E004-2"]);
    assert_eq!(server.items("hr/employees").await[0]["is_admin"], true);
}

#[tokio::test]
async fn workbook_that_could_be_misread_is_refused() {
    let (_database, server) = start().await;
    let sheet = |row: String| ("visible", header() + &row);
    for (sheets, expected) in [
        (vec![sheet(person(1_000_000, "45000", 3))], "Row 1000000, column A (사번): it holds a date"),
        (vec![sheet(person(9, "1234567890123450000", 0))], "Row 9, column A (사번): 1.23456789012345E+18"),
        (vec![sheet(person(4, "1", 0)), sheet(person(4, "2", 0))], "\"S0\" and \"S1\" both hold a roster"),
    ] {
        let reason = refusal(&server, workbook(&sheets, STYLES)).await;
        assert!(reason.contains(expected), "{reason}");
    }
    assert!(refusal(&server, sample("day1.xlsx")[..3000].to_vec()).await.contains("not an xlsx workbook"));
}

#[tokio::test]
async fn workbook_that_inflates_is_refused_whatever_size_it_states() {
    let (_database, server) = start().await;
    let styles = STYLES.to_owned() + &" ".repeat(17 << 20);
    let mut bytes = workbook(&[("visible", header() + &person(4, "1", 0))], &styles);
    assert!(refusal(&server, bytes.clone()).await.contains("inflates past the limit of 16 MiB"));

    let size = u32::try_from(styles.len()).unwrap().to_le_bytes();
    while let Some(at) = bytes.windows(4).position(|window| window == size) {
        bytes[at..at + 4].copy_from_slice(&100_u32.to_le_bytes());
    }
    refusal(&server, bytes).await;
}

#[tokio::test]
async fn every_number_format_is_read_as_it_shows_or_refused_by_name() {
    let (_database, server) = start().await;
    let book = |row: String, code: &str| workbook(&[("visible", header() + &row)], &styles(&[code]));
    for (code, shown) in [
        ("[Blue]00000;[Red]-00000", "00101"),
        ("[$-412]0000", "0101"),
        ("\"E\"General", "E101"),
        ("\"K-\"#", "K-101"),
        ("(0000)", "(0101)"),
        ("0\"호\"", "101호"),
        ("#,##0.00_ ", "101"),
    ] {
        apply(&server, book(person(4, "101", 1), code)).await;
        assert_eq!(column(&server, "hr/employees", "employee_no").await, [shown], "{code}");
    }
    for code in ["[<1000]0000;00000", "0%", "00,000", ";;;"] {
        let reason = refusal(&server, book(person(4, "101", 1), code)).await;
        assert!(reason.contains(&format!("Row 4, column A (사번): its number format {code} ")), "{reason}");
    }
    let worded = person(4, "1", 0).replacen("<c t=\"inl", "<c s=\"1\" t=\"inl", 1);
    apply(&server, book(worded.replace("<c t=\"b\">", "<c s=\"1\">"), "\"N\";;\"Y\";\"Dr \"@")).await;
    let employee = &server.items("hr/employees").await[0];
    assert_eq!(json!([employee["name"], employee["is_admin"]]), json!(["Dr A", false]));
}

#[tokio::test]
async fn merged_cells_formulas_and_shared_strings_read_as_they_show() {
    let (_database, server) = start().await;
    let strings = "<sst><si/><si><r><t>R&amp;</t></r><r><t>_x0044_</t></r><rPh><t>x</t></rPh></si></sst>";
    let first = person(4, "1", 0).replace(&text("D"), "<c t=\"s\"><v>1</v></c>");
    let last = person(6, "2", 0).replace("<c t=\"b\"><v>1</v>", "<c t=\"str\"><f>X</f><v></v>");
    // The first employee takes two rows, and a formula with no value is in a column that is not used.
    let rows = [header(), first, "<row><c r=\"G5\"><f>X</f></c></row>".into(), last].concat();
    let book =
        |ranges: &[&str]| xlsx::with(&[("visible", rows.clone() + &merges(ranges))], STYLES, strings, "");
    apply(&server, book(&["A4:A5", "D4:D6"])).await;
    assert_eq!(column(&server, "hr/employees", "department").await, ["R&D", "R&D"]);
    assert_eq!(server.items("hr/employees").await[1]["is_admin"], false);
    let reason = refusal(&server, book(&["D4:E4"])).await;
    assert!(reason.contains("Row 4, column E (Admin): it is merged with column D"), "{reason}");

    let placeholder = person(4, "1", 0).replace("<c t=\"b\"><v>1</v>", "<c><f>X</f><v>0</v>");
    let unworked = xlsx::with(
        &[("visible", header() + &placeholder)],
        STYLES,
        "<sst/>",
        "<calcPr fullCalcOnLoad=\"1\"/>",
    );
    assert!(refusal(&server, unworked).await.contains("the formula in E4 has no stored value"));
}

#[tokio::test]
async fn further_sheet_is_named_as_unused_or_refuses_the_file_if_it_lists_employees() {
    let (_database, server) = start().await;
    let book = |state, rows| workbook(&[("visible", header() + &person(4, "1", 0)), (state, rows)], STYLES);
    for rows in [person(1, "2", 0), header().replace("Department", "Unit") + &person(4, "2", 0)] {
        assert!(refusal(&server, book("visible", rows.clone())).await.contains("both hold a roster"));
        let layout = import(&server, "preview=true", book("hidden", rows)).await.json["layout"].take();
        assert_eq!(json!([layout["sheet"], layout["unused_sheets"]]), json!(["S0", ["S1"]]));
    }
}

#[tokio::test]
async fn leaving_date_may_be_a_date_cell() {
    let (_database, server) = start().await;
    let row = |number, day| {
        person(number, &number.to_string(), 0).replace("<c t=\"b\"><v>1<", &format!("<c s=\"3\"><v>{day}<"))
    };
    let rows = [header().replace("Admin", "퇴사일"), row(4, 44_000), row(5, 73_000)].concat();
    apply(&server, workbook(&[("visible", rows)], STYLES)).await;
    assert_eq!(column(&server, "hr/employees", "employee_no").await, ["5"]);
}
