import { addFailures, addMembers, setFault, waitForStats } from "../support/api";
import { expectUsable } from "../support/axe";
import { open, signUp } from "../support/console";
import { expect, test } from "../support/fixtures";

test.use({ expectedErrors: /status of 404/ });

test("empty pages and refused forms pass axe, and fit a phone", async ({ page }) => {
  for (const path of ["/", "/deliveries", "/incidents", "/nowhere", "/hr", "/members"]) {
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
