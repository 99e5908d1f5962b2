use serde_json::json;

use super::fixture::*;

#[tokio::test]
async fn viewer_sees_counts_but_no_personal_data_and_changes_nothing() {
    let (database, server) = start().await;
    import(&server, "file_name=haneul.csv", sample("day1.csv")).await;
    import(&server, "preview=true", sample("day2.csv")).await;
    refusal(&server, sample("repeated-number.csv")).await;
    let park = "INSERT INTO outbox.parked_record
                    (consumer, fingerprint, origin, header_names, header_values, key, value, error)
                VALUES ('billing', '', 'orders/0@1', '{}', '{}', 'haneul', 'haneul', 'Bad: haneul')";
    database.execute(park).await;
    let token = server.post("tokens", json!({ "name": "wall", "role": "viewer" })).await.json;
    let viewer = server.with_token(token["secret"].as_str());

    let is_personal = |text: String| text.contains("haneul") || text.contains("number 00102");
    for path in ["hr", "hr/imports", "hr/imports/1", "hr/imports/3", "inbox/local/records"] {
        let answer = viewer.get(path).await;
        assert!(answer.status == 200 && !is_personal(answer.json.to_string()), "{answer:?}");
        assert!(is_personal(server.get(path).await.json.to_string()), "an admin sees it at {path}");
    }
    assert_eq!(viewer.get("directory").await.json["employees"], 6);
    for path in ["hr/employees", "hr/imports/1/changes", "directory/users", "directory/comparison"] {
        viewer.get(path).await.problem(403);
    }
    for path in ["hr/imports", "hr/imports/2/confirm", "hr/imports/2/cancel", "inbox/local/records/1/retry"] {
        viewer.act(path).await.problem(403);
    }
    assert_eq!(column(&server, "hr/imports", "status").await, ["failed", "previewed", "applied"]);
}
