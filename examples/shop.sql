-- For the Node and Python examples. Run it as the database's owner, after `sendoff migrate` and
-- `CREATE ROLE shop_app LOGIN PASSWORD '...'`.

CREATE TABLE orders (id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY, item text NOT NULL);
CREATE TABLE shipments (order_id integer NOT NULL, item text NOT NULL);
GRANT SELECT, INSERT ON orders, shipments TO shop_app;

GRANT USAGE ON SCHEMA outbox TO shop_app;
GRANT INSERT ON outbox.event TO shop_app;  -- to produce
GRANT INSERT ON outbox.inbox TO shop_app;  -- to consume
