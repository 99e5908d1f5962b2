//! Writes workbooks.

use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;

/// Style 1 is `00000`, style 2 is `"E"000-0`, and style 3 is a date.
pub const STYLES: &str = r#"<styleSheet><numFmts><numFmt numFmtId="164" formatCode="00000"/>
    <numFmt numFmtId="165" formatCode="&quot;E&quot;000\-0"/></numFmts>
    <cellXfs><xf numFmtId="0"/><xf numFmtId="164"/><xf numFmtId="165"/><xf numFmtId="14"/></cellXfs></styleSheet>"#;

pub fn text(text: &str) -> String {
    format!(r#"<c t="inlineStr"><is><t>{text}</t></is></c>"#)
}

pub fn header() -> String {
    format!(r#"<row r="3">{}</row>"#, ["사번", "Name", "Email", "Department", "Admin"].map(text).concat())
}

pub fn person(row: u32, number: &str, style: u32) -> String {
    let texts = ["A", "a@example.com", "D"].map(text).concat();
    format!(r#"<row r="{row}"><c s="{style}"><v>{number}</v></c>{texts}<c t="b"><v>1</v></c></row>"#)
}

/// A workbook of sheets, each given as its state and its rows.
pub fn workbook(sheets: &[(&str, String)], styles: &str) -> Vec<u8> {
    with(sheets, styles, "<sst/>", "")
}

/// The same with shared strings, and with more entries in its list of sheets.
pub fn with(sheets: &[(&str, String)], styles: &str, strings: &str, more_sheets: &str) -> Vec<u8> {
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
        let (rows, merges) = rows.split_at(rows.find("<mergeCells>").unwrap_or(rows.len()));
        add(
            &format!("xl/worksheets/s{n}.xml"),
            format!("<worksheet><sheetData>{rows}</sheetData>{merges}</worksheet>"),
        );
    }
    add(
        "_rels/.rels",
        format!("<Relationships>{}</Relationships>", link("w", "officeDocument", "xl/workbook.xml")),
    );
    add("xl/_rels/workbook.xml.rels", format!("<Relationships>{links}</Relationships>"));
    add(
        "xl/workbook.xml",
        format!(r#"<workbook xmlns:r="{KINDS}"><sheets>{names}{more_sheets}</sheets></workbook>"#),
    );
    add("xl/styles.xml", styles.to_owned());
    add("xl/sharedStrings.xml", strings.to_owned());
    archive.finish().unwrap().into_inner()
}

/// Put this after a sheet's rows.
pub fn merges(ranges: &[&str]) -> String {
    let merges: Vec<_> = ranges.iter().map(|range| format!(r#"<mergeCell ref="{range}"/>"#)).collect();
    format!("<mergeCells>{}</mergeCells>", merges.concat())
}

/// Styles from 1 on have these formats.
pub fn styles(codes: &[&str]) -> String {
    let (mut formats, mut styles) = (String::new(), String::new());
    for (id, code) in (164..).zip(codes) {
        let code = code.replace('"', "&quot;").replace('<', "&lt;");
        formats += &format!(r#"<numFmt numFmtId="{id}" formatCode="{code}"/>"#);
        styles += &format!(r#"<xf numFmtId="{id}"/>"#);
    }
    format!("<styleSheet><numFmts>{formats}</numFmts><cellXfs><xf/>{styles}</cellXfs></styleSheet>")
}
