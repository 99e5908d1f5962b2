import AxeBuilder from "@axe-core/playwright";
import type { Page } from "@playwright/test";
import { addFailures, addMembers, setFault, waitForStats } from "../support/api";
import { open, signUp } from "../support/console";
import { expect, test } from "../support/fixtures";

test.use({ expectedErrors: /status of 404/, contextOptions: { reducedMotion: "reduce" } });

/** Checks the page in both colour schemes, and at the width of a phone. */
async function expectUsable(page: Page) {
  for (const [colorScheme, width] of [
    ["light", 1280],
    ["dark", 390],
  ] as const) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 900 });
    const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
    const found = violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}`));
    expect.soft(found, `${page.url()} in ${colorScheme}`).toEqual([]);
    const overflow = await page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
    expect.soft(overflow, `${page.url()} scrolls sideways at ${width} px`).toBeLessThanOrEqual(0);
  }
}

test("empty pages and refused forms pass axe, and fit a phone", async ({ page }) => {
  for (const path of ["/", "/deliveries", "/nowhere", "/members"]) {
    await open(page, path);
    await expectUsable(page);
  }
  await signUp(page, "", "nobody");
  await expect(page.getByText("Enter a name.")).toBeVisible();
  await expectUsable(page);
});

test("full pages pass axe, and fit a phone", async ({ page, request }) => {
  await addFailures(request, 1);
  await addMembers(request, 1, "W".repeat(100));
  await waitForStats(request, { success: 1 });
  await setFault(request, "outage");
  await addMembers(request, 1);

  for (const path of ["/", "/deliveries", "/deliveries/1", "/members", "/members/2"]) {
    await open(page, path);
    await expectUsable(page);
  }
});
