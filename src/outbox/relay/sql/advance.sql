-- $1 destination, $2 locked lanes, $3 the lane of each one delivered, $4 retried, $5 failed, $6 latency,
-- $7 probed.
-- Counts successes, raises the floors, and feeds the chart. Each lane's row is written once, since under an old
-- snapshot every reader has to step over all its versions.
WITH raised AS (
    UPDATE outbox.lane
    SET succeeded = succeeded + cardinality(array_positions($3::smallint[], lane)), floor = greatest(floor, least(
        (SELECT lower(ahead) - 1 FROM outbox.round ORDER BY number DESC LIMIT 1),
        (SELECT min(reached) - 1 FROM outbox.backfill WHERE destination_id = $1 AND reached IS NOT NULL),
        (SELECT least(lowest_row, lowest_member) - 1 FROM outbox.lowest_ready($1, lane.lane, lane.floor))
    ))
    WHERE destination_id = $1 AND lane = ANY ($2)
)
INSERT INTO outbox.tally AS t (at, destination_id, lane, delivered, retried, failed, latency_ms, probed)
VALUES (date_bin('5 seconds', statement_timestamp(), 'epoch'), $1, $2[1], cardinality($3), $4, $5, $6, $7)
ON CONFLICT (at, destination_id, lane)
DO UPDATE SET delivered = t.delivered + cardinality($3), retried = t.retried + $4, failed = t.failed + $5,
              latency_ms = t.latency_ms + $6, probed = t.probed + $7
