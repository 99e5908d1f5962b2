import type { APIRequestContext, Page } from "@playwright/test";
import { expectUsable } from "../support/axe";
import { setFault, waitForStats } from "../support/api";
import { notice, open, panel, rows } from "../support/console";
import { expect, sql, test } from "../support/fixtures";

const HEADER = "employee_no,name,email,department,is_admin\n";
/** 김서연, in EUC-KR. */
const KOREAN_NAME = Buffer.from("b1e8bcadbfac", "hex");

async function upload(page: Page, name: string, buffer: Buffer) {
  await page.getByLabel("CSV or xlsx file").setInputFiles({ name, mimeType: "text/csv", buffer });
  await page.getByRole("button", { name: "Preview the changes" }).click();
}

async function importSample(request: APIRequestContext, name: string) {
  const data = await (await request.get(`/api/v1/demo/rosters/${name}`)).body();
  await expect(await request.post(`/api/v1/hr/imports?file_name=${name}`, { data })).toBeOK();
}

for (const javaScriptEnabled of [true, false]) {
  test.describe(javaScriptEnabled ? "with JavaScript" : "without JavaScript", () => {
    test.use({ javaScriptEnabled });

    test("an upload is refused beside its field, then previewed, then applied", async ({ page, request }) => {
      await (javaScriptEnabled ? open(page, "/hr") : page.goto("/hr"));
      const file = page.getByLabel("CSV or xlsx file");
      await page.getByRole("button", { name: "Preview the changes" }).click();
      await expect(file).toHaveAccessibleDescription("Choose a CSV or xlsx file.");

      const line = [Buffer.from(`${HEADER}007,`), KOREAN_NAME, Buffer.from(",kim@example.com,<b>R&D</b>,Y\n")];
      await upload(page, "명단.csv", Buffer.concat(line));
      await expect(file).toHaveAccessibleDescription(/UTF-8/);

      await page.getByLabel("Encoding").selectOption("euc-kr");
      await upload(page, "faulty.csv", Buffer.from(`${HEADER}007,Kim,nobody,Sales,Y\n`));
      await expect(file).toHaveAccessibleDescription(/row 2/i);
      await expect(page.getByLabel("Encoding")).toHaveValue("euc-kr");

      await upload(page, "명단.csv", Buffer.concat(line));
      await expect(page.getByRole("heading", { level: 1 })).toHaveText("명단.csv");
      await expect(rows(page)).toContainText(["김서연"]);
      await expect(rows(page)).toContainText(["<b>R&D</b>"]);
      expect(await (await request.get("/api/v1/stats")).json()).toMatchObject({ pending: 0, success: 0 });

      await page.getByRole("button", { name: "Apply 1 change" }).click();
      await expect(notice(page)).toContainText("was applied. 1 registered.");
      await expect(rows(page).locator(".badge")).toHaveText(["APPLIED", "FAILED", "FAILED"]);
      await waitForStats(request, { success: 1 });
      await page.getByRole("link", { name: "HR and directory" }).click();
      await expect(page.locator(".verdict")).toContainText("The directory equals HR");
      await expect(rows(page)).toContainText(["Equal"]);
    });

    test("unknown columns are mapped beside their values, and then remembered", async ({ page, request }) => {
      const roster = Buffer.from("Nro,Nimi,Email,Department,Palkka\n7,Aino Aho,aino@example.com,Myynti,4000\n");
      await (javaScriptEnabled ? open(page, "/hr") : page.goto("/hr"));
      await upload(page, "staff.csv", roster);
      await expect(page.locator(".callout")).toContainText("has no column for employee number");
      await expect(panel(page, "How the file was read")).toContainText("Aino Aho");
      await page.getByLabel("A (Nro)").selectOption("employee_no");
      await page.getByLabel("B (Nimi)").selectOption("name");
      await page.getByRole("button", { name: "Preview with these columns" }).click();
      await expect(rows(page)).toContainText(["Aino Aho"]);
      await expect(panel(page, "How the file was read")).toContainText("Name from B (Nimi)");

      await page.getByRole("button", { name: "Apply 1 change" }).click();
      await expect(notice(page)).toContainText("was applied. 1 registered.");
      await expect(await request.post("/api/v1/hr/imports", { data: roster })).toBeOK();
    });

    test("a held mass removal waits for a person, who sees whom it removes", async ({ page, request }) => {
      await importSample(request, "monday.csv");
      await importSample(request, "cut-short.csv");
      await (javaScriptEnabled ? open(page, "/hr") : page.goto("/hr"));
      await expect(page.locator(".verdict")).toContainText("It would remove 8 of 10 employees");
      await page.getByRole("link", { name: "Review" }).click();
      await page.getByRole("link", { name: "Removed" }).click();
      await expect(rows(page)).toHaveCount(8);
      await page.getByRole("button", { name: "Cancel" }).click();
      await expect(page.locator(".callout")).toContainText(/Cancelled by \w+\. Nothing was changed\./);

      await page.getByRole("link", { name: "HR sync" }).click();
      await page.getByRole("button", { name: "cut-short.csv" }).click();
      await page.getByRole("button", { name: "Apply, and remove 8 employees" }).click();
      await expect(notice(page)).toContainText("1 modified, 8 removed");
      await waitForStats(request, { success: 19 });
    });
  });
}

test("the two sides show where they differ until the directory catches up", async ({ page, request }) => {
  await importSample(request, "monday.csv");
  await waitForStats(request, { success: 10 });
  await setFault(request, "outage", "directory");
  await open(page, "/hr");
  await page.getByRole("button", { name: "tuesday.csv" }).click();
  await expect(rows(page).filter({ hasText: "00103" }).locator("mark")).toHaveText(["Sales, EMEA", "Marketing"]);
  await expectUsable(page);
  await page.getByRole("button", { name: "Apply 5 changes" }).click();
  await expect(panel(page, "Imports").locator(".badge")).toHaveText(["APPLIED", "APPLIED"]);
  await expectUsable(page);

  await page.getByRole("link", { name: "HR and directory" }).click();
  await expect(page.locator(".verdict")).toContainText("The directory differs from HR");
  await expect(rows(page).filter({ hasText: "00105" })).toContainText("Only in directory");
  await expect(rows(page).filter({ hasText: "00111" })).toContainText("Only in HR");
  await expect(rows(page).filter({ hasText: "00104" }).locator("mark")).toHaveText(["보안팀", "개발팀"]);
  await expectUsable(page);

  await page.getByRole("button", { name: "Switch off" }).click();
  await expect(page.locator(".verdict")).toContainText("Both hold the same 10 employees.");
  await expect(page.locator("mark")).toHaveCount(0);
  await page.getByLabel("Number").fill("0011");
  await page.getByRole("button", { name: "Find" }).click();
  await expect(rows(page)).toContainText(["00110", "00111"]);
  await expect(rows(page)).toHaveCount(2);
});

test("a parked record shows its reason, and can be retried or discarded", async ({ page, database }) => {
  await open(page, "/inbox");
  await expect(page.getByText("Nothing is parked")).toBeVisible();
  // The test plays the consumer, which parks two records and later applies the one that it is asked to retry.
  await sql(
    database.url,
    `INSERT INTO outbox.parked_record (consumer, fingerprint, origin, header_names, header_values, value, error)
     SELECT 'billing', int4send(n), 'orders/0@' || n, '{}', '{}', '<b>{oops', 'not <i>JSON</i>'
     FROM generate_series(1, 2) n`,
  );
  const record = (id: number) => page.getByRole("listitem").filter({ hasText: `Record ${id}` });
  await expect(record(1)).toContainText("not <i>JSON</i>");
  await record(2).getByText("Show the record").click();
  await expect(record(2).locator("pre")).toHaveText("<b>{oops");
  await expectUsable(page);

  await record(2).getByRole("button", { name: "Discard 1 record" }).click();
  await expect(notice(page)).toContainText("Give a reason");
  await record(2).getByLabel("Reason").fill("A test message");
  await record(2).getByRole("button", { name: "Discard 1 record" }).click();
  await expect(notice(page)).toContainText("Record 2 was discarded.");

  await record(1).getByRole("button", { name: "Retry" }).click();
  await expect(notice(page)).toContainText("Record 1 will be retried as soon as its consumer can.");
  await expect(record(1)).toContainText("RETRYING");
  expect(await sql(database.url, "DELETE FROM outbox.parked_record WHERE is_retrying RETURNING origin")).toEqual([
    { origin: "orders/0@1" },
  ]);
  await page.mouse.move(0, 0);
  await expect(page.getByText("Nothing is parked")).toBeVisible();
});
