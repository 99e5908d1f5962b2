import { expectUsable } from "../support/axe";
import { rows } from "../support/console";
import { expect, sql, test } from "../support/fixtures";

test.use({ timezoneId: "Asia/Seoul", contextOptions: { reducedMotion: "reduce" } });

test("times are shown and searched in the reader's zone, and UTC is a click away", async ({ page, database }) => {
  await sql(
    database.url,
    `INSERT INTO outbox.event (type, key, payload, created_at)
     VALUES ('member.signed_up', 'early', '[]', '2026-03-01 14:00Z'), ('member.signed_up', 'late', '[]', '2026-03-01 16:00Z')`,
  );
  const attempted = rows(page).locator("time").first();
  await page.goto("/deliveries");
  await expect(page.getByText("Times are in Asia/Seoul.")).toBeVisible();
  await expect(attempted).toHaveAttribute("title", /KST$/);
  // Another program on this host may set a cookie that is not ASCII.
  await page.evaluate(() => (document.cookie = "neighbour=한글"));

  await page.getByText("Search by payload").click();
  await page.getByLabel("From (Asia/Seoul)").fill("2026-03-02");
  await page.getByRole("button", { name: "Filter" }).click();
  await expect(rows(page)).toHaveCount(1);
  expect(new URL(page.url()).searchParams.get("from")).toBe("2026-03-02 00:00:00+09:00");
  await page.reload();
  await expect(page.getByLabel("From (Asia/Seoul)")).toHaveValue("2026-03-02 00:00:00");
  await expectUsable(page);

  await page.getByRole("button", { name: "Show UTC" }).click();
  await expect(attempted).toHaveAttribute("title", /UTC$/);
  await expect(rows(page)).toHaveCount(1);
  await page.getByRole("button", { name: "Show Asia/Seoul" }).click();
  await expect(attempted).toHaveAttribute("title", /KST$/);
  await rows(page).getByRole("link").first().click();
  await expect(page.locator(".timeline")).toContainText("01:00:00.000 KST");
});
