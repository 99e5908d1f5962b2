use serde_json::{Value, json};

use super::Company;
use crate::support::Sendoff;

const TRACE: &str = "4bf92f3577b34da6a3ce929d0e0e4736";

/// Each way in words.
fn told(findings: &Value) -> Vec<String> {
    let stop = |event: &Value| {
        let words = [&event["database"], &event["key"], &event["deliveries"][0]["status"]];
        words.map(|word| word.as_str().unwrap_or("nowhere")).join(" ")
    };
    let way = |way: &Value| Vec::from_iter(way.as_array().unwrap().iter().map(stop)).join(" > ");
    findings["ways"].as_array().unwrap().iter().map(way).collect()
}

#[tokio::test]
async fn search_follows_a_trace_from_one_database_to_the_next() {
    let company = Company::new().await;
    let sendoff = company.sendoff("");
    let server = company.serve("").await;
    company.hooks[1].answer(400);
    let enqueue = async |index: usize, event_type: &str, key: &str, trace: &str| {
        let headers = json!({ "traceparent": format!("00-{trace}-00f067aa0ba902b{index}-01") });
        let insert = "INSERT INTO outbox.event (type, key, payload, headers) VALUES ($1, $2, '1', $3) RETURNING id::text";
        let insert = sqlx::query_scalar::<_, String>(insert).bind(event_type).bind(key).bind(headers);
        insert.fetch_one(&company.databases[index].pool).await.unwrap()
    };
    enqueue(0, "order.placed", "주문-42", TRACE).await;
    company.place_orders(1, 1000).await;
    let invoice = enqueue(1, "order.billed", "invoice-9", TRACE).await;
    enqueue(2, "parcel.packed", "parcel-3", TRACE).await;
    enqueue(2, "order.returned", "주문-42", &"0".repeat(32)).await;
    enqueue(2, "order.returned", "another", &"0".repeat(32)).await;
    let whole = "main 주문-42 SUCCESS > billing invoice-9 FAILED > shipping parcel-3 nowhere";
    let search = async |text: &str| told(&server.get(&format!("search?q={text}")).await.json);
    crate::support::eventually("all have ended", async || {
        search("주문-42").await == ["shipping 주문-42 SUCCESS", whole]
    })
    .await;
    for text in [&invoice, "parcel-3", "invoice-9"] {
        assert_eq!(search(text).await, [whole], "{text}");
    }
    assert_eq!([search("order-").await, search("").await], [[""; 0]; 2]);
    assert_eq!(
        told(&serde_json::from_str(&sendoff.output(&["search", &invoice, "--json"]).await).unwrap()),
        [whole]
    );

    let secret =
        Sendoff::on(&company.databases[0]).output(&["tokens", "create", "plain", "--role", "viewer"]).await;
    let viewer = server.with_token(Some(secret.trim()));
    viewer.get("search?q=invoice-9").await.problem(403);
    let hidden = told(&viewer.get(&format!("search?q={invoice}")).await.json);
    assert_eq!(hidden, ["main [hidden] SUCCESS > billing [hidden] FAILED > shipping [hidden] nowhere"]);
}
