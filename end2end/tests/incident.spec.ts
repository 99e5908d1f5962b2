import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { expectUsable } from "../support/axe";
import { open, panel } from "../support/console";
import { expect, sql } from "../support/fixtures";
import { test as withSlack, links } from "../support/slack";

interface Orders {
  url: string;
  isBroken: boolean;
  received: { order: number; step: number }[];
}

/** A real webhook destination on loopback, outside the demo. */
const test = withSlack.extend<{ orders: Orders }>({
  orders: async ({}, use) => {
    const orders: Orders = { url: "", isBroken: true, received: [] };
    const server = createServer((request, response) => {
      void text(request).then((body) => {
        const event = JSON.parse(body) as Orders["received"][number];
        if (!orders.isBroken) orders.received.push(event);
        response.writeHead(orders.isBroken ? 500 : 200).end(`no price for order ${String(event.order)}`);
      });
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    orders.url = `http://127.0.0.1:${String((server.address() as AddressInfo).port)}`;
    await use(orders);
    server.close();
  },

  config: async ({ slack, orders }, use) => {
    const destination = `name = "orders"\nkind = "webhook"\ntypes = ["order.*"]\nurl = "${orders.url}"`;
    await use(`${slack.config}[[destinations]]\n${destination}\nretry = { first_delay = "20ms" }\n`);
  },
});

test("an incident: one alert, its link, the fix, a replay, and the recovery", async ({
  page,
  database,
  orders,
  slack,
}) => {
  await open(page, "/");
  await sql(
    database.url,
    `SELECT outbox.enqueue('order.changed', 'order-' || n, json_build_object('order', n, 'step', step))
     FROM generate_series(1, 2) AS step, generate_series(1, 150) AS n ORDER BY step`,
  );
  await expect.poll(() => slack.messages).toHaveLength(1);
  expect(slack.messages[0]).toContain("to orders FAILED");

  await open(page, links(slack.messages[0]).find((link) => link.includes("/failures")) ?? "no link");
  const group = page.locator(".cases li");
  await expect(group.locator(".figure")).toHaveText("150");
  await expect(group).toContainText("no price for order #");
  await expectUsable(page);

  // Replaying before the fix costs five attempts' worth of deliveries, and no more.
  await group.getByRole("link", { name: "Replay" }).click();
  await page.getByLabel("Reason").fill("The price list is back");
  await expectUsable(page);
  await page.getByRole("button", { name: "Retry 150 deliveries" }).click();
  await expect(page.getByText("0 of 150 were delivered. 5 failed again. 145 were held back when failures returned.")).toBeVisible();
  await expect(panel(page, "Progress").locator(".count.failed b")).toHaveText("5");
  await expectUsable(page);
  await page.getByRole("button", { name: "Cancel" }).click();
  await expect(page.getByText("145 were left untouched.")).toBeVisible();

  orders.isBroken = false;
  await open(page, "/failures");
  await group.getByRole("link", { name: "Replay" }).click();
  await page.getByRole("button", { name: "Retry 150 deliveries" }).click();
  await expect(page.getByText("150 of 150 were delivered.")).toBeVisible();

  await expect.poll(() => slack.messages).toHaveLength(2);
  expect(slack.messages[1]).toContain("Resolved");
  await expect.poll(() => orders.received).toHaveLength(300);
  for (let order = 1; order <= 150; order++) {
    expect(orders.received.filter((event) => event.order === order).map(({ step }) => step)).toEqual([1, 2]);
  }
  await open(page, "/audit");
  await expect(page.getByText("The price list is back")).toBeVisible();
});
