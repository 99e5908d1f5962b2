/** How the console answers a mouse, a keyboard, a finger and a slow line. */

import { truncate, writeFile } from "node:fs/promises";
import { addMembers, waitForStats } from "../support/api";
import { goTo, notice, open, panel, pointAway, polls, rows } from "../support/console";
import { expect, sql, test } from "../support/fixtures";

for (const javaScriptEnabled of [true, false]) {
  test.describe(javaScriptEnabled ? "with JavaScript" : "without JavaScript", () => {
    test.use({ javaScriptEnabled, expectedErrors: /status of 413/ });

    test("a double click acts once", async ({ page, request, database }) => {
      await (javaScriptEnabled ? open(page, "/members") : page.goto("/members"));
      for (const [round, delay] of [0, 40].entries()) {
        await page.getByLabel("Name").fill(`Mina ${String(round)}`);
        await page.getByLabel("Email").fill(`mina${String(round)}@example.com`);
        await page.getByRole("button", { name: "Sign up", exact: true }).dblclick({ delay });
        await waitForStats(request, { success: round + 1 });
        await expect(notice(page)).toContainText(`Mina ${String(round)} signed up`);
        await expect(page.locator("[aria-invalid]")).toHaveCount(0);
      }

      await goTo(page, "Overview");
      await page.getByRole("button", { name: "Pause mileage" }).dblclick({ delay: 150 });
      await expect(page.getByRole("button", { name: "Resume mileage" })).toBeVisible();
      const audited = await sql(database.url, "SELECT action FROM outbox.audit WHERE action ~ 'pause|resume'");
      expect(audited).toEqual([{ action: "destination.pause" }]);
    });

    test("retiring a destination asks first", async ({ page, database }) => {
      await sql(
        database.url,
        `WITH gone AS (
           INSERT INTO outbox.destination (name, kind, types, patterns) VALUES ('gone', 'webhook', '{a}', '{a}') RETURNING id
         )
         INSERT INTO outbox.lane (destination_id, lane) SELECT id, 0 FROM gone`,
      );
      await (javaScriptEnabled ? open(page, "/destinations/gone") : page.goto("/destinations/gone"));
      const retired = () => sql(database.url, "SELECT name FROM outbox.destination WHERE retired");
      await panel(page, "gone").getByRole("button", { name: "Retire…" }).click();
      await expect(page.getByRole("heading", { name: "Retire gone?" })).toBeVisible();
      expect(await retired()).toEqual([]);
      await page.getByRole("button", { name: "Retire 1 destination" }).click();
      await expect.poll(retired).toEqual([{ name: "gone" }]);
    });

    test("an upload of 69 MB is told the limit", async ({ page }, info) => {
      const file = info.outputPath("large.csv");
      await writeFile(file, "");
      await truncate(file, 69_000_000);
      await (javaScriptEnabled ? open(page, "/hr") : page.goto("/hr"));
      await page.getByLabel("CSV or xlsx file").setInputFiles(file);
      await page.getByRole("button", { name: "Preview the changes" }).click();
      await expect(page.getByLabel("CSV or xlsx file")).toHaveAccessibleDescription(/65.8 MiB, and the limit is 64 MiB/);
    });
  });
}

test("a page that waits for an answer does not call itself live", async ({ page }) => {
  await open(page, "/deliveries");
  let release: () => void = () => undefined;
  const released = new Promise<void>((resolve) => (release = resolve));
  await page.route("**/console/**", async (route) => {
    await released;
    await route.continue();
  });
  await expect(page.locator("span.connection")).toHaveText("Delayed");
  release();
  await expect(page.locator("span.connection")).toHaveText("Live");
});

test("the keyboard skips the header, keeps its focus, and Back returns to the row", async ({ page, request }) => {
  await addMembers(request, 45);
  await waitForStats(request, { success: 45 });
  await open(page, "/deliveries");
  await page.keyboard.press("Tab");
  await expect(page.getByRole("link", { name: "Skip to the content" })).toBeFocused();
  await page.keyboard.press("Enter");
  await page.keyboard.press("Tab");
  await expect(page.locator("main :focus")).toHaveCount(1);

  const link = page.locator('tr[data-id="3"]').getByRole("link").first();
  await link.focus();
  const scrolled = await page.evaluate(() => scrollY);
  expect(scrolled).toBeGreaterThan(500);
  await page.keyboard.press("Enter");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Delivery 3");
  await expect(page.getByRole("main")).toBeFocused();

  await page.goBack();
  await expect(link).toBeFocused();
  expect(await page.evaluate(() => scrollY)).toBe(scrolled);
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 390, height: 800 }, hasTouch: true, isMobile: true });

  test("a tap does not hold a list, and a ledger row keeps its link", async ({ page, request }) => {
    await addMembers(request, 1);
    await waitForStats(request, { success: 1 });
    await open(page, "/mileage");
    await pointAway(page);
    await page.locator("thead th").first().tap();
    await polls(page);
    await addMembers(request, 1);
    await expect(rows(page)).toHaveCount(2);

    await rows(page).filter({ hasText: "member 2" }).getByRole("link").tap();
    const link = panel(page, "Ledger").locator("tbody a").first();
    expect((await link.boundingBox())?.width).toBeGreaterThan(40);
    await link.tap();
    await expect(page).toHaveURL(/\/deliveries/);
  });
});
