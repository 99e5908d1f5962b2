import { count, frame, goTo, notice, open, panel, pointAway, rows, signUp, switchFault } from "../support/console";
import { test as base, expect } from "../support/fixtures";
import { serveDemo } from "../support/server";

const test = base.extend({
  sendoff: async ({}, use) => {
    const demo = await serveDemo();
    await use(demo);
    await demo.stop();
  },
});

test("a newcomer signs up, breaks the mileage, retries, and is credited once", async ({ page }) => {
  let loads = 0;
  page.on("load", () => loads++);
  await open(page, "/");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Ready for the first event");

  // Pausing keeps the delivery PENDING for long enough to be sure of seeing it.
  await page.getByRole("button", { name: "Pause mileage" }).click();
  await expect(panel(page, "Destinations")).toContainText("Paused");
  await signUp(page, "김민아", "mina@example.com");
  await expect(count(page, "pending")).toHaveText("1");
  await expect(rows(page)).toContainText("destination paused");
  await expect(page.getByLabel("Name")).toBeEmpty();
  await page.getByRole("button", { name: "Resume mileage" }).click();
  await expect(count(page, "success")).toHaveText("1");
  await expect(count(page, "pending")).toHaveText("0");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("All caught up");

  await signUp(page, "Noor Haddad", "noor@example.com");
  await expect(notice(page)).toContainText("Noor Haddad signed up and was credited 1,000 points.");

  await switchFault(page, "Fail");
  await expect(page.getByRole("banner")).toContainText("mileage fails every attempt");
  await signUp(page, "Theo Clarke", "theo@example.com");
  await expect(notice(page)).toContainText("Theo Clarke signed up. The mileage delivery is FAILED.");
  await page.getByRole("button", { name: "Sign up 1 demo user" }).click();
  await expect(count(page, "failed")).toHaveText("2");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("2 deliveries need you");

  await goTo(page, "Members");
  await expect(rows(page).filter({ hasText: "김민아" })).toContainText("1,000 points");
  await expect(rows(page).filter({ hasText: "theo@" })).toContainText("No points yet");
  await page.getByRole("button", { name: "Switch off" }).click();
  await expect(page.getByRole("banner")).toContainText("No fault is on");

  await goTo(page, "Overview");
  const failure = panel(page, "Recent failures").getByRole("row").filter({ hasText: "member-3" });
  await failure.getByRole("button", { name: "Retry" }).dblclick();
  await expect(failure).toContainText("SUCCESS");
  await expect(failure.getByRole("button")).toHaveText("Delivered");
  await expect(count(page, "failed")).toHaveText("1");
  await pointAway(page);
  await expect(failure).toBeHidden();

  await goTo(page, "Members");
  // The demo user may have drawn the same name.
  await rows(page).filter({ hasText: "theo@" }).getByRole("link", { name: "Theo Clarke" }).click();
  await expect(panel(page, "Balance")).toContainText("1,000 points");
  await expect(panel(page, "Ledger").locator("tbody tr")).toHaveCount(1);
  expect(loads).toBe(1);
});

test.describe("without JavaScript", () => {
  test.use({ javaScriptEnabled: false });

  test("the same journey works with plain forms and links", async ({ page }) => {
    await page.goto("/");
    await signUp(page, "김민아", "mina@example.com");
    await expect(notice(page)).toContainText("김민아 signed up");
    await expect(count(frame(page), "success")).toHaveText("1");

    await switchFault(page, "Fail");
    await expect(notice(page)).toBeEmpty();
    await signUp(page, "Theo Clarke", "theo@example.com");
    await expect(notice(page)).toContainText("Theo Clarke signed up");
    await page.getByLabel("Name").fill("Half typ");
    await expect(count(frame(page), "failed")).toHaveText("1");
    await expect(page.getByLabel("Name")).toHaveValue("Half typ");

    await frame(page).getByRole("link", { name: "FAILED" }).click();
    await expect(page).toHaveURL("/deliveries?status=FAILED");
    await page.getByRole("button", { name: "Switch off" }).click();
    await expect(page.getByRole("banner")).toContainText("No fault is on");
    await page.getByRole("button", { name: "Retry" }).click();
    await expect(notice(page)).toContainText(/Delivery 2 (was delivered|is back in the queue)/);
    await expect(page).toHaveURL("/deliveries?status=FAILED");

    await goTo(page, "Overview");
    await expect(count(frame(page), "success")).toHaveText("2");
    await goTo(page, "Members");
    await page.getByRole("link", { name: "Theo Clarke" }).click();
    await expect(panel(page, "Balance")).toContainText("1,000 points");
    await expect(panel(page, "Ledger").locator("tbody tr")).toHaveCount(1);
  });
});
