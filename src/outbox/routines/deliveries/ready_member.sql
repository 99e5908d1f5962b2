-- Order these by pos_block and pos, and bound last_pos too, so that the primary key can serve.
CREATE OR REPLACE VIEW outbox.ready_member AS
SELECT destination_id, lane, pos_block, last_pos, block, type_bits, first_created, last_created, member.*
FROM outbox.ready_batch, unnest(ids, positions, waits) AS member (id, pos, waiting_since);
