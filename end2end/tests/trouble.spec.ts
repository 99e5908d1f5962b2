import { addMembers } from "../support/api";
import { count, frame, notice, open, signUp } from "../support/console";
import { expect, test } from "../support/fixtures";

test.use({ expectedErrors: /Failed to load resource/ });

test("a page marks its data as stale while the database is down, and recovers", async ({ page, request, database }) => {
  await addMembers(request, 3);
  await open(page, "/");
  await expect(count(page, "success")).toHaveText("3");

  database.proxy.cut();
  await expect(page.getByRole("alert")).toContainText("The database is not answering.");
  await expect(count(page, "success")).toHaveText("3");
  await signUp(page, "Mina", "mina@example.com");
  await expect(notice(page)).toContainText("The database is not answering.");
  await expect(page.getByLabel("Name")).toHaveValue("Mina");

  database.proxy.restore();
  await expect(page.getByRole("alert")).toBeEmpty();
  await page.getByRole("button", { name: "Sign up", exact: true }).click();
  await expect(count(page, "success")).toHaveText("4");
});

test("a page opened without a database shows no counts, and fills in by itself", async ({ page, database }) => {
  database.proxy.cut();
  const response = await open(page, "/");
  expect(response?.status()).toBe(503);
  await expect(page.getByRole("main")).toContainText("The database is not answering.");
  await expect(page.getByRole("main")).not.toContainText(/\d/);

  database.proxy.restore();
  await expect(count(page, "pending")).toHaveText("0");
});

test("a page says so when the server hangs, and when it is gone", async ({ page, sendoff }) => {
  await open(page, "/deliveries");
  sendoff.signal("SIGSTOP");
  await expect(page.getByRole("alert")).toContainText("Sendoff is not answering.");
  sendoff.signal("SIGCONT");
  await expect(page.locator(".connection")).toHaveText("Live");

  await sendoff.stop();
  await expect(page.locator(".connection")).toHaveText("Offline");
  await page.getByRole("link", { name: "Overview" }).click();
  await expect(page.getByRole("main")).toContainText("Sendoff is not answering.");
});

test("a wrong address gets its status and a way back", async ({ page }) => {
  for (const [path, status, text] of [
    ["/nowhere", 404, "There is no page at this address."],
    ["/deliveries/999", 404, "999"],
    ["/deliveries/abc", 404, "There is no page at this address."],
    ["/members/999", 404, "999"],
    ["/deliveries?cursor=nonsense", 400, "cursor"],
    ["/deliveries?status=LOST", 400, "PENDING, SUCCESS, FAILED or DISCARDED"],
  ] as const) {
    expect((await open(page, path))?.status(), path).toBe(status);
    await expect(page.getByRole("main")).toContainText(text);
  }
  await page.getByRole("link", { name: "Go to the overview" }).click();
  await expect(count(page, "pending")).toHaveText("0");
});

test.describe("without JavaScript", () => {
  test.use({ javaScriptEnabled: false });

  test("the counts become unknown while the database is down, and come back", async ({ page, database }) => {
    await page.goto("/");
    await expect(count(frame(page), "pending")).toHaveText("0");
    database.proxy.cut();
    await expect(frame(page).getByText("The counts are unknown")).toBeVisible();
    database.proxy.restore();
    await expect(count(frame(page), "pending")).toHaveText("0");
  });
});
