import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { defineConfig } from "@playwright/test";

/** The system's Chromium, so that the suite downloads no browser. */
function chromium(): string {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const found = process.env.CHROMIUM ?? folders.flatMap((at) => names.map((name) => join(at, name))).find(existsSync);
  if (found === undefined) throw new Error("Install Chromium, or set CHROMIUM to its path.");
  return found;
}

export default defineConfig({
  forbidOnly: true,
  fullyParallel: true,
  workers: 2,
  reporter: "list",
  // These only bound a failure. No test waits for them, and none measures speed.
  timeout: 120_000,
  expect: { timeout: 30_000 },
  use: {
    viewport: { width: 1280, height: 900 },
    screenshot: "only-on-failure",
    launchOptions: { executablePath: chromium(), args: ["--disable-background-networking", "--no-pings"] },
  },
  projects: [
    { name: "console", testDir: "tests" },
    { name: "screenshot", testMatch: "screenshot.ts" },
    { name: "release", testMatch: "release/record.ts" },
  ],
});
