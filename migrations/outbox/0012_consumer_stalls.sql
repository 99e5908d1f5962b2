-- Where a consumer cannot go on. Its instances keep this up to date, and the alerts read it.
CREATE TABLE outbox.consumer_stall (
    consumer text COLLATE "C" NOT NULL,
    -- A partition, such as "orders/2", or the empty text for the consumer as a whole.
    place    text COLLATE "C" NOT NULL,
    -- Sendoff's own words, which go into alerts. They hold nothing of a record.
    cause    text NOT NULL,
    seen_at  timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (consumer, place)
);

-- A discard gives up one message, and not the event: sent again, it may be parked again.
ALTER TABLE outbox.parked_record DROP CONSTRAINT parked_record_is_parked_once;
CREATE UNIQUE INDEX parked_record_is_parked_once ON outbox.parked_record (consumer, fingerprint) WHERE discarded_at IS NULL;
CREATE UNIQUE INDEX parked_record_is_read_once ON outbox.parked_record (consumer, fingerprint, left(origin, 255));
CREATE INDEX parked_record_event ON outbox.parked_record (consumer, event_id);
