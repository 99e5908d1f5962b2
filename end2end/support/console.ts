/** What a person does in the console, and where they look. */

import { type FrameLocator, type Page, expect } from "@playwright/test";

/** Opens a page, and waits until it keeps itself up to date. */
export async function open(page: Page, path: string) {
  const response = await page.goto(path);
  await expect(page.locator("span.connection")).toBeVisible();
  return response;
}

export async function goTo(page: Page, tab: string) {
  await page.getByRole("navigation", { name: "Console" }).getByRole("link", { name: tab }).click();
  await expect(page).toHaveTitle(`${tab} · Sendoff`);
  await expect(page.getByRole("navigation", { name: "Console" }).locator("[aria-current]")).toContainText(tab);
}

export async function signUp(page: Page, name: string, email: string) {
  await page.getByLabel("Name").fill(name);
  await page.getByLabel("Email").fill(email);
  await page.getByRole("button", { name: "Sign up", exact: true }).click();
}

export async function switchFault(page: Page, mode: string, destination = "mileage") {
  const button = page.getByRole("group", { name: destination }).getByRole("button", { name: mode });
  await button.click();
  await expect(button).toHaveAttribute("aria-pressed", "true");
}

/** Takes the pointer off the lists, which hold their rows still while it is on them. */
export async function pointAway(page: Page) {
  await page.mouse.move(0, 0);
}

/** Waits until the page has read its data a few more times. */
export async function polls(page: Page, times = 3) {
  for (let seen = 0; seen < times; seen++) {
    await page.waitForResponse((response) => /\/console\/(?!follow-up|\w+-rows)/.test(response.url()));
  }
}

export const count = (within: Page | FrameLocator, status: string) => within.locator(`.count.${status} b`);
export const notice = (page: Page) => page.getByRole("status");
export const panel = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
export const rows = (page: Page) => page.locator("tbody tr");
/** The summary that reloads itself in a browser without JavaScript. */
export const frame = (page: Page) => page.frameLocator("iframe");
