mod meter;
mod paging;
mod previews;

use sendoff::model::{Delivery, DeliveryFilter, PageRequest, Status};
use sendoff::outbox::{self, Error, NewEvent};

use super::fixture::{Fixture, Kind};
use crate::support::tester;

async fn read_all(f: &Fixture, filter: &DeliveryFilter) -> Vec<Delivery> {
    let (mut all, mut request) = (Vec::new(), PageRequest::first(7));
    loop {
        let page = outbox::deliveries(&f.pool, filter, &request).await.unwrap();
        all.extend(page.items);
        request.cursor = page.next_cursor;
        if request.cursor.is_none() {
            return all;
        }
    }
}

#[tokio::test]
async fn each_count_equals_the_rows_that_its_filter_lists() {
    let f = Fixture::new(Kind::Handler).await;
    f.script(|label| match label {
        "1:1" | "2:2" | "3:3" => Err(outbox::Failure::Reject("no".into())),
        _ => Ok(()),
    });
    f.flood(100, "(n % 10)::text").await;
    let _relay = f.relay().await;
    f.reaches(27, 70, 3).await;
    outbox::discard(&f.pool, f.find("3:3").await.id, &tester().because("test")).await.unwrap();
    f.reaches(18, 79, 2).await;

    for (status, count) in Status::ALL.into_iter().zip([18, 79, 2, 1]) {
        let rows = read_all(&f, &DeliveryFilter { status: Some(status), ..Default::default() }).await;
        assert_eq!(rows.len(), count);
        assert!(rows.iter().all(|row| row.status == status));
    }
    let all = read_all(&f, &DeliveryFilter::default()).await;
    assert_eq!(all.iter().map(|row| row.id.0).collect::<Vec<_>>(), (1..=100).rev().collect::<Vec<_>>());
    let picked = outbox::deliveries_by_id(&f.pool, &[all[99].id, all[0].id]).await.unwrap();
    assert_eq!(picked, [all[0].clone(), all[99].clone()]);
}

#[tokio::test]
async fn filters_match_exactly_and_bad_requests_are_refused() {
    let f = Fixture::new(Kind::Sink).await;
    outbox::declare(&f.pool, &[f.named("other")]).await.unwrap();
    f.commit(&[
        NewEvent::raw("a", "1").key("o'%"),
        NewEvent::raw("a", "1").key("o'x"),
        NewEvent::raw("b", "1"),
    ])
    .await;
    let count = async |destination: Option<&str>, event_type: Option<&str>, key: Option<&str>| {
        let [destination, event_type, key] =
            [destination, event_type, key].map(|text| text.map(str::to_owned));
        read_all(&f, &DeliveryFilter { destination, event_type, key, ..Default::default() }).await.len()
    };
    assert_eq!(count(Some("other"), None, None).await, 3);
    assert_eq!(count(None, Some("a"), None).await, 4);
    assert_eq!(count(Some("target"), Some("a"), Some("o'%")).await, 1);
    assert_eq!(count(Some("nowhere"), None, None).await, 0);

    let bad_cursor = PageRequest { limit: None, cursor: Some("x".into()) };
    for page in [PageRequest::first(0), PageRequest::first(1001), bad_cursor] {
        assert!(matches!(
            outbox::deliveries(&f.pool, &DeliveryFilter::default(), &page).await,
            Err(Error::Invalid(_))
        ));
    }
}
