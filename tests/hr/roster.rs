use reqwest::Method;
use unicode_normalization::UnicodeNormalization;

use super::fixture::*;
use crate::support::Answer;

fn day1() -> String {
    String::from_utf8(sample("day1.csv")).unwrap()
}

#[tokio::test]
async fn roster_as_people_save_it_reads_as_the_clean_one() {
    let (_database, server) = start().await;
    let day1 = day1();
    apply(&server, day1.clone()).await;
    let tabs = day1.replace(',', "\t").replace("\"Sales\t EMEA\"", "Sales, EMEA");
    let utf16: Vec<u8> = format!("\u{feff}{tabs}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let files = ["day1-excel.csv", "day1-semicolons.csv", "day1.xlsx"].map(sample);
    let texts = [
        tabs,
        day1.replace('\n', "\r"),
        day1.replace('\n', "\r\n\r\n"),
        day1.replace('\n', ",note\n") + ",,,,,a note below the last employee",
        day1.nfd().collect(),
        format!("sep=,\nStaff, as of \"today\"\n\n{day1}{HEADER}"),
        day1.replace(',', " , ").replace("Sales ,  EMEA", "Sales, EMEA"),
        day1.replace("example.com,", "example.com\u{a0},"),
        day1.replace("true", "예").replace("false", ""),
        day1.replace(HEADER, "EMPLOYEE NUMBER,성명,E-mail,Dept.,관리자 (Y/N)\n"),
        day1.replace("\n00101", "\n=\"00101\"").replace("\n00102", "\n'00102"),
        day1.replace("\n00", "\n"),
    ];
    for roster in files.into_iter().chain([utf16]).chain(texts.map(String::into_bytes)) {
        assert_eq!(apply(&server, roster.clone()).await, NO_CHANGE, "{}", String::from_utf8_lossy(&roster));
    }
}

#[tokio::test]
async fn numbers_that_differ_only_in_zeros_are_two_employees_when_both_are_listed() {
    let (_database, server) = start().await;
    let (padded, bare) = ("007,A,a@example.com,D,N\n", "7,B,b@example.com,D,N\n");
    apply(&server, format!("{HEADER}{padded}")).await;
    assert_eq!(apply(&server, format!("{HEADER}{padded}{bare}")).await, [1, 0, 0, 0, 0, 0]);
    assert_eq!(apply(&server, format!("{HEADER}{bare}")).await, [0, 0, 0, 0, 0, 1]);
    assert_eq!(column(&server, "hr/employees", "employee_no").await, ["7"]);
}

#[tokio::test]
async fn other_encodings_are_read_only_when_they_are_named() {
    let (_database, server) = start().await;
    let korean = || sample("korean-euc-kr.csv");
    let reason = refusal(&server, korean()).await;
    assert!(reason.contains("not UTF-8") && reason.contains("--encoding"), "{reason}");
    assert!(import(&server, "encoding=klingon", korean()).await.problem(422).contains("klingon"));

    assert_eq!(counts(&import(&server, "encoding=EUC-KR", korean()).await.json), [4, 0, 0, 0, 0, 0]);
    let request = server.request(Method::POST, "hr/imports").body(korean());
    let answer = Answer::to(request.header("content-type", "text/csv; charset=\"euc-kr\"")).await;
    assert_eq!(counts(&answer.json), NO_CHANGE);
    assert_eq!(apply(&server, day1()).await, [2, 0, 0, 0, 0, 0]);
}

#[tokio::test]
async fn bad_row_refuses_the_file_and_is_named_as_a_spreadsheet_shows_it() {
    let (_database, server) = start().await;
    let reason = refusal(&server, sample("repeated-number.csv")).await;
    assert_eq!(reason, "Employee number 00102 is repeated in rows 3 and 8, column A (employee_no).");

    // An empty line is a row, and a line break inside a cell is not.
    let above =
        "Staff\r\n\r\n사번,이름,이메일,부서,관리자,Note\r\n1,A,a@example.com,D,N,\"two\r\nlines\"\r\n\r\n";
    for (row, expected) in [
        (
            "2,B,b at example.com,D,N",
            "Row 6, column C (이메일): \"b at example.com\" is not an email address.",
        ),
        ("2, ,b@example.com,D,N", "Row 6, column B (이름): it is empty."),
        ("2,B,b@example.com,D,maybe", "Row 6, column E (관리자): \"maybe\" is neither yes nor no"),
        ("2,B,b@example.com,#N/A,N", "Row 6, column D (부서): it holds the spreadsheet error #N/A."),
        ("1.23457E+11,B,b@example.com,D,N", "Row 6, column A (사번): 1.23457E+11 is a number that"),
        ("2,\"B\nC\",b@example.com,D,N", "Row 6, column B (이름): it holds a line break"),
        ("2,B,b@example.com,D,N,one,two", "Row 6, column G: it is past the header's end"),
        ("2,B,b@example.com,D,N,\"note\n3,C,c@example.com,D,N", "Row 6 opens a quotation mark"),
    ] {
        let reason = refusal(&server, format!("{above}{row}\r\n")).await;
        assert!(reason.starts_with(expected), "{reason}");
    }
    let reason = refusal(&server, "\nEmployee No;Name;Email;Admin\n1;A;a@example.com;N").await;
    assert!(reason.starts_with("The header in row 2 has no column for department (부서)."), "{reason}");
    let reason = refusal(&server, format!("성명,{HEADER}")).await;
    assert!(reason.starts_with("Row 1: columns A and C both name the name"), "{reason}");
    assert!(server.items("hr/employees").await.is_empty());
}

#[tokio::test]
async fn roster_past_a_limit_is_refused() {
    let (_database, server) = start().await;
    assert!(refusal(&server, staff(0..300_001, "A")).await.contains("limit of 300000 employees"));
    import(&server, "", vec![b'a'; (64 << 20) + 1]).await.problem(413);
    import(&server, "", vec![b'a'; 65 << 20]).await.problem(413);
}
