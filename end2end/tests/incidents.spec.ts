import { addFailures } from "../support/api";
import { expectUsable } from "../support/axe";
import { notice, open, panel } from "../support/console";
import { expect } from "../support/fixtures";
import { links, test } from "../support/slack";

test("an incident shows how far each message got, until it is resolved", async ({ page, request, slack }) => {
  await open(page, "/incidents");
  await expect(page.getByRole("heading", { name: "No incident is open" })).toBeVisible();
  await expectUsable(page);

  slack.status = 410;
  await addFailures(request, 1);
  const incident = page.getByRole("list", { name: "Incidents" }).getByRole("listitem");
  await expect(incident).toContainText("1 delivery to mileage FAILED");
  await expect(incident).toContainText("Opening not sent");
  await expect(panel(page, "Channels")).toContainText("channel_is_archived");
  slack.status = 200;
  await expectUsable(page);
  await expect(incident).toContainText("Opening sent", { timeout: 40_000 });

  await open(page, links(slack.messages[0])[0] ?? "");
  await page.getByRole("button", { name: "Retry", exact: true }).click();
  await expect(notice(page)).toContainText("was delivered");
  await open(page, "/incidents");
  await expect(incident).toContainText("RESOLVED");
  await expect(incident).toContainText("Recovery sent");
  expect(slack.messages).toHaveLength(2);
  await expectUsable(page);
});

for (const javaScriptEnabled of [true, false]) {
  test.describe(javaScriptEnabled ? "with JavaScript" : "without JavaScript", () => {
    test.use({ javaScriptEnabled });

    test("a test alert reports the channel's answer", async ({ page, slack }) => {
      await page.goto("/incidents");
      const button = page.getByRole("button", { name: "Send a test alert" });
      await button.click();
      await expect(notice(page)).toContainText("The test alert was sent to slack.");
      expect(slack.messages.filter((text) => text.includes("This is a test alert"))).toHaveLength(1);

      slack.status = 410;
      await button.click();
      await expect(notice(page)).toContainText("Not sent to slack: The webhook answered 410");
    });
  });
}
