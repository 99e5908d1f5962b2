-- Run this as the database's owner, after `sendoff migrate` and `CREATE ROLE shop LOGIN PASSWORD '...'`.

CREATE TABLE purchase_order (id uuid PRIMARY KEY, item text NOT NULL);
CREATE TABLE shipment (order_id uuid NOT NULL, item text NOT NULL);
GRANT SELECT, INSERT ON purchase_order, shipment TO shop;

GRANT USAGE ON SCHEMA outbox TO shop;
GRANT INSERT ON outbox.event TO shop;  -- to produce
GRANT INSERT ON outbox.inbox TO shop;  -- to consume
