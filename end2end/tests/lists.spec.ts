import type { Page } from "@playwright/test";
import { addFailures, addMembers, waitForStats } from "../support/api";
import { open, pointAway, polls, rows } from "../support/console";
import { expect, test } from "../support/fixtures";

const ids = (page: Page) => rows(page).evaluateAll((all) => all.map((row) => row.getAttribute("data-id")));
const statusLink = (page: Page, name: string) => page.getByRole("navigation", { name: "Status" }).getByRole("link", { name });

for (const javaScriptEnabled of [true, false]) {
  test.describe(javaScriptEnabled ? "with JavaScript" : "without JavaScript", () => {
    test.use({ javaScriptEnabled });

    test("filters and the cursor live in the address", async ({ page, request }) => {
      await Promise.all([addFailures(request, 2), javaScriptEnabled ? open(page, "/deliveries") : undefined]);
      await addMembers(request, 53);
      await waitForStats(request, { success: 53 });
      await expect(async () => {
        if (!javaScriptEnabled) await page.goto("/deliveries");
        await expect(statusLink(page, "SUCCESS")).toContainText("53", { timeout: 1000 });
      }).toPass();
      await expect(rows(page)).toHaveCount(50);

      await statusLink(page, "FAILED").click();
      await expect(page).toHaveURL("/deliveries?status=FAILED");
      await expect(rows(page)).toHaveCount(2);
      await expect(page.getByRole("button", { name: "Retry" })).toHaveCount(2);

      await statusLink(page, "SUCCESS").click();
      await page.getByRole("link", { name: "Next page" }).click();
      await expect(page).toHaveURL(/status=SUCCESS&cursor=./);
      await expect(rows(page).locator(".key")).toHaveText(["member-5", "member-4", "member-3"]);
      await expect(page.getByRole("link", { name: "Next page" })).toBeHidden();

      await page.getByLabel("Key").fill("member-7");
      await page.getByLabel("Key").press("Enter");
      await expect(rows(page).locator(".key")).toHaveText(["member-7"]);
      await expect(statusLink(page, "SUCCESS")).toHaveText("SUCCESS");

      await page.getByLabel("Type").fill("주문 & more+%");
      await page.getByRole("button", { name: "Filter" }).click();
      await expect(page.getByText("No deliveries match")).toBeVisible();
      await page.reload();
      await expect(page.getByLabel("Type")).toHaveValue("주문 & more+%");

      await page.getByRole("link", { name: "Clear" }).click();
      await expect(rows(page)).toHaveCount(50);
      await expect(page.getByLabel("Key")).toBeEmpty();
      await page.goBack();
      await expect(page.getByLabel("Key")).toHaveValue("member-7");

      await page.goto("/members");
      await page.getByRole("link", { name: "Next page" }).click();
      await expect(rows(page)).toHaveCount(5);
    });
  });
}

test("rows stay still under the pointer, the keyboard focus and a selection", async ({ page, request }) => {
  await addMembers(request, 2);
  await open(page, "/deliveries");
  const first = page.locator('tr[data-id="1"]');
  await expect(first).toContainText("SUCCESS");
  const uses = [
    { begin: () => first.hover(), end: () => pointAway(page) },
    { begin: () => first.getByRole("link").first().press("Tab"), end: () => page.getByLabel("Key").focus() },
    { begin: () => first.locator(".code").selectText(), end: () => page.getByLabel("Key").click() },
  ];

  for (const [round, { begin, end }] of uses.entries()) {
    await begin();
    await expect(page.locator(".connection")).toHaveText("Rows held");
    const state = async () => ({
      ids: await ids(page),
      box: await first.boundingBox(),
      inUse: await page.evaluate(() => [document.activeElement?.getAttribute("href"), getSelection()?.toString()]),
    });
    const before = await state();

    await addMembers(request, 1);
    await expect(statusLink(page, "SUCCESS")).toContainText(String(3 + round));
    await expect(page.getByText("The list has changed")).toBeVisible();
    await polls(page);
    expect(await state()).toEqual(before);

    await end();
    await expect(rows(page)).toHaveCount(3 + round);
    await expect(page.getByText("The list has changed")).toBeHidden();
  }
});

test("a held row that has left its list still tells the truth", async ({ page, request }) => {
  await addFailures(request, 2);
  await open(page, "/deliveries?status=FAILED");
  const row = page.locator('tr[data-id="1"]');
  await row.getByRole("button", { name: "Retry" }).press("Enter");
  await expect(row).toContainText("SUCCESS");
  await expect(row.getByRole("button", { name: "Delivered" })).toBeFocused();
  expect(await ids(page)).toEqual(["2", "1"]);

  await page.getByLabel("Key").focus();
  await expect(rows(page)).toHaveCount(1);
});

test("a hidden tab stops polling", async ({ page, request }) => {
  await page.clock.install();
  await open(page, "/deliveries");
  const setHidden = (value: boolean) =>
    page.evaluate((value) => void Object.defineProperty(document, "hidden", { value, configurable: true }), value);
  await setHidden(true);
  await page.clock.runFor(1000);
  let requests = 0;
  page.on("request", () => requests++);
  await addMembers(request, 1);
  await page.clock.runFor(20_000);
  await waitForStats(request, { success: 1 });
  expect(requests).toBe(0);

  await setHidden(false);
  await expect(rows(page)).toHaveCount(1);
});
