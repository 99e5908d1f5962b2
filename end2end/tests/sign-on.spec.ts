import type { Page } from "@playwright/test";
import { expectUsable } from "../support/axe";
import { TOKEN, test as base, expect, sql } from "../support/fixtures";
import { IdentityProvider, newKey } from "../support/provider";

const PASSWORD = "tide pool lantern 42";
const asAdmin = { authorization: `Bearer ${TOKEN}` };

const test = base.extend<{ provider: IdentityProvider; settings: string; roles: string; hasPrivateCa: boolean }>({
  settings: ["", { option: true }],
  roles: [`admin = ["platform"], operator = ["support"], viewer = ["staff"]`, { option: true }],
  hasPrivateCa: [false, { option: true }],
  provider: async ({ hasPrivateCa }, use, info) => {
    const provider = new IdentityProvider(hasPrivateCa ? info.outputPath() : undefined);
    await provider.listen();
    await use(provider);
    provider.close();
  },
  config: async ({ provider, settings, roles }, use, info) => {
    await use(`[oidc]
               issuer = "${provider.issuer}"
               client_id = "sendoff"
               client_secret = "a secret+/:"
               roles = { ${roles} }
               ${settings.replace("CA_FILE", info.outputPath("ca.pem"))}`);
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

/** Logs the subject u1 in as a member of these groups, and gives their role and limit, or else the refusal. */
async function allowance(page: Page, provider: IdentityProvider, ...groups: string[]) {
  provider.people.u1 = { preferred_username: "ada", groups };
  await signOn(page, "u1");
  const answer = await page.request.get("/api/v1/me");
  const { role, tenant, destinations, databases } = (await answer.json()) as Record<string, string | string[] | undefined>;
  return answer.ok() ? [role, tenant, destinations, databases].flat().filter(Boolean).join(" ") : refusal(page);
}

const refusal = (page: Page) => new URL(page.url()).searchParams.get("refused");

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
    [{ claims: { aud: ["project", "another-client"], azp: "sendoff" } }, "Invalid audiences"],
    [{ claims: { aud: ["sendoff", "project"] } }, "has another audience"],
    [{ claims: { aud: ["sendoff", "another-client"], azp: "another-client" } }, "has another audience"],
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

test.describe("with groups that carry limits", () => {
  test.use({
    roles: `admin = ["platform"], operator = ["support", "shop-1", "shop-2", "billing", "shipping", "eu", "us"], viewer = ["staff", "audit"]`,
    settings: `[oidc.limits]
               shop-1 = { tenant = "m-1" }
               shop-2 = { tenant = "m-2" }
               billing = { destinations = ["invoices"] }
               shipping = { destinations = ["labels"] }
               audit = { destinations = ["ledger"] }
               eu = { databases = ["main"] }
               us = { databases = ["us"] }`,
  });

  test("a person is limited from the first request on, and after a removal", async ({ page, provider, request }) => {
    for (let round = 0; round < 2; round++) {
      expect(await allowance(page, provider, "shop-1")).toBe("operator m-1");
      expect((await page.request.get("/api/v1/audit")).status()).toBe(403);
      await expect(await request.delete("/api/v1/users/sso:ada", { headers: asAdmin })).toBeOK();
    }
  });

  test("several groups give no more than they do apart, and each login starts afresh", async ({ page, provider, database }) => {
    for (const [groups, expected] of Object.entries({
      "staff shop-1": "operator m-1",
      "shop-2": "operator m-2",
      "support audit": "operator ledger",
      "billing audit": "operator invoices",
      "billing shipping": "operator invoices labels",
      "eu us": "operator main us",
      support: "operator",
      "platform shop-1": "admin",
      "billing shop-1": "limits-conflict",
      "billing eu": "limits-conflict",
      "shop-1 shop-2": "limits-conflict",
    })) {
      expect(await allowance(page, provider, ...groups.split(" ")), groups).toBe(expected);
    }
    await expect(page.getByRole("alert")).toContainText("limits that do not fit together");
    expect(await sql(database.url, "SELECT FROM outbox.session")).toEqual([]);
  });

  test("a limit that is set by hand only narrows, and outlasts groups and removal", async ({ page, provider, request }) => {
    const set = async (data: object) => (await request.put("/api/v1/users/sso:ada/role", { headers: asAdmin, data })).status();
    await allowance(page, provider, "billing", "shipping");
    expect(await set({ role: "admin" })).toBe(409);
    expect(await set({ role: "operator", destinations: ["ledger"] })).toBe(409);
    expect(await set({ role: "operator", tenant: null })).toBe(200);
    expect(await (await page.request.get("/api/v1/me")).json()).toMatchObject({ destinations: ["invoices", "labels"] });
    expect(await set({ role: "operator", tenant: "m-1", destinations: ["labels", "ledger"] })).toBe(200);
    expect(await (await page.request.get("/api/v1/me")).json()).toMatchObject({ tenant: "m-1", destinations: ["labels"] });

    expect(await allowance(page, provider, "platform")).toBe("admin");
    expect(await allowance(page, provider, "support")).toBe("operator m-1 labels ledger");
    await expect(await request.delete("/api/v1/users/sso:ada", { headers: asAdmin })).toBeOK();
    expect(await allowance(page, provider, "shop-2")).toBe("limits-conflict");
    expect(await allowance(page, provider, "support")).toBe("operator m-1 labels ledger");

    expect(await set({ role: "operator", tenant: null })).toBe(200);
    await expect(await request.delete("/api/v1/users/sso:ada", { headers: asAdmin })).toBeOK();
    expect(await allowance(page, provider, "shop-2")).toBe("operator m-2");

    provider.people.u2 = { groups: ["platform"] };
    await signOn(page, "u2", "/access");
    await expect(page.getByRole("row", { name: "sso:ada" })).toContainText("for the tenant m-2");
    await page.getByRole("link", { name: "Manage sso:ada" }).click();
    await expect(page.getByText("Their groups limit them to the deliveries for the tenant m-2")).toBeVisible();
    await expectUsable(page);
  });
});

test("the only admin ends a session whose cookie was copied", async ({ page, provider, context, request }) => {
  await allowance(page, provider, "platform");
  const cookie = (await context.cookies(page.url())).map(({ name, value }) => `${name}=${value}`).join("; ");
  const withTheCopy = async () => (await request.get("/api/v1/me", { headers: { cookie } })).status();
  await signOn(page, "u1", "/access");
  expect(await withTheCopy()).toBe(200);
  await page.getByRole("link", { name: "Manage sso:ada" }).click();
  await page.getByRole("button", { name: "Log out everywhere" }).click();
  await expect(page.getByRole("link", { name: "Log in with single sign-on" })).toBeVisible();
  expect(await withTheCopy()).toBe(401);
  expect(await allowance(page, provider, "platform")).toBe("admin");
});

test.describe("with addresses in place of groups", () => {
  test.use({ settings: `groups_claim = "email"`, roles: `admin = ["ada@example.com"]` });

  test("only a verified address earns a role", async ({ page, provider }) => {
    const email = "ada@example.com";
    for (const [userInfo, idToken, expected] of [
      [{ email, email_verified: true }, {}, null],
      [{ email, email_verified: "true" }, {}, null],
      [{ email, email_verified: true }, { email }, null],
      [{}, { email, email_verified: true }, null],
      [{ email: "eve@example.com", email_verified: true }, { email }, "no-group"],
      [{ email_verified: true }, { email }, "unverified-address"],
      [{ email }, { email_verified: true }, "unverified-address"],
      [{}, { email, email_verified: "false" }, "unverified-address"],
      [{ email, email_verified: false }, {}, "unverified-address"],
      [{ email }, {}, "unverified-address"],
    ] as const) {
      provider.people.u1 = userInfo;
      provider.forgery = { claims: idToken };
      await signOn(page, "u1");
      expect(refusal(page), JSON.stringify([userInfo, idToken])).toBe(expected);
      expect(await caller(page)).toBe(expected === null ? "sso:ada@example.com as admin" : "nobody");
    }
    await expect(page.getByRole("alert")).toContainText("email address is verified");
  });
});

test("an unverified address earns nothing through another claim, and takes nothing from real groups", async ({ page, provider }) => {
  provider.people.u1 = { email: "platform", email_verified: false, groups: "platform" };
  await signOn(page, "u1");
  expect(refusal(page)).toBe("unverified-address");
  provider.people.u1 = { email: "platform", groups: "platform" };
  provider.forgery = { claims: { email: "platform", email_verified: false } };
  await signOn(page, "u1");
  expect(refusal(page)).toBe("unverified-address");
  provider.forgery = undefined;
  provider.people.u1 = { preferred_username: "ada", email: "ada@example.com", email_verified: false, groups: ["staff"] };
  await signOn(page, "u1");
  expect(await caller(page)).toBe("sso:ada as viewer");
});

test("groups that are not sent, as by Google or under Entra's overage, are named as the cause", async ({ page, provider, sendoff }) => {
  provider.people.u1 = { email: "ada@example.com", email_verified: true };
  const pointer = { _claim_names: { groups: "src1" }, _claim_sources: { src1: { endpoint: `${provider.issuer}/groups` } } };
  for (const [claims, shown, logged] of [
    [{ hd: "example.com" }, "Google never does", "Google never does: set `groups_claim`"],
    [pointer, "too many groups", "group overage"],
    [{ hasgroups: true }, "too many groups", "hasgroups"],
  ] as const) {
    provider.forgery = { claims };
    await signOn(page, "u1");
    await expect(page.getByRole("alert")).toContainText(shown);
    await expect.poll(sendoff.log).toContain(logged);
  }
});

test.describe("with a token like Zitadel's", () => {
  const claim = "urn:zitadel:iam:org:project:roles";
  test.use({ settings: `groups_claim = "${claim}"` });

  test("a second audience is accepted where azp is ours, and the roles are an object's keys", async ({ page, provider }) => {
    const roles = { support: { "201": "example.com" }, platform: false };
    provider.forgery = { claims: { aud: ["project", "sendoff"], azp: "sendoff", preferred_username: "ada", [claim]: roles } };
    await signOn(page, "u1");
    expect(await caller(page)).toBe("sso:ada as operator");
  });
});

test("a provider that refuses the way in which the secret came has the log name the setting", async ({ page, provider, sendoff }) => {
  provider.wantsSecretInBody = true;
  expect(await allowance(page, provider, "staff")).toBe("rejected");
  await expect.poll(sendoff.log).toContain("token_endpoint_auth_method");
});

test.describe("with client_secret_post", () => {
  test.use({ settings: `token_endpoint_auth_method = "client_secret_post"` });

  test("the secret goes in the body", async ({ page, provider }) => {
    provider.wantsSecretInBody = true;
    expect(await allowance(page, provider, "staff")).toBe("viewer");
  });
});

test.describe("under a private CA", () => {
  test.use({ hasPrivateCa: true, ignoreHTTPSErrors: true });

  test("the provider is not trusted by default", async ({ page, sendoff }) => {
    await begin(page);
    await expect(page.getByRole("alert")).toContainText("cannot be reached");
    await expect.poll(sendoff.log).toContain("certificate verify failed");
  });

  test.describe("that ca_file names", () => {
    test.use({ settings: `ca_file = "CA_FILE"` });

    test("a person logs in", async ({ page, provider }) => {
      expect(await allowance(page, provider, "staff")).toBe("viewer");
    });
  });
});
