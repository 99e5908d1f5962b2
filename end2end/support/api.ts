/** Sets a scene through the REST API, behind the console's back. */

import { randomUUID } from "node:crypto";
import { type APIRequestContext, expect } from "@playwright/test";

export async function addMembers(request: APIRequestContext, count: number, name = "Demo Member") {
  for (let added = 0; added < count; added++) {
    const data = { name, email: `${randomUUID().slice(0, 8)}@example.com` };
    await expect(await request.post("/api/v1/signups", { data })).toBeOK();
  }
}

export async function setFault(request: APIRequestContext, mode: string, destination = "mileage") {
  await expect(await request.put(`/api/v1/demo/faults/${destination}`, { data: { mode } })).toBeOK();
}

export async function waitForStats(request: APIRequestContext, expected: Record<string, number>) {
  await expect.poll(async (): Promise<unknown> => (await request.get("/api/v1/stats")).json()).toMatchObject(expected);
}

/** Leaves the first deliveries of a new database FAILED, and the fault off again. */
export async function addFailures(request: APIRequestContext, count: number) {
  await setFault(request, "fail");
  await addMembers(request, count);
  await waitForStats(request, { failed: count });
  await setFault(request, "none");
}
