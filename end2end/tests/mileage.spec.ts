import type { Page, Route } from "@playwright/test";
import { addMembers, setFault, waitForStats } from "../support/api";
import { expectUsable } from "../support/axe";
import { frame, notice, open, panel, pointAway, rows } from "../support/console";
import { expect, sql, test } from "../support/fixtures";

async function fill(page: Page, fields: Record<string, string>) {
  for (const [label, text] of Object.entries(fields)) await page.getByLabel(label, { exact: true }).fill(text);
}

async function click(page: Page, name: string) {
  await page.getByRole("button", { name, exact: true }).first().click();
  await pointAway(page);
}

for (const javaScriptEnabled of [true, false]) {
  test.describe(javaScriptEnabled ? "with JavaScript" : "without JavaScript", () => {
    test.use({ javaScriptEnabled });
    const visit = (page: Page, path: string) => (javaScriptEnabled ? open(page, path) : page.goto(path));

    test("a policy is saved, earns, is changed and is ended", async ({ page, request, database }) => {
      await visit(page, "/mileage/policies");
      await page.getByRole("link", { name: "New policy" }).click();
      await fill(page, { Name: "Orders", "Event type": "order.completed", "Field with the member's id": "customer" });
      await fill(page, { Points: "two", "For every (optional)": "1,000", "Of the field (optional)": "total" });
      await click(page, "Save the policy");
      await expect(page.getByText("Enter a whole number")).toBeVisible();
      if (javaScriptEnabled) await expectUsable(page);
      await fill(page, { Points: "2", "Days until points expire": "30" });
      await click(page, "Save the policy");
      await expect(rows(page).first()).toContainText("2 points for every 1,000 of total, once per event");
      await expect(rows(page).first()).toContainText("In force");

      const enqueue = `SELECT outbox.enqueue('order.completed', NULL, '{"customer": "김/100%", "total": 25000}')`;
      await sql(database.url, enqueue);
      await waitForStats(request, { success: 1 });
      await visit(page, "/deliveries/1");
      await panel(page, "Timeline").getByRole("link", { name: "50 points credited" }).click();
      await expect(page.getByRole("heading", { level: 1 })).toHaveText("Member 김/100%");
      await expect(panel(page, "Balance")).toContainText("50 points on");

      await visit(page, "/mileage/policies/2");
      await fill(page, { Points: "4" });
      await click(page, "Save a new version");
      await expect(rows(page).first()).toContainText("4 points for every 1,000 of total");
      await visit(page, "/mileage/policies/2");
      await click(page, "End it…");
      await click(page, "End the policy");
      await expect(rows(page)).toHaveCount(3);
      await sql(database.url, enqueue);
      await waitForStats(request, { success: 2 });
      await visit(page, "/mileage/unearned");
      await expect(rows(page)).toContainText(["No policy for order.completed was in force"]);
    });

    test("a timed version shows what it will pay, and is saved at the second click", async ({ page }) => {
      await visit(page, "/mileage/policies/1");
      await fill(page, { Points: "3000", "From (UTC)": "2100-01-01T00:00", "Until (UTC)": "2100-02-01T00:00" });
      await click(page, "Save a new version");
      await expect(page.locator(".forecast")).toContainText("From 2100-02-01 00:00 UTC: member.signed_up earns nothing.");
      await expect(rows(page)).toHaveCount(1);
      await click(page, "Save a new version");
      await expect(rows(page)).toContainText(["In force", "Scheduled"]);
    });

    test("a member is found by name", async ({ page, request }) => {
      await request.post("/api/v1/signups", { data: { name: "김민준", email: "minjun@example.com" } });
      await request.post("/api/v1/signups", { data: { name: "Ada", email: "ada@example.com" } });
      await visit(page, "/members");
      await page.getByRole("textbox", { name: "Search" }).fill("민준");
      await click(page, "Find");
      await expect(rows(page)).toHaveCount(1);
      await expect(rows(page)).toContainText("id 1");
      await page.getByRole("textbox", { name: "Search" }).fill("nobody");
      await click(page, "Find");
      await expect(page.getByText("The search for “nobody” found nobody.")).toBeVisible();
    });

    test("points are owed, credited, spent, adjusted and reversed", async ({ page, request }) => {
      await setFault(request, "outage");
      await addMembers(request, 2);
      await visit(page, "/");
      await expect((javaScriptEnabled ? page : frame(page)).getByText("2 members are owed 2,000 points.")).toBeVisible();
      await setFault(request, "none");
      await waitForStats(request, { success: 2 });

      await visit(page, "/mileage");
      await fill(page, { "Member's id, ours or another system's": "1" });
      await click(page, "Open");
      const balance = panel(page, "Balance").locator(".figure");
      for (const left of ["600 points", "200 points"]) {
        await fill(page, { "Points to spend": "400" });
        await click(page, "Spend");
        await expect(balance).toHaveText(left);
      }
      await fill(page, { "Points to spend": "400" });
      await click(page, "Spend");
      await expect(page.getByText("The member has 200 points, which does not cover 400 points.")).toBeVisible();
      await fill(page, { "Points to add, or take away": "-50", Reason: "<b>Miscounted</b>" });
      await click(page, "Adjust");
      await expect(panel(page, "Ledger")).toContainText("<b>Miscounted</b>");

      await click(page, "Reverse…");
      await page.getByRole("textbox", { name: "Why" }).fill("It was right");
      await click(page, "Reverse it");
      await expect(notice(page)).toContainText("It leaves 200 points.");
      await expect(panel(page, "Ledger")).toContainText("Reversal of #5");
      await visit(page, "/mileage");
      await expect(panel(page, "Totals").locator("b")).toHaveText(["2,000", "800", "0", "1,200"]);
      if (javaScriptEnabled) await expectUsable(page);
    });
  });
}

test.describe("over a line that drops", () => {
  test.use({ expectedErrors: /ERR_FAILED/ });

  test("a spend whose reply was lost is charged once, whatever happens before the second click", async ({ page, request }) => {
    await addMembers(request, 1);
    await waitForStats(request, { success: 1 });
    await open(page, "/members/1");
    const loseReply = async (route: Route) => {
      await route.fetch();
      await route.abort();
    };
    await page.route("**/console/spend", loseReply, { times: 1 });
    await fill(page, { "Points to spend": "400" });
    await click(page, "Spend");
    await expect(notice(page)).toContainText("The action may not have happened.");
    await page.getByRole("link", { name: "Dismiss" }).click();
    await fill(page, { "Points to add, or take away": "5", Reason: "Meanwhile" });
    await click(page, "Adjust");
    await expect(notice(page)).toContainText("It leaves 605 points.");

    await click(page, "Spend");
    await expect(notice(page)).toContainText("was already recorded. The balance is 605 points.");
    await fill(page, { "Points to spend": "400" });
    await click(page, "Spend");
    await expect(notice(page)).toContainText("It leaves 205 points.");
  });
});
