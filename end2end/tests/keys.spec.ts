/** A key or an id leads to itself, whatever it holds. */

import { waitForStats } from "../support/api";
import { expectUsable } from "../support/axe";
import { notice, open, panel, pointAway, rows } from "../support/console";
import { expect, sql, test } from "../support/fixtures";

const ENQUEUE = `SELECT outbox.enqueue('member.signed_up', key, json_build_object('member_id', key))
                 FROM unnest($1::text[]) AS key`;

for (const javaScriptEnabled of [true, false]) {
  test.describe(javaScriptEnabled ? "with JavaScript" : "without JavaScript", () => {
    test.use({ javaScriptEnabled });

    test("a key with an escape in it is searched, discarded and erased as itself", async ({ page, request, database }) => {
      await expect(await request.post("/api/v1/destinations/mileage/pause")).toBeOK();
      await sql(database.url, ENQUEUE, [["a%20b", "a b", "a b", "a+b"]]);
      await (javaScriptEnabled ? open(page, "/deliveries/1") : page.goto("/deliveries/1"));
      await panel(page, "Details").getByRole("link", { name: "a%20b" }).click();
      await expect(page.getByLabel("Key")).toHaveValue("a%20b");
      await page.getByRole("navigation", { name: "Status" }).getByRole("link", { name: "PENDING" }).click();
      await expect(page).toHaveURL(/status=PENDING/);
      await page.getByRole("button", { name: "Filter" }).click();
      await expect(rows(page).locator(".key")).toHaveText(["a%20b"]);

      await page.getByRole("link", { name: "Discard all" }).click();
      await page.getByLabel("Reason").fill("A test");
      await page.getByRole("button", { name: "Discard 1 delivery" }).click();
      await waitForStats(request, { discarded: 1, pending: 3 });

      await page.goto("/deliveries?key=a%2520b");
      await page.getByRole("link", { name: "Erase data" }).click();
      await expect(page.getByRole("heading", { level: 1 })).toHaveText("Erase the data of a%20b");
      await page.getByLabel("Reason").fill("Request 7");
      await page.getByRole("button", { name: "Erase" }).click();
      await expect(notice(page)).toContainText("1 event was erased.");
      expect(await sql(database.url, "SELECT key FROM outbox.event WHERE erased_at IS NOT NULL")).toEqual([{ key: "a%20b" }]);
    });

    test("an erasure counts first, and a stray space is plain to see", async ({ page, database }) => {
      await sql(database.url, "SELECT outbox.enqueue('note', key, '1') FROM unnest($1::text[]) AS key", [["mina", "mina", "jun "]]);
      for (const [typed, stored, events] of [["mina ", "mina", "2 events"], ["jun", "jun ", "1 event"]] as const) {
        await (javaScriptEnabled ? open(page, "/erase") : page.goto("/erase"));
        await page.getByLabel("The key of their events").fill(typed);
        await page.getByRole("button", { name: "See what would be erased" }).click();
        await expect(page.locator(".erasable")).toContainText(`Nothing to erase is stored under the key "${typed}".`);
        await expect(page.getByLabel("Reason")).toHaveCount(0);
        await page.getByRole("link", { name: `"${stored}"` }).click();
        await page.getByLabel("Reason").fill("Request 7");
        await page.getByRole("button", { name: `Erase ${events}` }).click();
        await expect(notice(page)).toContainText(events);
      }
      expect(await sql(database.url, "SELECT key FROM outbox.event WHERE erased_at IS NULL")).toEqual([]);
    });

    test("a member's id leads to that member", async ({ page, request, database }) => {
      const ids = ["a%20b", "a b", "a%2Fb", "a/b", "...", "-", "a?b#c"];
      const data = { name: "Visits", event_type: "visited", member_field: "member_id", points: 1, once_per: "event" };
      await expect(await request.post("/api/v1/mileage/policies", { data })).toBeOK();
      await sql(database.url, ENQUEUE.replace("member.signed_up", "visited"), [ids]);
      await waitForStats(request, { success: ids.length });
      for (const id of ids) {
        await (javaScriptEnabled ? open(page, "/mileage") : page.goto("/mileage"));
        await rows(page).filter({ has: page.getByText(`member ${id}`, { exact: true }) }).getByRole("link").click();
        await expect(page.getByRole("heading", { level: 1 })).toHaveText(`Member ${id}`);
        await page.reload();
        await expect(page.getByRole("heading", { level: 1 })).toHaveText(`Member ${id}`);
      }
    });
  });
}

test("a key with only unrouted events can be erased, and no key cannot", async ({ page, request, database }) => {
  await sql(database.url, `SELECT outbox.enqueue('unwanted', 'mina', '"private"')`);
  await open(page, "/erase");
  await expect(page.getByRole("button", { name: "Erase", exact: true })).toHaveCount(0);
  await expectUsable(page);

  await open(page, "/deliveries?key=mina");
  await page.getByRole("link", { name: "Erase data" }).click();
  await expect(panel(page, "What stays")).toContainText("The key itself");
  await page.getByLabel("Reason").fill("Request 7");
  await page.getByRole("button", { name: "Erase" }).click();
  await expect(notice(page)).toContainText("1 event was erased.");
  await waitForStats(request, { unrouted: 0 });
});

test("an erasure reaches the pages that are open", async ({ page, request, database }) => {
  await request.post("/api/v1/signups", { data: { name: "Private Name", email: "private@example.com" } });
  await sql(
    database.url,
    `SELECT outbox.enqueue('member.signed_up', 'member-1', json_build_object('member_id', 1, 'note', repeat('private ', n)))
     FROM unnest('{1, 1000}'::int[]) AS n`,
  );
  await waitForStats(request, { success: 3 });
  const pages = [];
  for (const path of ["/deliveries/2", "/deliveries/3", "/members", "/members/1"]) {
    const other = await page.context().newPage();
    await open(other, path);
    await pointAway(other);
    await expect(other.getByRole("main")).toContainText("private");
    pages.push(other);
  }

  await expect(await request.post("/api/v1/erasures", { data: { key: "member-1", reason: "Request 7" } })).toBeOK();
  for (const other of pages) {
    await expect(other.getByRole("main")).toContainText("[erased]");
    await expect(other.getByRole("main")).not.toContainText(/private/i);
  }
});
