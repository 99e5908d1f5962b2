/** Gives a new installation some of everything that Sendoff stores, and leaves work open behind paused destinations. */

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import type { Client } from "pg";

export type Call = <T = unknown>(path: string, body?: object | Buffer, method?: string) => Promise<T>;

interface Row {
  id: number;
  event_id: string;
}

const roster = (day: number) => readFileSync(join(import.meta.dirname, `../../tests/hr/rosters/day${day}.csv`));

export async function makeHistory(call: Call, db: Client): Promise<void> {
  /** Numbers a key's events from 1. The receiver answers each with the status in its payload. */
  const enqueue = async (key: string, answers: number[], type = "order.placed") => {
    for (const [index, answer] of answers.entries()) {
      const payload = `{"n": ${index + 1},  "answer": ${answer}, "note": "주문 1.10"}`;
      await db.query("SELECT outbox.enqueue($1, $2, $3::text, $4, idempotency_key => $5)", [
        type,
        key,
        payload,
        { tenant: "m-17" },
        `${key}/${index}`,
      ]);
    }
  };
  const rows = async (filter: string, count: number) => {
    const list = async () => (await call<{ items: Row[] }>(`deliveries?${filter}`)).items;
    await expect.poll(list).toHaveLength(count);
    return (await list()).reverse() as [Row, Row, ...Row[]];
  };
  const reason = "For the record";

  await db.query("SELECT outbox.enqueue('nobody.listens', 'lonely', '{}')");
  for (const name of ["Ada", "하늘"]) await call("signups", { name, email: `${name.length}@example.com` });
  await call("mileage/policies", {
    name: "Reviews",
    event_type: "review.written",
    member_field: "member",
    points: 50,
    once_per: "event",
    expires_after_days: 36_000,
  });
  await db.query(`SELECT outbox.enqueue('review.written', 'member-1', '{"member": 1}')`);
  await rows("destination=mileage&status=SUCCESS", 3);
  const spend = await call<Row>("members/1/mileage/spends", { points: 300, idempotency_key: "coffee" });
  await call(`mileage/entries/${spend.id}/reversal`, { idempotency_key: "refund", reason });
  await call("members/2/mileage/adjustments", { points: -100, idempotency_key: "mistake", reason });
  await call("hr/imports?file_name=day1.csv", roster(1));
  await rows("destination=directory&status=SUCCESS", 6);

  await enqueue("done", [200, 200, 200]);
  const [applied, givenUp] = await rows("key=done&receipt=overdue", 3);
  await call("receipts", { destination: "orders", receipts: [{ event_id: applied.event_id }] });
  await call(`deliveries/${givenUp.id}/give-up-receipt`, { reason });
  await call("replays", { action: "resend", ids: [applied.id] });
  await rows("key=done&status=SUCCESS", 4);
  await enqueue("discarded", [400]);
  await call(`deliveries/${(await rows("key=discarded&status=FAILED", 1))[0].id}/discard`, { reason });
  await enqueue("failed", [400, 200, 200]);
  for (let key = 1; key <= 8; key++) await enqueue(`replayed-${key}`, [400, 200], "order.disputed");
  await rows("destination=orders&status=FAILED", 9);
  await enqueue("backoff", [500, 200, 200]);
  await rows("error=500", 1);
  await enqueue("outage", [401, 200]);
  await rows("error=401", 1);

  for (const name of ["orders", "mileage", "directory"]) await call(`destinations/${name}/pause`, Buffer.of());
  await enqueue("ready", [200, 200, 200]);
  const delayed = "SELECT outbox.enqueue('order.placed', $1, '{\"n\": 1}', delay => $2)";
  await db.query(delayed, ["soon", "1 minute"]);
  await db.query(delayed, ["far", "500 years"]);
  await call("signups", { name: "Grace", email: "grace@example.com" });
  await call("hr/imports?file_name=day2.csv&confirm=true", roster(2));
  const replay = await call<Row>("replays", { action: "retry", filter: { type: "order.disputed" }, trial: 3 });
  await expect.poll(() => call(`replays/${replay.id}`)).toMatchObject({ released: 3 });
}
