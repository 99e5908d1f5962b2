import AxeBuilder from "@axe-core/playwright";
import { type Page, expect } from "@playwright/test";

/** Checks the page in both colour schemes, and at the width of a phone. */
export async function expectUsable(page: Page) {
  for (const [colorScheme, width] of [
    ["light", 1280],
    ["dark", 390],
  ] as const) {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    await page.setViewportSize({ width, height: 900 });
    const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
    const found = violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}`));
    expect.soft(found, `${page.url()} in ${colorScheme}`).toEqual([]);
    const overflow = await page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
    expect.soft(overflow, `${page.url()} scrolls sideways at ${width} px`).toBeLessThanOrEqual(0);
    const spilled = await page
      .locator("figcaption")
      .evaluateAll((all) => all.filter((one) => one.scrollWidth > one.clientWidth).map((one) => one.textContent));
    expect.soft(spilled, `${page.url()} has captions wider than their charts at ${width} px`).toEqual([]);
  }
}
