import type { Page } from "@playwright/test";
import { expectUsable } from "../support/axe";
import { count, notice, rows } from "../support/console";
import { TOKEN, test as base, expect, sql } from "../support/fixtures";
import { Proxy } from "../support/proxy";

const PASSWORD = "tide pool lantern 42";
const TRACE = JSON.stringify({ traceparent: "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01" });

const shipments = (database: string) => `
  [[destinations]]
  database = "${database}"
  name = "ledger"
  kind = "sql"
  types = ["*"]
  statement = "INSERT INTO ledger SELECT ($1 ->> 'payload')::int"
  retry = { max = 0 }`;

const test = base.extend<{ billing: { url: string; proxy: Proxy; proxiedUrl: string } }>({
  billing: async ({ database }, use) => {
    const url = new URL(`${database.url.split("?")[0] ?? ""}_billing?sslmode=disable`);
    await sql(database.url, `CREATE DATABASE ${url.pathname.slice(1)}`);
    for (const each of [database.url, url.href]) await sql(each, "CREATE TABLE ledger (total int CONSTRAINT small CHECK (total < 100))");
    const proxy = new Proxy(Number(url.port));
    const proxied = new URL(url);
    proxied.port = String(await proxy.listen());
    await use({ url: url.href, proxy, proxiedUrl: proxied.href });
    proxy.close();
  },
  config: async ({ billing }, use) => {
    await use(`public_url = "http://localhost/ops"
               database_name = "shop"
               [[databases]]
               name = "billing"
               url = "${billing.proxiedUrl}"
               ${shipments("shop")} ${shipments("billing")}`);
  },
});

test.use({ extraHTTPHeaders: {}, expectedErrors: /status of (401|403|503)/, contextOptions: { reducedMotion: "reduce" } });

test.beforeEach(async ({ request, database, billing }) => {
  const headers = { authorization: `Bearer ${TOKEN}` };
  for (const user of [{ name: "ada" }, { name: "bo", databases: ["billing"] }]) {
    await request.post("/ops/api/v1/users", { headers, data: { ...user, role: "operator", password: PASSWORD } });
  }
  await expect.poll(async () => (await request.get("/ops/api/v1/databases/billing/stats", { headers })).status()).toBe(200);
  const insert = "INSERT INTO outbox.event (type, key, payload, headers) VALUES ($1, $2, $3, $4)";
  await sql(database.url, insert, ["order.placed", "order-42", "1", TRACE]);
  await sql(billing.url, insert, ["invoice.issued", "invoice-9", "500", TRACE]);
  await expect.poll(() => sql(billing.url, "SELECT FROM outbox.open_delivery WHERE state = 'failed'")).toHaveLength(1);
});

async function logIn(page: Page, name: string, path: string) {
  await page.goto(path);
  await page.getByLabel("Name").fill(name);
  await page.getByLabel("Password").fill(PASSWORD);
  await page.getByRole("button", { name: "Log in" }).click();
  await expect(page).toHaveURL(new RegExp(`${path}?$`));
}

async function switchTo(page: Page, name: string) {
  await page.getByRole("button", { name: /^Database:/ }).click();
  await page.locator("#databases-menu").getByRole("link", { name }).click();
  await expect(page.getByRole("button", { name: `Database: ${name}` })).toBeVisible();
}

for (const javaScriptEnabled of [true, false]) {
  test.describe(javaScriptEnabled ? "with JavaScript" : "without JavaScript", () => {
    test.use({ javaScriptEnabled });
    const check = javaScriptEnabled ? expectUsable : () => Promise.resolve();

    test("from the verdict over all to a Retry in one, under a path", async ({ page, billing, context }) => {
      await logIn(page, "ada", "/ops/");
      await expect(page.getByRole("heading", { level: 1 })).toHaveText("1 database needs you");
      await expect(rows(page)).toHaveText([/shop/, /billing.*1 delivery needs you/]);
      expect((await context.cookies()).find(({ name }) => name === "sendoff_session")?.path).toBe("/ops");
      await check(page);

      await page.getByLabel("Find").fill("order-42");
      await page.keyboard.press("Enter");
      await expect(page.locator(".way li")).toHaveText([/shop.*order.placed.*SUCCESS/, /billing.*invoice.issued.*FAILED/]);
      await check(page);
      await page.getByRole("link", { name: "FAILED" }).click();
      await expect(page).toHaveURL("/ops/databases/billing/deliveries/1");
      await check(page);

      await switchTo(page, "shop");
      await expect(page).toHaveURL("/ops/databases/shop/deliveries");
      if (javaScriptEnabled) await expect(page.locator("span.connection")).toBeVisible();
      await page.getByLabel("Key").fill("invoice-9");
      await page.getByRole("button", { name: "Filter" }).click();
      await expect(page).toHaveURL(/ops\/databases\/shop\/deliveries\?.*key=invoice-9/);
      await expect(rows(page)).toHaveCount(0);
      await switchTo(page, "billing");
      await sql(billing.url, "ALTER TABLE ledger DROP CONSTRAINT small");
      await rows(page).getByRole("button", { name: "Retry" }).click();
      await expect(notice(page)).toContainText("Delivery 1");
      await expect.poll(() => sql(billing.url, "SELECT total FROM ledger")).toEqual([{ total: 500 }]);

      await page.getByRole("navigation", { name: "Console" }).getByRole("link", { name: "Overview" }).click();
      await expect(page).toHaveURL("/ops/databases/billing/");
      await expect(count(javaScriptEnabled ? page : page.frameLocator("iframe"), "success")).toHaveText("1");
      await page.getByRole("button", { name: /^Account/ }).click();
      await page.getByRole("button", { name: "Log out" }).click();
      await expect(page).toHaveURL("/ops/databases/billing/login");
    });
  });
}

test("the overview follows a database as it goes down and comes back", async ({ page, billing }) => {
  await logIn(page, "ada", "/ops/");
  await expect(rows(page).last()).toContainText("1 delivery needs you");
  billing.proxy.cut();
  await expect(rows(page).last()).toContainText("The database cannot be reached");
  await expect(rows(page).first()).toContainText("All caught up");
  await switchTo(page, "billing");
  await expect(page.getByRole("heading", { name: "No database" })).toBeVisible();
  billing.proxy.restore();
  await expect(count(page, "failed")).toHaveText("1");
});

test("somebody who is limited to one database finds their way to it", async ({ page }) => {
  await logIn(page, "bo", "/ops/deliveries");
  await expect(page.getByText("You have access only to the deliveries in billing.")).toBeVisible();
  await page.getByRole("link", { name: "Go to the overview" }).click();
  await expect(rows(page)).toHaveText([/billing/]);
  await page.getByRole("link", { name: "billing" }).click();
  await expect(count(page, "failed")).toHaveText("1");
});
