/** What the console shows of checks in SQL and of captured tables. */

import { expectUsable } from "../support/axe";
import { open, panel, pointAway } from "../support/console";
import { expect, sql, test } from "../support/fixtures";

test.use({
  demoConfig: `
    [[destinations]]
    name = "shipping"
    kind = "sql"
    types = ["orders.*"]
    statement = "INSERT INTO shipments VALUES (($1 #>> '{payload,after,id}')::int)"

    [[checks]]
    name = "shipments"
    claim = "Every order has a shipment"
    find = "SELECT id, 'It has no shipment.' FROM orders WHERE id NOT IN (TABLE shipments)"
    repair = "SELECT outbox.enqueue('orders.inserted', 'orders:' || id, json_build_object('after', orders)) FROM orders WHERE id = $1::int"
    grace = "0s"

    [[checks]]
    name = "items"
    claim = "No item has markup"
    find = "SELECT id, 'Its item is ' || item FROM orders WHERE item LIKE '<%'"
    grace = "0s"`,
});

const TABLES = `CREATE TABLE orders (id int PRIMARY KEY, item text); CREATE TABLE shipments (order_id int);
                INSERT INTO orders VALUES (1, '<b>찻잔</b>'), (2, 'cup')`;

test("a missing shipment is found and repaired, and a check with no repair offers none", async ({ page, database }) => {
  await open(page, "/reconciliation");
  await sql(database.url, `${TABLES}; INSERT INTO shipments VALUES (1)`);
  await page.getByRole("button", { name: "Check now" }).click();
  const differences = panel(page, "Differences").getByRole("listitem");
  const markup = differences.filter({ hasText: "Its item is <b>찻잔</b>" });
  await expect(markup).toContainText("This check only reports.");
  await expect(markup.getByRole("button")).toHaveCount(0);
  await expectUsable(page);

  await differences.filter({ hasText: "shipments 2" }).getByRole("button", { name: "Repair" }).click();
  await expect.poll(async () => (await sql(database.url, "TABLE shipments")).length).toBe(2);
  await page.getByRole("button", { name: "Check now" }).click();
  await pointAway(page);
  await expect(panel(page, "Checks").getByRole("listitem").filter({ hasText: "Every order" })).toContainText("Nothing differs");
});

test("captured tables are listed once there is one", async ({ page, database }) => {
  await open(page, "/destinations");
  const captured = panel(page, "Captured tables");
  await expect(captured).toHaveCount(0);
  await sql(database.url, `${TABLES}; SELECT outbox.capture('orders', '{item}')`);
  await sql(database.url, "CALL outbox.snapshot('orders')");
  await expect(captured).toContainText("public.orders");
  await expect(captured).toContainText("Snapshot done: 2 rows");
  await sql(database.url, "ALTER TABLE orders RENAME item TO article");
  await expect(captured).toContainText("It no longer has the column item.");
  await expectUsable(page);
});
