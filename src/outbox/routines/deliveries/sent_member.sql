CREATE OR REPLACE VIEW outbox.sent_member AS
SELECT destination_id, block, type_bits, first_created, last_created, finished_at, member.*
FROM outbox.sent_batch, unnest(ids, lanes) AS member (id, lane);
