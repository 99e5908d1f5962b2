//! Six days of deliveries to a destination that is now paused. Each finished one has a batch to itself, which is the
//! most that reading them can cost. The pending ones are as a relay leaves them.

use anyhow::Result;

use crate::arrivals::Keys;
use crate::backlog::{Backlog, EVENT_TYPE, PAYLOAD_BYTES};
use crate::bulk;
use crate::postgres::Database;

const FAILED: i64 = 100;
/// The type of one event in a hundred.
const RARE_TYPE: &str = "bench.rare";

/// Deliveries are numbered from 1: the finished, then the FAILED, then the pending. Each key has about ten.
#[derive(Clone, Copy)]
pub struct History {
    pub finished: i64,
    pub pending: i64,
    keys: Keys,
}

impl History {
    pub fn new(finished: i64) -> Self {
        Self { finished, pending: finished / 10, keys: Keys::spread(finished / 10) }
    }

    /// Fills in a path's `{id}`, `{key}` and `{event}` with those of a random delivery.
    pub fn aim(&self, path: &str) -> String {
        let id = rand::random_range(2..=self.finished + self.pending);
        path.replace("{id}", &id.to_string())
            .replace("{key}", &format!("key-{}", self.keys.of(id)))
            .replace("{event}", &uuid::Uuid::from_u128(id as u128).to_string())
    }

    pub async fn fill(&self, database: &Database) -> Result<()> {
        let (finished, total) = (self.finished, self.finished + FAILED + self.pending);
        let backlog = Backlog::new(total, self.keys);
        let (key, payload) = (backlog.key_sql(), backlog.payload_sql());
        let rows = |first: i64, last: i64| {
            format!(
                "(SELECT n, lpad(to_hex(n), 32, '0')::uuid AS event_id, {key} AS key,
                         CASE n % 100 WHEN 0 THEN '{RARE_TYPE}' ELSE '{EVENT_TYPE}' END AS type,
                         now() - interval '6 days' * (1 - n::float8 / {total}) AS at
                  FROM (SELECT generate_series({first}::bigint, {last}) AS n) AS numbers) AS rows"
            )
        };
        let events = format!(
            "(id, created_at, type, key, payload) SELECT event_id, at, type, key, ({payload})::json FROM {}",
            rows(1, total)
        );
        let log = format!(
            "(id, event_id, created_at, payload_bytes, type, key)
             SELECT n, event_id, at, {PAYLOAD_BYTES}, type, key FROM {} WHERE n - {finished} NOT BETWEEN 1 AND {FAILED}",
            rows(1, total)
        );
        let batch = "block, type_bits, first_created, last_created, destination_id, ids";
        let sent = format!(
            "({batch}, first_id, last_id, finished_at, relay, lanes, durations_ms)
             SELECT outbox.block_of(n), outbox.bits_of(type), at, at, 1, ARRAY[n], n, n, at, 'bench',
                    ARRAY[outbox.lane_of(key, n)], '{{1}}'
             FROM {}",
            rows(1, finished)
        );
        tokio::try_join!(
            bulk::insert(database, "outbox.event", &events),
            bulk::insert(database, "outbox.log", &log),
            bulk::insert(database, "outbox.sent_batch", &sent),
        )?;
        let rest = format!(
            "INSERT INTO outbox.open_row (
                 id, pos, event_id, created_at, waiting_since, destination_id, payload_bytes, lane, type, key, state,
                 last_error, cause, last_attempt_at
             )
             SELECT n, n, event_id, at, at, 1, {PAYLOAD_BYTES}, outbox.lane_of(key, n), type, key, 'failed', 'Refused.',
                    'refused', at
             FROM {};
             UPDATE outbox.lane SET succeeded = counted.count
             FROM (SELECT lanes[1] AS lane, count(*) FROM outbox.sent_batch GROUP BY 1) AS counted
             WHERE counted.lane = lane.lane;
             UPDATE outbox.round SET ahead = ahead - int8multirange(int8range(NULL, {finished} + {FAILED} + 1));
             UPDATE outbox.destination SET paused = true;
             SELECT setval('outbox.position', {total}), setval('outbox.position_passed', {finished} + {FAILED});
             DO $$ BEGIN WHILE (outbox.route()).has_more LOOP END LOOP; END $$",
            rows(finished + 1, finished + FAILED)
        );
        database.execute(&rest).await?;
        database.settle().await
    }
}
