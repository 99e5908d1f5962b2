// node receiver.js [PORT]
import { Buffer } from "node:buffer";
import { createServer } from "node:http";
import process from "node:process";
import pg from "pg";
import { Webhook, WebhookVerificationError } from "standardwebhooks";

const MAX_BODY_BYTES = 1_000_000;

/**
 * One statement is one transaction: the inbox row and the shipment commit together, and a repeat inserts nothing.
 * @param {pg.Pool} pool
 * @param {string} eventId
 * @param {{ id: number, item: string }} order
 */
async function ship(pool, eventId, order) {
  await pool.query(
    "INSERT INTO shipments (order_id, item) SELECT $2, $3 WHERE outbox.receive('shipping', $1)",
    [eventId, order.id, order.item],
  );
}

/**
 * @param {pg.Pool} pool
 * @param {string} secret
 */
export function receiver(pool, secret) {
  const webhook = new Webhook(secret);
  return createServer(async (request, response) => {
    try {
      if (!(Number(request.headers["content-length"]) <= MAX_BODY_BYTES)) return void response.writeHead(413).end();
      // The signature covers the bytes as they came, so verify before parsing.
      const headers = /** @type {Record<string, string>} */ (request.headers);
      const order = webhook.verify(Buffer.concat(await request.toArray()), headers);
      await ship(pool, headers["webhook-id"], /** @type {{ id: number, item: string }} */ (order));
      response.writeHead(204).end();
    } catch (error) {
      console.error(String(error));
      response.writeHead(error instanceof WebhookVerificationError ? 401 : 500).end();
    }
  });
}

if (process.argv[1] === import.meta.filename) {
  const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL });
  pool.on("error", (error) => console.error(String(error)));
  receiver(pool, process.env.WEBHOOK_SECRET ?? "").listen(Number(process.argv[2] ?? 9000), "127.0.0.1");
}
