CREATE OR REPLACE FUNCTION outbox.advance_horizon() RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    drawn bigint := (SELECT CASE WHEN is_called THEN last_value ELSE 0 END FROM outbox.position);
    holding text[];
BEGIN
    PERFORM FROM outbox.horizon WHERE closed < drawn FOR UPDATE SKIP LOCKED;
    IF NOT FOUND THEN
        RETURN;
    END IF;
    -- nextval locks the sequence until its transaction ends. The locks must be read after the value. A holder
    -- goes by both its ids: it may have no real one yet, and if it is prepared, a restart changes its virtual one.
    -- Reading pg_sequences takes the same lock, so only those count that also write a table of positions.
    holding := ARRAY(
        WITH lock AS MATERIALIZED (SELECT * FROM pg_locks), holder AS (
            SELECT virtualtransaction FROM lock
            WHERE mode = 'RowExclusiveLock' AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
            GROUP BY virtualtransaction
            HAVING bool_or(relation = 'outbox.position'::regclass)
               AND bool_or(relation IN ('outbox.log'::regclass, 'outbox.open_row'::regclass))
        )
        SELECT virtualtransaction FROM holder
        UNION ALL
        SELECT transactionid::text FROM lock
        WHERE locktype = 'transactionid' AND mode = 'ExclusiveLock'
          AND virtualtransaction = ANY (ARRAY(SELECT virtualtransaction FROM holder))
    );
    UPDATE outbox.horizon
    SET closed = CASE WHEN holding = '{}' THEN drawn ELSE candidate END, candidate = drawn, holders = holding
    WHERE NOT holders && holding;
END $$;
