// node producer.js ITEM
import process from "node:process";
import pg from "pg";

/**
 * Call it inside a transaction. The order and its event then commit together, or neither does.
 * @param {pg.ClientBase} client
 * @param {string} item
 * @returns {Promise<number>} the order's id
 */
export async function placeOrder(client, item) {
  const { rows } = await client.query("INSERT INTO orders (item) VALUES ($1) RETURNING id", [item]);
  const { id } = rows[0];
  await client.query("SELECT outbox.enqueue('order.placed', $1, $2::json)", [`order-${id}`, JSON.stringify({ id, item })]);
  return id;
}

if (process.argv[1] === import.meta.filename) {
  const client = new pg.Client(process.env.DATABASE_URL);
  await client.connect();
  await client.query("BEGIN");
  const id = await placeOrder(client, process.argv[2]);
  await client.query("COMMIT");
  await client.end();
  console.log(`Placed order ${id}.`);
}
