import type { Page } from "@playwright/test";
import { expectUsable } from "../support/axe";
import { TOKEN, test as base, expect, sql } from "../support/fixtures";
import { IdentityProvider, newKey } from "../support/provider";

const PASSWORD = "tide pool lantern 42";
const asAdmin = { authorization: `Bearer ${TOKEN}` };

const test = base.extend<{ provider: IdentityProvider; settings: string }>({
  settings: ["", { option: true }],
  provider: async ({}, use) => {
    const provider = new IdentityProvider();
    await provider.listen();
    await use(provider);
    provider.close();
  },
  config: async ({ provider, settings }, use) => {
    await use(`[oidc]
               issuer = "${provider.issuer}"
               client_id = "sendoff"
               client_secret = "a secret+/:"
               roles = { admin = ["platform"], operator = ["support"], viewer = ["staff"] }
               ${settings}`);
  },
});

test.use({ extraHTTPHeaders: {}, expectedErrors: /status of 401/, contextOptions: { reducedMotion: "reduce" } });
test.beforeEach(({ provider, sendoff }) => {
  provider.people.u1 = { preferred_username: "Ada", email: "ada@example.com", groups: ["staff", "support"] };
  provider.serve(sendoff.address);
});

async function begin(page: Page, path = "/") {
  await page.goto("about:blank");
  await page.context().clearCookies();
  await page.goto(path);
  await page.getByRole("link", { name: "Log in with single sign-on" }).click();
}

async function signOn(page: Page, subject: string, path = "/") {
  await begin(page, path);
  await page.getByLabel("Subject").fill(subject);
  await page.keyboard.press("Enter");
  await page.waitForURL(/127\.0\.0\.1/);
}

/** The name and role under which the browser is logged in. */
async function caller(page: Page) {
  const answer = await page.request.get("/api/v1/me");
  const { name, role } = (await answer.json()) as { name: string; role: string };
  return answer.ok() ? `${name} as ${role}` : "nobody";
}

for (const javaScriptEnabled of [true, false]) {
  test.describe(javaScriptEnabled ? "with JavaScript" : "without JavaScript", () => {
    test.use({ javaScriptEnabled });

    test("a person gets the widest role of their groups, and the page that they asked for", async ({ page }) => {
      await signOn(page, "u1", "/deliveries?status=FAILED&key=a%26b");
      await expect(page).toHaveURL("/deliveries?status=FAILED&key=a%26b");
      expect(await caller(page)).toBe("sso:ada as operator");
      await page.goto("/access");
      await expect(page.getByText("your role")).toBeVisible();
      await expect(page.getByText("Change your password")).toBeHidden();
    });
  });
}

test("a change of groups holds from the next login, also under a rotated key", async ({ page, provider, sendoff, database }) => {
  await signOn(page, "u1");
  provider.people.u1 = { preferred_username: "renamed", groups: "platform" };
  expect(await caller(page)).toBe("sso:ada as operator");
  provider.serve(sendoff.address);
  await signOn(page, "u1");
  expect(await caller(page)).toBe("sso:ada as admin");

  provider.people.u1 = { groups: ["Platform", "sales"] };
  await signOn(page, "u1");
  await expect(page.getByRole("alert")).toContainText("none of the groups that may use Sendoff");
  await expectUsable(page);
  expect(await sql(database.url, "SELECT FROM outbox.session")).toEqual([]);
  const audit = await sql<{ target: string }>(database.url, "SELECT target FROM outbox.audit WHERE target LIKE '% as %' ORDER BY id");
  expect(audit.map(({ target }) => target)).toEqual(["user sso:ada as operator", "user sso:ada as admin"]);
});

test("a name or an address takes over nobody's account", async ({ page, provider, request }) => {
  await request.post("/api/v1/users", { headers: asAdmin, data: { name: "ada", role: "admin", password: PASSWORD } });
  provider.people.u2 = { ...provider.people.u1, groups: ["staff"] };
  provider.people["김|3"] = { preferred_username: "token:tests", groups: ["staff"] };
  for (const [subject, expected] of Object.entries({ u1: "sso:ada as operator", u2: "sso:ada-2 as viewer", "김|3": "sso:user as viewer" })) {
    await signOn(page, subject);
    expect(await caller(page)).toBe(expected);
  }
  const reset = await request.put("/api/v1/users/sso:ada/password", { headers: asAdmin, data: { password: PASSWORD } });
  expect(reset.status()).toBe(409);
  await expect(await request.delete("/api/v1/users/sso:user", { headers: asAdmin })).toBeOK();

  await page.goto("/login");
  await page.getByLabel("Name").fill("ada");
  await page.getByLabel("Password").fill(PASSWORD);
  await page.getByRole("button", { name: "Log in" }).click();
  await expect.poll(() => caller(page)).toBe("ada as admin");
});

test("an ID token that fails any check logs nobody in", async ({ page, provider, sendoff }) => {
  for (const [forgery, logged] of [
    [{ claims: { exp: Math.floor(Date.now() / 1000) - 60 } }, "Expired"],
    [{ claims: { aud: "another-client" } }, "Invalid audiences"],
    [{ claims: { iss: "http://localhost:1" } }, "Invalid issuer"],
    [{ claims: { nonce: "another" } }, "Invalid nonce"],
    [{ key: newKey() }, "Signature verification failed"],
  ] as const) {
    provider.forgery = forgery;
    await signOn(page, "u1");
    await expect(page.getByRole("alert")).toContainText("did not prove who you are");
    expect(await caller(page)).toBe("nobody");
    await expect.poll(sendoff.log).toContain(logged);
  }
  provider.forgery = {};
  await signOn(page, "u1");
  expect(await caller(page)).toBe("sso:ada as operator");
});

test("a code works once, and only in the browser that began the login", async ({ page, context }) => {
  await begin(page);
  await page.getByLabel("Subject").fill("u1");
  const attempt = await context.cookies();
  const callback = page.waitForRequest(/oidc\/callback/);
  await page.keyboard.press("Enter");
  const address = (await callback).url();
  await page.waitForURL("/");
  expect(await caller(page)).toBe("sso:ada as operator");

  await begin(page);
  await expect(page.getByLabel("Subject")).toBeVisible();
  await page.goto(address);
  await expect(page.getByRole("alert")).toContainText("began in another browser or tab");
  await context.addCookies(attempt);
  await page.goto(address);
  await expect(page.getByRole("alert")).toContainText("did not prove who you are");
  expect(await caller(page)).toBe("nobody");
});

test.describe("with passwords off, and groups in a nested claim", () => {
  test.use({ settings: `passwords = false\ngroups_claim = "realm.roles"` });

  test("only the provider logs people in, and tokens go on while it is down", async ({ page, provider, sendoff, request }) => {
    provider.people.u1 = { email: "ada@example.com", groups: ["platform"], realm: { roles: ["staff"] } };
    provider.fillsIdToken = true;
    provider.serve(sendoff.address);
    await signOn(page, "u1");
    expect(await caller(page)).toBe("sso:ada@example.com as viewer");
    expect(sendoff.printed()).not.toContain("/setup");

    provider.close();
    await begin(page);
    await expect(page.getByRole("alert")).toContainText("cannot be reached");
    await expect(page.getByLabel("Password")).toBeHidden();
    const data = { name: "root", role: "admin", password: PASSWORD };
    await expect(await request.post("/api/v1/users", { headers: asAdmin, data })).toBeOK();
    const login = await page.request.post("/console/log-in", { form: data });
    expect(await login.text()).toContain("Passwords are turned off");
    expect(await caller(page)).toBe("nobody");
  });
});
