use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;

use super::fixture::*;

/// Style 1 is `00000`, style 2 is `"E"000-0`, and style 3 is a date.
const STYLES: &str = r#"<styleSheet><numFmts><numFmt numFmtId="164" formatCode="00000"/>
    <numFmt numFmtId="165" formatCode="&quot;E&quot;000\-0"/></numFmts>
    <cellXfs><xf numFmtId="0"/><xf numFmtId="164"/><xf numFmtId="165"/><xf numFmtId="14"/></cellXfs></styleSheet>"#;

fn text(text: &str) -> String {
    format!(r#"<c t="inlineStr"><is><t>{text}</t></is></c>"#)
}

fn header() -> String {
    format!(r#"<row r="3">{}</row>"#, ["사번", "Name", "Email", "Department", "Admin"].map(text).concat())
}

fn person(row: u32, number: &str, style: u32) -> String {
    let texts = ["A", "a@example.com", "D"].map(text).concat();
    format!(r#"<row r="{row}"><c s="{style}"><v>{number}</v></c>{texts}<c t="b"><v>1</v></c></row>"#)
}

/// A workbook of sheets, each given as its state and its rows.
fn workbook(sheets: &[(&str, String)], styles: &str) -> Vec<u8> {
    const KINDS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link = |id: &str, kind: &str, target: &str| {
        format!(r#"<Relationship Id="{id}" Type="{KINDS}/{kind}" Target="{target}"/>"#)
    };
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |path: &str, xml: String| {
        archive.start_file(path, SimpleFileOptions::default()).unwrap();
        archive.write_all(xml.as_bytes()).unwrap();
    };
    let (mut names, mut links) = (String::new(), String::new());
    for (n, (state, rows)) in sheets.iter().enumerate() {
        names += &format!(r#"<sheet name="S{n}" sheetId="{n}" state="{state}" r:id="s{n}"/>"#);
        links += &link(&format!("s{n}"), "worksheet", &format!("worksheets/s{n}.xml"));
        add(
            &format!("xl/worksheets/s{n}.xml"),
            format!("<worksheet><sheetData>{rows}</sheetData></worksheet>"),
        );
    }
    add(
        "_rels/.rels",
        format!("<Relationships>{}</Relationships>", link("w", "officeDocument", "xl/workbook.xml")),
    );
    add("xl/_rels/workbook.xml.rels", format!("<Relationships>{links}</Relationships>"));
    add("xl/workbook.xml", format!(r#"<workbook xmlns:r="{KINDS}"><sheets>{names}</sheets></workbook>"#));
    add("xl/styles.xml", styles.to_owned());
    archive.finish().unwrap().into_inner()
}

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
