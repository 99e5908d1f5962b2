/** `npm run screenshot` takes the README's picture of the real console, after five minutes of demo traffic. */

import { join } from "node:path";
import { addMembers, setFault } from "./support/api";
import { count, open, pointAway } from "./support/console";
import { expect, test } from "./support/fixtures";

test.use({ viewport: { width: 1320, height: 862 }, deviceScaleFactor: 2 });

test("docs/console.png", async ({ page, request }) => {
  test.setTimeout(400_000);
  const start = Date.now();
  for (let second = 0; second < 280; second = (Date.now() - start) / 1000) {
    await setFault(request, second > 150 && second < 200 ? "flaky" : "none");
    const signups = Math.round(6 + 3 * Math.sin(second / 22) + 3 * Math.random());
    await Promise.all([addMembers(request, signups), page.waitForTimeout(1000)]);
  }
  await open(page, "/");
  await page.getByRole("button", { name: "A mix" }).click();
  await expect(page.getByText("40 of 40 signed up")).toBeVisible();
  await expect(count(page, "pending")).toHaveText("0");
  await pointAway(page);
  await page.screenshot({ path: join(import.meta.dirname, "../docs/console.png") });
});
