/** Adding, changing and backfilling a destination, and amending what it is sent. */

import type { APIRequestContext, Page } from "@playwright/test";
import { addMembers, setFault, waitForStats } from "../support/api";
import { expectUsable } from "../support/axe";
import { notice, open, panel, rows } from "../support/console";
import { expect, sql, test } from "../support/fixtures";

const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });

async function define(request: APIRequestContext, address: string, name: string, more: object = {}) {
  const data = { kind: "webhook", types: ["order.*"], url: `${address}/api/v1/demo/receiver`, ...more };
  await expect(await request.put(`/api/v1/destinations/${name}`, { data })).toBeOK();
}

for (const javaScriptEnabled of [true, false]) {
  test.describe(javaScriptEnabled ? "with JavaScript" : "without JavaScript", () => {
    test.use({ javaScriptEnabled, contextOptions: { reducedMotion: "reduce" } });
    const visit = (page: Page, path: string) => (javaScriptEnabled ? open(page, path) : page.goto(path));
    const check = (page: Page) => (javaScriptEnabled ? expectUsable(page) : Promise.resolve());
    /** A live page ignores a second press that follows the first too closely. */
    const press = async (page: Page, name: string) => {
      await expect(page.locator("form[aria-disabled]")).toHaveCount(0);
      await button(page, name).click();
    };
    const shows = (page: Page, name: string, text: string) =>
      expect(async () => {
        if (!javaScriptEnabled) await page.reload();
        await expect(panel(page, name)).toContainText(text, { timeout: 1000 });
      }).toPass();

    test("a visitor adds a webhook, and past signups arrive", async ({ page, request }) => {
      await addMembers(request, 12);
      await visit(page, "/");
      await panel(page, "Destinations").getByRole("link", { name: "Add one" }).click();
      await page.getByLabel("Filter").fill("payload.member_id >");
      await press(page, "Preview");
      await expect(page.locator(".field-error:not(:empty)")).toContainText("line 1");

      await page.getByLabel("Filter").fill("key != 'member-12'");
      await page.getByLabel("Template").fill('{"note": "</textarea> {{ key }}"}');
      await press(page, "Preview");
      const trial = panel(page, "Try it, then save");
      await expect(trial).toContainText("12 past events");
      await expect(trial).toContainText("Turned down");
      await expect(trial).toContainText('{"note": "</textarea> member-11"}');
      await check(page);
      await press(page, "Test the connection");
      await expect(trial.locator(".callout.success")).toBeVisible();

      await press(page, "Save");
      await expect(page).toHaveURL(/\/destinations\/my-webhook$/);
      await expect(page.locator(".secret code")).toHaveText(/^whsec_/);
      await shows(page, "The demo's receiver", "11 webhooks have arrived");
      await shows(page, "Past events", "Done: 12 of 12");
      await check(page);

      await panel(page, "Turned down lately").getByRole("link").click();
      await expect(panel(page, "Where it went, and why")).toContainText("The filter of version 1 turned it down");
      await check(page);
    });

    test("an admin edits, goes back, rotates and backfills", async ({ page, request, sendoff, database }) => {
      await sql(database.url, "SELECT outbox.enqueue('order.placed', 'a', '{}') FROM generate_series(1, 3)");
      await define(request, sendoff.address, "partner", { secret: "generate", body: '["<&amp;>"]' });
      await visit(page, "/destinations/partner");
      await page.getByRole("link", { name: "Edit" }).click();
      await expect(page.getByLabel("Template")).toHaveValue('["<&amp;>"]');
      await expect(page.getByLabel("Signature").locator("option:checked")).toHaveText("Keep signing with the current secret");
      await page.getByLabel("Types").fill("order.*, refund.*");
      await press(page, "Save");
      await expect(panel(page, "Versions").locator("ins").first()).toHaveText('["order.*","refund.*"]');
      await press(page, "Go back to 1");
      await expect(panel(page, "Definition")).toContainText("Version 3.");

      await press(page, "New signing secret…");
      await press(page, "Rotate 1 secret");
      await expect(page.locator(".secret code")).toHaveText(/^whsec_/);
      await press(page, "Count what it has not had");
      await expect(panel(page, "Past events")).toContainText("3 past events");
      await press(page, "Send them");
      await shows(page, "Past events", "Done: 3 of 3");
    });

    test("an operator sees what a route left out, and sends it anyway", async ({ page, request, sendoff, database }) => {
      await define(request, sendoff.address, "partner");
      await sql(database.url, "SELECT outbox.enqueue('cart.filled', key, '{}') FROM unnest('{a,b}'::text[]) AS key");
      await sql(database.url, "SELECT outbox.enqueue('order.placed', 'a', '{}')");
      await waitForStats(request, { success: 1 });
      await visit(page, "/unrouted");
      await page.getByLabel("Destination", { exact: true }).selectOption("partner");
      await press(page, "Route");
      await expect(notice(page)).toContainText("1 event is on the way. 1 was left out for partner");

      await notice(page).getByRole("link", { name: "Details" }).click();
      await shows(page, "Left out to keep the order", "Not sent: 1 event.");
      await shows(page, "Past events", "1 more left out");
      await check(page);
      await press(page, "Send them anyway…");
      await press(page, "Send 1 event");
      await shows(page, "The demo's receiver", "3 webhooks have arrived");
      await expect(panel(page, "Left out to keep the order")).toHaveCount(0);
    });

    test("an operator amends a payload, having seen the difference", async ({ page, request, sendoff, database }) => {
      await define(request, sendoff.address, "partner", { retry: { max: 0 } });
      await expect.poll(async () => (await request.get("/api/v1/demo")).text()).toContain("partner");
      await setFault(request, "fail", "partner");
      await sql(database.url, `SELECT outbox.enqueue('order.paid', 'a', '{"total": "12", "note": "</textarea>"}')`);
      await waitForStats(request, { failed: 1 });
      await setFault(request, "none", "partner");

      await visit(page, "/deliveries/1");
      await page.getByRole("link", { name: "Amend…" }).click();
      await expect(page.getByRole("textbox", { name: "Payload" })).toHaveValue('{"total": "12", "note": "</textarea>"}');
      await page.getByRole("textbox", { name: "Payload" }).fill('{"total": 12, "note": "</textarea>"}');
      await press(page, "See the difference");
      await expect(page.locator(".changes")).toHaveText('total"12"12');
      await check(page);
      await page.getByLabel("Reason").fill("It must be a number");
      await press(page, "Amend and send");
      await expect(notice(page)).toContainText("Delivery 1 was delivered.");
      await shows(page, "Timeline", '{"total": 12, "note": "</textarea>"}');
      await expect(panel(page, "Payload")).toContainText('"total": "12"');
    });
  });
}

test("a hundred destinations are searched and paged, with trouble first", async ({ page, request, sendoff, database }) => {
  for (let n = 100; n < 200; n++) {
    await define(request, sendoff.address, `shop-${String(n)}`, { tenant: `m-${String(n)}`, body: "{{ payload.id }}" });
  }
  await sql(database.url, `INSERT INTO outbox.event (type, payload, headers) VALUES ('order.paid', '{}', '{"tenant": "m-177"}')`);
  await open(page, "/");
  await expect(panel(page, "Destinations").getByRole("listitem").first()).toContainText("shop-177");
  await page.getByRole("link", { name: "All 102" }).click();
  await expect(rows(page)).toHaveCount(25);
  await expect(rows(page).first()).toContainText("shop-177");
  await expectUsable(page);
  await page.getByLabel("Find").fill("M-15");
  await page.keyboard.press("Enter");
  await expect(rows(page)).toHaveCount(10);
});

test.describe("a caller who is limited to a tenant", () => {
  test.use({ config: `egress.allow = ["127.0.0.1"]` });

  test("sees their own deliveries, and Retry alone", async ({ page, request, sendoff, database }) => {
    for (const tenant of ["ours", "theirs"]) {
      await define(request, sendoff.address, tenant, { tenant, body: "{{ payload.id }}" });
      await sql(database.url, "INSERT INTO outbox.event (type, payload, headers) VALUES ('order.paid', '{}', $1)", [{ tenant }]);
    }
    await waitForStats(request, { failed: 2 });
    await open(page, "/access");
    const form = panel(page, "Create a token");
    await form.getByLabel("Token name").fill("shop");
    await form.getByLabel("Role").selectOption("operator");
    await form.getByText("Limit to some deliveries").click();
    await form.getByLabel("Tenant").fill("ours");
    await button(page, "Create the token").click();
    await expect(page.locator(".secret code")).toHaveText(/^sendoff_/);
    await page.setExtraHTTPHeaders({ authorization: `Bearer ${await page.locator(".secret code").innerText()}` });

    await open(page, "/");
    await expect(page.getByRole("heading", { level: 1 })).toHaveText("1 delivery needs you");
    await expect(page.getByRole("navigation", { name: "Console" }).getByRole("link")).toHaveText(["Overview", "Deliveries", "Destinations"]);
    await page.getByRole("link", { name: "All failures" }).click();
    await expect(rows(page)).toHaveCount(1);
    await rows(page).getByRole("link", { name: "order.paid" }).click();
    await expect(page.locator("main").getByRole("button")).toHaveText(["Retry"]);
    await button(page, "Retry").click();
    await expect(notice(page)).toContainText("failed again");
    await expect(page.locator("main")).not.toContainText("theirs");
  });
});
