use super::{check, differences, reconcile};
use crate::support::{Database, Proxy, Sendoff};

fn config(expected: &str, actual: &str, url: Option<&str>) -> String {
    let url = url.map(|url| format!(", url = '{url}'")).unwrap_or_default();
    format!(
        "[[checks]]\nname = 'prices'\nclaim = 'Both agree'\ngrace = '0s'\n\
         expected = {{ query = \"{expected}\" }}\nactual = {{ query = \"{actual}\"{url} }}\n"
    )
}

#[tokio::test]
async fn two_databases_compare_whatever_their_collations_and_time_zones() {
    let (database, search) = (Database::new().await, Database::empty().await);
    let table = |collation| {
        format!(
            r#"CREATE TABLE product (sku text COLLATE "{collation}", priced_at timestamptz, note text);
               INSERT INTO product SELECT (ARRAY['a', 'B', 'é', '가', '_', ' ', '😀', 'ｚ'])[n % 8 + 1] || n,
                   timestamptz '2026-01-01 00:00Z' + n * interval '1 hour', CASE n WHEN 8 THEN repeat('x', 5000) END
               FROM generate_series(1, 12000) AS n"#
        )
    };
    database.execute(&table("C")).await;
    search.execute(&table("en-x-icu")).await;
    search
        .execute(&format!(
            "ALTER DATABASE {0} SET TimeZone = 'Asia/Seoul'; ALTER DATABASE {0} SET DateStyle = 'German'",
            search.name
        ))
        .await;
    let (proxy, query) = (
        Proxy::start(search.port).await,
        "SELECT sku, coalesce(note, priced_at::text) FROM product ORDER BY sku",
    );
    let sendoff = Sendoff::on(&database).config(&config(query, query, Some(&search.url_through(proxy.port))));
    let (code, found) = reconcile(&sendoff).await;
    assert_eq!((code, check(&found, "prices")["examined"].as_i64()), (0, Some(12000)));

    search
        .execute(
            "DELETE FROM product WHERE sku = 'B1'; UPDATE product SET priced_at = NULL WHERE sku = 'é2';
             INSERT INTO product SELECT * FROM product WHERE sku = '가3'; INSERT INTO product VALUES ('😀😀', NULL, '1');
             UPDATE product SET note = note || 'y' WHERE sku = 'a8'",
        )
        .await;
    let (code, found) = reconcile(&sendoff).await;
    let mut listed = differences(&found);
    assert!(listed.remove(1).starts_with("a8: It has \"xxx"));
    assert_eq!(
        listed,
        [
            r#"B1: It is missing, and should have "2026-01-01 01:00:00+00"."#,
            r#"é2: It has NULL, and should have "2026-01-01 02:00:00+00"."#,
            "가3: It is there 2 times.",
            r#"😀😀: It should not be there, and has "1"."#,
        ]
    );
    assert_eq!(code, 1);

    proxy.cut();
    let (code, found) = reconcile(&sendoff).await;
    let error = check(&found, "prices")["error"].as_str().unwrap();
    assert!(error.starts_with("`actual`: Cannot use the database at 127.0.0.1:"), "{error}");
    assert_eq!((code, differences(&found).len()), (1, 5));
}

#[tokio::test]
async fn more_differences_than_are_listed_are_all_counted() {
    let database = Database::new().await;
    let sides = config(
        "SELECT n, 1 FROM generate_series(1, 30000) AS n",
        "SELECT n, 1 FROM generate_series(1, 30000, 2) AS n",
        None,
    );
    let (code, found) = reconcile(&Sendoff::on(&database).config(&sides)).await;
    assert_eq!((code, check(&found, "prices")["differences"].as_i64()), (1, Some(15000)));
}
