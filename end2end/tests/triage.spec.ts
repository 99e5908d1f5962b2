import { readFile } from "node:fs/promises";
import pg from "pg";
import { addFailures, addMembers, waitForStats } from "../support/api";
import { expectUsable } from "../support/axe";
import { notice, open, panel, pointAway, polls, rows } from "../support/console";
import { expect, sql, test } from "../support/fixtures";

for (const javaScriptEnabled of [true, false]) {
  test.describe(javaScriptEnabled ? "with JavaScript" : "without JavaScript", () => {
    test.use({ javaScriptEnabled });

    test("ticked rows are discarded with a reason, and no others", async ({ page, request }) => {
      await addFailures(request, 3);
      await (javaScriptEnabled ? open(page, "/deliveries") : page.goto("/deliveries"));
      await page.getByLabel("Tick delivery 1").check();
      await page.getByLabel("Tick delivery 3").check();
      await page.getByRole("button", { name: "Discard ticked" }).click();

      await page.getByRole("button", { name: "Discard 2 deliveries" }).click();
      await expect(page.getByText("Give a reason")).toBeVisible();
      await page.getByLabel("Reason").fill("Test accounts");
      await page.getByRole("button", { name: "Discard 2 deliveries" }).click();
      await expect(page.getByRole("heading", { name: "Replay 1" })).toBeVisible();
      await waitForStats(request, { failed: 1, discarded: 2 });
    });
  });
}

test("a preview with no row ticked covers nothing", async ({ page, request }) => {
  await addFailures(request, 1);
  await open(page, "/replays/new?action=discard");
  await expect(page.getByRole("button", { name: "Discard 0 deliveries" })).toBeDisabled();
});

test("a search finds a payload field, exports it, and says when it ran out of time", async ({
  page,
  request,
  database,
}) => {
  await addMembers(request, 3);
  await waitForStats(request, { success: 3 });
  await open(page, "/deliveries");
  await page.getByText("Search by payload").click();
  await page.getByLabel("Payload").fill("member_id:2");
  await page.getByRole("button", { name: "Filter" }).click();
  await expect(rows(page)).toHaveCount(1);
  await expect(page).toHaveURL(/payload=member_id%3A2/);
  await expectUsable(page);

  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "Export CSV" }).click();
  const lines = (await readFile(await (await download).path(), "utf8")).trim().split("\r\n");
  expect(lines).toEqual([expect.stringContaining("event_id"), expect.stringContaining("member-2")]);

  const staller = new pg.Client(database.url);
  await staller.connect();
  await staller.query("BEGIN; LOCK outbox.event");
  await pointAway(page);
  await expect(page.getByText("The search hit its limit of 3 seconds")).toBeVisible();
  await expect(rows(page)).toHaveCount(0);
  await expect(page.getByLabel("Payload")).toHaveValue("member_id:2");
  await staller.end();
  await expect(rows(page)).toHaveCount(1);
});

test("a blocked key is freed, and an unrouted event is routed", async ({ page, request, database }) => {
  await addFailures(request, 1);
  await sql(database.url, `SELECT outbox.enqueue('member.signed_up', 'member-1', '{"member_id": 1}')`);
  await sql(database.url, `SELECT outbox.enqueue('order.placed', NULL, '{}') FROM generate_series(1, 2)`);

  await open(page, "/blocked");
  await expect(page.locator(".cases li")).toContainText("member-1 to mileage");
  await expectUsable(page);
  await page.getByRole("button", { name: "Retry" }).click();
  await waitForStats(request, { success: 2, failed: 0 });

  await open(page, "/unrouted");
  await expectUsable(page);
  await page.getByRole("combobox", { name: "Destination" }).selectOption("mileage");
  await polls(page);
  await page.getByRole("button", { name: "Route" }).click();
  await expect(notice(page)).toContainText("2 events are on the way");
  // No policy names their type, so they are delivered and earn nothing.
  await waitForStats(request, { unrouted: 0, success: 4, failed: 0 });
});

test("the destinations page names an old transaction, and an admin erases a key", async ({
  page,
  request,
  database,
}) => {
  const report = new pg.Client({ connectionString: database.url, application_name: "nightly report" });
  await report.connect();
  const { rows: found } = await report.query<{ pid: number }>("SELECT pg_backend_pid() AS pid");
  await report.query("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1");
  await addMembers(request, 1);
  await waitForStats(request, { success: 1 });

  await open(page, "/destinations/mileage");
  await expect(panel(page, "mileage").locator(".count.success b")).toHaveText("1");
  await open(page, "/destinations");
  await expect(panel(page, "Relays")).toContainText("32 lanes of 2 destinations");
  await expect(panel(page, "Database")).toContainText(
    new RegExp(`s old: backend ${String(found[0]?.pid)}, .*nightly report, idle in transaction`),
  );
  await expectUsable(page);
  await report.end();

  await open(page, "/deliveries?key=member-1");
  await page.getByRole("link", { name: "Erase data" }).click();
  await page.getByLabel("Reason").fill("Request 7");
  await expectUsable(page);
  await page.getByRole("button", { name: "Erase" }).click();
  await expect(rows(page)).toContainText("[erased]");
});
