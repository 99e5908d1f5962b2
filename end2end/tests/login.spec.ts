import type { Page } from "@playwright/test";
import { notice, panel, rows } from "../support/console";
import { TOKEN, expect, sql, test } from "../support/fixtures";
import { expectUsable } from "../support/axe";

const PASSWORD = "tide pool lantern 42";
const asAdmin = { authorization: `Bearer ${TOKEN}` };

test.use({
  config: `apps = ["mileage"]`,
  extraHTTPHeaders: {},
  expectedErrors: /status of (401|404|503)/,
  contextOptions: { reducedMotion: "reduce" },
});

async function logIn(page: Page, name: string, password = PASSWORD) {
  await page.getByLabel("Name").fill(name);
  await page.getByLabel("Password").fill(password);
  await page.getByRole("button", { name: "Log in" }).click();
}

async function chooseFromAccount(page: Page, entry: string) {
  await page.getByRole("button", { name: /^Account/ }).click();
  await page.locator("#account-menu").getByText(entry, { exact: true }).click();
}

for (const javaScriptEnabled of [true, false]) {
  test.describe(javaScriptEnabled ? "with JavaScript" : "without JavaScript", () => {
    test.use({ javaScriptEnabled });
    // axe is itself a script.
    const check = (page: Page) => (javaScriptEnabled ? expectUsable(page) : Promise.resolve());

    test("the first admin lets in a viewer, who sees no payload and no Retry", async ({ page, request, sendoff, database }) => {
      await sql(database.url, `SELECT outbox.enqueue('member.signed_up', 'private-key', '{"member_id": "private-note"}')`);
      await expect.poll(sendoff.printed).toContain("/setup?code=");
      const link = /http\S+\/setup\S+/.exec(sendoff.printed())?.[0] ?? "";
      await page.goto(link);
      await check(page);
      await page.getByLabel("Name").fill("ada");
      await page.getByLabel("Password").fill(PASSWORD);
      await page.getByRole("button", { name: "Create the admin" }).click();
      await expect(notice(page)).toContainText("You are the admin");

      await chooseFromAccount(page, "Access");
      await expect(panel(page, "Users").getByRole("row", { name: "ada" }).locator(".when")).toContainText(/now|ago/);
      const form = panel(page, "Add a user");
      await form.getByLabel("Name").fill("mina");
      await form.getByLabel("First password").fill(PASSWORD);
      await form.getByRole("button").click();
      await expect(panel(page, "Users").getByRole("row", { name: "mina" })).toContainText("viewer");

      await page.getByLabel("Token name").fill("ci");
      await page.getByLabel("Expires").selectOption("In 30 days");
      await page.getByRole("button", { name: "Create the token" }).click();
      await expect(page.locator(".secret code")).toHaveText(/^sendoff_/);
      const headers = { authorization: `Bearer ${await page.locator(".secret code").innerText()}` };
      await expect(await request.get("/api/v1/stats", { headers })).toBeOK();
      await check(page);
      await page.reload();
      await expect(page.locator(".secret")).toBeHidden();
      await page.getByRole("button", { name: "Revoke ci" }).click();
      await page.getByRole("button", { name: "Revoke 1 token" }).click();
      await expect(notice(page)).toContainText("Revoked the token ci");
      expect((await request.get("/api/v1/stats", { headers })).status()).toBe(401);
      await page.getByRole("link", { name: "Manage mina" }).click();
      await expect(page.getByRole("heading", { name: "mina" })).toBeVisible();
      await check(page);

      await page.goto("/deliveries/1");
      await expect(page.locator(".payload")).toContainText("private-note");
      await expect(page.getByRole("button", { name: "Retry" })).toBeVisible();
      await chooseFromAccount(page, "Log out");
      await expect(page).toHaveTitle("Log in · Sendoff");
      await page.goto(link);
      await expect(page.getByRole("heading")).toHaveText("This link no longer works");

      await page.goto("/deliveries/1");
      await logIn(page, "mina", "not her password");
      await expect(page.getByLabel("Password")).toHaveAccessibleDescription(/is wrong/);
      await check(page);
      await logIn(page, "mina");
      await expect(page).toHaveURL("/deliveries/1");
      await expect(page.locator(".payload")).toHaveText("[hidden]");
      await expect(page.getByRole("main").getByRole("button")).toHaveCount(0);
      expect(await page.content()).not.toContain("private-");

      await chooseFromAccount(page, "Audit log");
      await expect(rows(page).first()).toContainText("user.login user mina");
      await check(page);
    });
  });
}

test("an open page waits out an outage, and goes to the login when its session ends", async ({ page, request, database }) => {
  await request.post("/api/v1/users", { headers: asAdmin, data: { name: "ada", role: "operator", password: PASSWORD } });
  await page.goto("/deliveries?status=FAILED");
  await logIn(page, "ada");
  await expect(page.locator("span.connection")).toHaveText("Live");

  database.proxy.cut();
  await expect(page.getByRole("alert")).toContainText("The database is not answering.");
  database.proxy.restore();
  await expect(page.locator("span.connection")).toHaveText("Live");

  await sql(database.url, "UPDATE outbox.session SET expires_at = now()");
  await expect(page).toHaveTitle("Log in · Sendoff");
  await logIn(page, "ada");
  await expect(page).toHaveURL("/deliveries?status=FAILED");
});

test.describe("with both applications", () => {
  test.use({ config: `apps = ["mileage", "hr"]`, expectedErrors: /status of 403/ });

  test("a viewer is offered nothing that is then refused", async ({ page, request, database }) => {
    const post = (path: string, data: unknown) => request.post(`/api/v1/${path}`, { headers: asAdmin, data });
    await post("users", { name: "mina", role: "viewer", password: PASSWORD });
    await post("signups", { name: "Ada", email: "ada@example.com" });
    await post("hr/imports", "employee_no,name,email,department\n1,Ada,ada@example.com,Sales\n");
    await sql(database.url, "SELECT outbox.enqueue(type, 'K', '{}') FROM unnest('{member.signed_up, member.signed_up, x}'::text[]) type");
    await sql(database.url, "INSERT INTO members.member (email, folded_email, name) VALUES ('b@example.com', 'b@example.com', 'B')");
    await expect.poll(async () => (await post("reconciliations", {})).text()).toContain('"check":"signups"');
    await page.goto("/deliveries");
    await logIn(page, "mina");
    await expect(page.getByLabel("Type")).toBeVisible();
    await expect(page.locator("input:is([name=key], [name=payload], [name=error])")).toHaveCount(0);

    const addresses = new Set(["/"]);
    for (const address of addresses) {
      const response = await page.request.get(address);
      expect(response.status(), address).toBe(200);
      if (address.startsWith("/api/")) continue;
      const links = await page.evaluate(
        (html) => [...new DOMParser().parseFromString(html, "text/html").querySelectorAll("a[href^='/']")].map((a) => a.getAttribute("href")),
        await response.text(),
      );
      for (const link of links) addresses.add(link ?? "/");
    }
    expect([...addresses]).toEqual(expect.arrayContaining(["/blocked", "/deliveries/1", "/hr/imports/1", "/audit"]));

    expect((await page.goto("/erase?key=K"))?.status()).toBe(403);
    await expect(page.getByRole("button", { name: /^Account/ })).toBeVisible();
    await page.getByRole("navigation", { name: "Console" }).getByRole("link", { name: "HR" }).click();
    await expect(page.getByRole("heading", { level: 1 })).toHaveText("HR sync");
  });

  test("a change of role redraws an open page", async ({ page, request, database }) => {
    await request.post("/api/v1/users", { headers: asAdmin, data: { name: "mina", role: "viewer", password: PASSWORD } });
    await sql(database.url, `SELECT outbox.enqueue('member.signed_up', NULL, to_json(repeat('private ', 500)))`);
    await page.goto("/deliveries/1");
    await logIn(page, "mina");
    await expect(page.locator("span.connection")).toHaveText("Live");
    for (const role of ["operator", "viewer", "operator"]) {
      await request.put("/api/v1/users/mina/role", { headers: asAdmin, data: { role } });
      await expect(page.getByRole("button", { name: "Retry" })).toHaveCount(role === "operator" ? 1 : 0);
      await expect(page.locator(".payload")).toContainText(role === "operator" ? "private" : "[hidden]");
    }
  });

  test("a token's secret is named and can be hidden, and removing a user asks first", async ({ page, request }) => {
    for (const name of ["ada", "mina"]) {
      await request.post("/api/v1/users", { headers: asAdmin, data: { name, role: "admin", password: PASSWORD } });
    }
    await page.goto("/access");
    await logIn(page, "ada");
    await expect(page.locator("span.connection")).toHaveText("Live");
    for (const name of ["ci", "backup"]) {
      await page.getByLabel("Token name").fill(name);
      await page.getByRole("button", { name: "Create the token" }).click();
      await expect(page.locator(".secret")).toContainText(`The secret of ${name}`);
    }
    await page.getByRole("link", { name: "Hide it" }).click();
    await expect(page.locator(".secret code")).toBeEmpty();

    await page.getByRole("link", { name: "Manage mina" }).click();
    await page.getByRole("button", { name: "Remove…" }).click();
    await expect(page.getByRole("heading", { name: "Remove mina?" })).toBeVisible();
    await page.getByRole("button", { name: "Remove 1 user" }).click();
    await expect(panel(page, "Users").locator("tbody tr")).toHaveCount(1);
  });
});
