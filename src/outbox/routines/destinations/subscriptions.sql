-- The destinations that collect events, as they stood in an epoch, or as they stand now for NULL.
CREATE OR REPLACE FUNCTION outbox.subscriptions(of_epoch bigint)
RETURNS TABLE (destination_id integer, version integer, is_filtered boolean, patterns text[], tenant text)
LANGUAGE sql STABLE AS $$
    SELECT id, version, is_filtered, patterns, tenant FROM outbox.destination WHERE of_epoch IS NULL AND NOT retired
    UNION ALL
    SELECT destination_id, version, is_filtered, patterns, tenant FROM outbox.former_subscription
    WHERE of_epoch IS NOT NULL AND epoch = of_epoch
$$;
