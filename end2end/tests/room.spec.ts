import type { Locator } from "@playwright/test";
import { expect, sql, test, TOKEN } from "../support/fixtures";

const NAME = "partner-billing-webhook";

test.use({
  timezoneId: "Asia/Seoul",
  config: `
    [[destinations]]
    name = "${NAME}"
    kind = "webhook"
    types = ["order.*"]
    url = "http://127.0.0.1:1/"
    filter = "payload.total > 1"`,
});

async function expectWhole(text: Locator) {
  await expect(text).toBeVisible();
  await expect
    .poll(() => text.evaluate((it) => it.scrollWidth <= it.clientWidth && it.scrollHeight <= it.clientHeight + 1))
    .toBe(true);
}

for (const width of [1280, 390]) {
  test(`names, types, times and the verdict are not cut at ${String(width)} px`, async ({ page, database }) => {
    await sql(
      database.url,
      `SELECT outbox.enqueue('order.payment_confirmed', repeat('long-key-', 20), '{"total": "text"}'),
              outbox.enqueue('nobody.takes.this', 'a', '{}')`,
    );
    await page.setViewportSize({ width, height: 900 });
    await page.goto("/deliveries?from=2026-03-01T15:00:00Z");
    await expectWhole(page.getByLabel("From (Asia/Seoul)"));
    await expectWhole(page.getByText("From (Asia/Seoul)"));
    await expectWhole(page.locator(".deliveries .subject"));

    const viewer = `${TOKEN}_viewer`;
    const insert = `INSERT INTO outbox.token (name, role, sees_data, digest, created_by)
                    VALUES ('viewer', 'viewer', false, sha256($1), 'tests')`;
    await sql(database.url, insert, [Buffer.from(viewer)]);
    await page.setExtraHTTPHeaders({ authorization: `Bearer ${viewer}` });
    await page.goto("/");
    await expect(page.getByRole("button", { name: /^Pause/ })).toHaveCount(0);
    await expect(page.locator(".verdict")).toContainText("Also, 1 event matched no destination.");
    for (const selector of [".verdict p", ".destinations .subject", "td.destination"]) {
      await expectWhole(page.locator(selector).first());
    }
  });
}
