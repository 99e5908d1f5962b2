import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { expectUsable } from "../support/axe";
import { goTo, notice, open, panel } from "../support/console";
import { expect, sql, test as base } from "../support/fixtures";

/** A webhook that takes everything, and reports nothing. */
const test = base.extend({
  demoConfig: async ({}, use) => {
    const receiver = createServer((_, response) => response.end()).listen(0, "127.0.0.1");
    await once(receiver, "listening");
    const url = `http://127.0.0.1:${String((receiver.address() as AddressInfo).port)}`;
    await use(`[[destinations]]\nname = "orders"\nkind = "webhook"\ntypes = ["order.*"]\nurl = "${url}"
               receipts = { grace = "1s" }`);
    receiver.close();
  },
});

test("what is published but not applied shows until its receipt comes", async ({ page, request, database }) => {
  const enqueue = "SELECT outbox.enqueue('order.placed', n::text, '{}') AS event_id FROM generate_series(1, 2) AS n";
  const events = await sql(database.url, enqueue);
  await open(page, "/");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("2 deliveries were published but not applied");

  await open(page, "/deliveries/1");
  const last = panel(page, "Timeline").getByRole("listitem").last();
  await expect(last).toContainText("The receipt is overdue");
  await expectUsable(page);
  const data = { destination: "orders", receipts: events.slice(0, 1) };
  await expect(await request.post("/api/v1/receipts", { data })).toBeOK();
  await expect(last).toContainText("Receipt from the consumer");

  await goTo(page, "Destinations");
  await page.getByRole("link", { name: "orders", exact: true }).click();
  await page.getByRole("button", { name: "Give up…" }).click();
  await page.getByLabel("Reason").fill("The order was cancelled");
  await page.getByRole("button", { name: "Give up 1 receipt" }).click();
  await expect(notice(page)).toContainText("Gave up 1 receipt from orders.");
  await goTo(page, "Overview");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("All caught up");
});
