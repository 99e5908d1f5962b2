-- The arguments are the name, and whether the trigger was made for a partition, which may since have been detached.
CREATE OR REPLACE FUNCTION outbox.capture_truncation() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    is_partition boolean := TG_ARGV[1];
BEGIN
    IF NOT is_partition OR pg_partition_root(TG_RELID) <> TG_RELID THEN
        PERFORM outbox.enqueue_anyway(
            NULL, TG_ARGV[0] || '.truncated', TG_ARGV[0],
            '{"before": null, "after": null' || CASE WHEN is_partition THEN ', "partition": ' || to_json(TG_TABLE_NAME)::text ELSE '' END || '}',
            NULL
        );
    END IF;
    RETURN NULL;
END $$;

REVOKE ALL ON FUNCTION outbox.capture_truncation FROM PUBLIC;
