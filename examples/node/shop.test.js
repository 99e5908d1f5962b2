import assert from "node:assert/strict";
import { randomBytes, randomInt, randomUUID } from "node:crypto";
import { once } from "node:events";
import process from "node:process";
import { after, test } from "node:test";
import pg from "pg";
import { Webhook } from "standardwebhooks";
import { placeOrder } from "./producer.js";
import { receiver } from "./receiver.js";

const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL });
after(() => pool.end());

test("placing an order enqueues its event", async (t) => {
  const client = await pool.connect();
  // Closing the connection rolls the transaction back.
  t.after(() => client.release(true));
  await client.query("BEGIN");
  const id = await placeOrder(client, "찻잔");
  const { rows } = await client.query("SELECT type, key, payload FROM outbox.enqueued()");
  assert.deepEqual(rows, [{ type: "order.placed", key: `order-${id}`, payload: { id, item: "찻잔" } }]);
});

test("a signed order ships once, and a forged one never", async (t) => {
  const [secret, forged] = [0, 1].map(() => `whsec_${randomBytes(32).toString("base64")}`);
  const server = receiver(pool, secret).listen(0, "127.0.0.1");
  t.after(() => server.close());
  await once(server, "listening");
  const [eventId, id, now] = [randomUUID(), -randomInt(1, 2 ** 31), new Date()];
  const body = JSON.stringify({ id, item: "cup" });
  const post = async (key) => {
    const headers = {
      "webhook-id": eventId,
      "webhook-timestamp": String(Math.floor(now / 1000)),
      "webhook-signature": new Webhook(key).sign(eventId, now, body),
    };
    const { status } = await fetch(`http://127.0.0.1:${server.address().port}/`, { method: "POST", headers, body });
    return [status, (await pool.query("SELECT FROM shipments WHERE order_id = $1", [id])).rowCount];
  };
  assert.deepEqual([await post(forged), await post(secret), await post(secret)], [[401, 0], [204, 1], [204, 1]]);
});
