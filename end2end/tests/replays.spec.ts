/** What is confirmed is what is done, and the words afterwards say what happened. */

import { addFailures, addMembers, setFault, waitForStats } from "../support/api";
import { expectUsable } from "../support/axe";
import { notice, open, polls } from "../support/console";
import { expect, sql, test } from "../support/fixtures";

test("a preview keeps its count while more fail, and discards only those", async ({ page, request }) => {
  await addFailures(request, 8);
  await open(page, "/replays/new?action=discard&status=FAILED");
  await setFault(request, "fail");
  await addMembers(request, 4);
  await expect(page.getByText("12 match now. Only what was counted here is acted on.")).toBeVisible();

  await page.getByLabel("Reason").fill("Test accounts");
  await page.getByRole("button", { name: "Discard 8 deliveries" }).click();
  await expect(page.getByText("8 of 8 were discarded.")).toBeVisible();
  await waitForStats(request, { discarded: 8, failed: 4 });
});

test("a replay says that it waits for a pause, and that all failed again", async ({ page, request }) => {
  await addFailures(request, 2);
  await setFault(request, "fail");
  await request.post("/api/v1/destinations/mileage/pause");
  await open(page, "/replays/new?action=retry&status=FAILED");
  await expect(page.getByText("The mileage destination is paused, so nothing goes")).toBeVisible();
  await page.getByRole("button", { name: "Retry 2 deliveries" }).click();
  await expect(page.locator(".callout:visible")).toContainText("2 are under way. The mileage destination is paused.");

  await request.post("/api/v1/destinations/mileage/resume");
  await expect(page.locator(".callout:visible")).toContainText("None went through0 of 2 were delivered. 2 failed again.");
});

test("Resend all asks from when, and says what it leaves out", async ({ page, request }) => {
  await addMembers(request, 2);
  await waitForStats(request, { success: 2 });
  await open(page, "/deliveries?status=SUCCESS&destination=mileage");
  await page.getByRole("link", { name: "Resend all" }).click();
  await expectUsable(page);
  await page.getByLabel("From (UTC)").fill("2020-01-01");
  await page.getByRole("button", { name: "Count them" }).click();
  await expect(page.getByText("2 deliveries to mileage left out: it runs in process")).toBeVisible();
  await expect(page).toHaveURL(/destination=mileage/);
});

for (const javaScriptEnabled of [true, false]) {
  test.describe(javaScriptEnabled ? "with JavaScript" : "without JavaScript", () => {
    test.use({ javaScriptEnabled });

    test("a Route that would reorder a key asks first", async ({ page, request, database }) => {
      await sql(database.url, `SELECT outbox.enqueue(type, 'order-1', '{}') FROM unnest('{placed, paid}'::text[]) AS type`);
      await (javaScriptEnabled ? open(page, "/unrouted") : page.goto("/unrouted"));
      const paid = page.locator(".cases li").filter({ has: page.getByText("paid", { exact: true }) });
      await paid.getByRole("combobox").selectOption("mileage");
      await paid.getByRole("button", { name: "Route" }).click();
      await expect(paid.getByRole("alert")).toContainText("would overtake earlier placed events with the same keys.");
      await waitForStats(request, { unrouted: 2 });
      if (javaScriptEnabled) await expectUsable(page);

      await paid.getByRole("button", { name: "Route them together" }).click();
      await expect(notice(page)).toContainText("2 events are on the way");
      const newestFirst = { items: [{ type: "paid" }, { type: "placed" }] };
      expect(await (await request.get("/api/v1/deliveries")).json()).toMatchObject(newestFirst);
    });
  });
}

test("deleting unrouted events spares those that came while the question was open", async ({ page, request, database }) => {
  const enqueue = "SELECT outbox.enqueue('unwanted', NULL, '{}') FROM generate_series(1, 2)";
  await sql(database.url, enqueue);
  await open(page, "/unrouted");
  await page.getByRole("button", { name: "Nobody needs these" }).click();
  await page.getByLabel("Reason").fill("A test");
  await sql(database.url, enqueue);
  await expect(page.locator(".cases .figure")).toHaveText("4");
  await polls(page);
  await page.getByRole("button", { name: "Delete 2 events" }).click();
  await expect(notice(page)).toContainText("2 events were deleted.");
  await waitForStats(request, { unrouted: 2 });
});

test("failures of one destination show their filter, and do not deny the others", async ({ page, request }) => {
  await addFailures(request, 1);
  await open(page, "/failures?destination=directory");
  await expect(page.getByText("Only to directory")).toBeVisible();
  await expect(page.getByText("No delivery to “directory” is FAILED.")).toBeVisible();
  await page.getByRole("link", { name: "Show all" }).click();
  await expect(page.locator(".cases li")).toHaveCount(1);
});

test("the verdict tells of a parked record and of a held import", async ({ page, request, database }) => {
  for (const name of ["monday.csv", "cut-short.csv"]) {
    await request.post("/api/v1/hr/imports", { data: await (await request.get(`/api/v1/demo/rosters/${name}`)).body() });
  }
  await open(page, "/");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("A held import needs you");
  await sql(
    database.url,
    `INSERT INTO outbox.parked_record (consumer, fingerprint, origin, header_names, header_values, value, error)
     VALUES ('billing', '1', 'orders/0@1', '{}', '{}', '{', 'not JSON')`,
  );
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("1 parked record needs you");
  await expect(page.locator(".verdict")).toContainText("Also, a held import needs you.");
});
