/** What format 2 added: stored destinations, tenants, filters, backfills, amendments and captured tables. */

import { expect } from "@playwright/test";
import type { Client } from "pg";
import type { Call } from "./history";

export interface Site {
  call: Call;
  db: Client;
  receiverUrl: string;
}

const signingSecret = (fill: number) => `whsec_${Buffer.alloc(24, fill).toString("base64")}`;

export const SECRETS = {
  first_secret: signingSecret(1),
  second_secret: signingSecret(2),
  authorization: "Bearer for the fixture",
};

/** A webhook at the receiver's `/name`. */
const define = ({ call, receiverUrl }: Site, name: string, keys: object) =>
  call(`destinations/${name}`, { kind: "webhook", url: `${receiverUrl}/${name}`, ...keys }, "PUT");

const pause = ({ call }: Site, name: string) => call(`destinations/${name}/pause`, Buffer.of());

async function enqueue({ db }: Site, type: string, key: string, payload: object, tenant?: string) {
  await db.query("SELECT outbox.enqueue($1, $2, $3::text, $4)", [type, key, JSON.stringify(payload), { tenant }]);
}

async function quote(site: Site, numbers: number[]) {
  for (const n of numbers) await enqueue(site, "quote.made", "quote", { n });
}

/** The key `stock-1` belongs to the tenant of `shop`, and the other two to a tenant that has no destination. */
async function count(site: Site, numbers: number[], type = "stock.counted") {
  for (const n of numbers) {
    for (const key of [1, 2, 3]) await enqueue(site, type, `stock-${key}`, { n }, key === 1 ? "m-18" : "m-19");
  }
}

async function deliveries({ call }: Site, filter: string, length: number) {
  const list = async () => (await call<{ items: { id: number }[] }>(`deliveries?${filter}`)).items;
  await expect.poll(list).toHaveLength(length);
  return (await list()) as [{ id: number }];
}

/** Under a short retention, `books` loses its delivery of an event that a FAILED one to `partner` keeps. */
export async function purgeOneDelivery(site: Site): Promise<void> {
  await site.db.query("CREATE TABLE public.booked (key text NOT NULL)");
  await define(site, "partner", { types: ["invoice.*"], secret: SECRETS.first_secret });
  await enqueue(site, "invoice.issued", "purged", { n: 1, answer: 400 });
  await deliveries(site, "destination=partner&status=FAILED", 1);
  await expect.poll(async () => (await site.db.query("TABLE public.booked")).rowCount).toBe(1);
  await deliveries(site, "destination=books", 0);
}

/** Gives a token that is limited to a tenant. */
export async function makeDestinations(site: Site): Promise<string> {
  const { call, db } = site;
  await enqueue(site, "invoice.issued", "retained", { n: 1 });
  await deliveries(site, "key=retained&status=SUCCESS", 2);
  await enqueue(site, "invoice.corrected", "amended", { n: 1, answer: 400 });
  await enqueue(site, "invoice.corrected", "amended", { n: 2 });
  const [refused] = await deliveries(site, "key=amended&status=FAILED", 1);
  await pause(site, "partner");
  const types = ["invoice.*", "products.*"];
  await define(site, "partner", { types, secret: "[hidden]" });
  // The overlap of a rotation would run out, while `previous_secrets` signs for ever.
  await define(site, "partner", {
    types,
    secret: SECRETS.second_secret,
    previous_secrets: [SECRETS.first_secret],
    headers: { authorization: SECRETS.authorization },
  });
  const payload = '{"n": 1,  "note": "고침 1.10"}';
  await call(`deliveries/${refused.id}/amend`, { payload, reason: "For the record" });

  await db.query("CREATE TABLE public.products (id integer PRIMARY KEY, price integer, cost integer)");
  await db.query("SELECT outbox.capture('public.products', columns => '{price}')");
  await db.query("INSERT INTO public.products VALUES (1, 100, 60)");

  await define(site, "shop", { types: ["stock.*"], tenant: "m-18" });
  await count(site, [1, 2, 3, 4]);
  await deliveries(site, "destination=shop&status=SUCCESS", 4);
  await pause(site, "shop");

  const body = '{"n": {{ payload.n }}, "key": {{ key }}}';
  await define(site, "even", { types: ["quote.*"], filter: "payload.n is even", body });
  await pause(site, "even");
  await quote(site, [1, 2, 3, 4]);
  await deliveries(site, "destination=even", 2);

  return (await call<{ secret: string }>("tokens", { name: "shop", role: "viewer", tenant: "m-18" })).secret;
}

/** Leaves one backfill a third routed, another not yet listed, and events that await their filter. */
export async function leaveUnfinished(site: Site, stopRelay: () => Promise<void>): Promise<void> {
  const { call, db } = site;
  // While this lock is held, a relay lists a backfill and cannot route it.
  await db.query("SELECT pg_advisory_lock(hashtext('sendoff unrouted'))");
  await define(site, "archive", { types: ["stock.*"], start_from: "earliest" });
  await pause(site, "archive");
  await expect.poll(() => call("destinations/archive/backfills")).toMatchObject({ items: [{ total: 12 }] });
  await stopRelay();
  await db.query("SELECT pg_advisory_unlock_all()");
  // A real part has 4,000 events, which would make the dump too large. This cuts the only part in three.
  await db.query(`
    WITH whole AS (DELETE FROM outbox.backfill_part RETURNING *)
    INSERT INTO outbox.backfill_part (backfill_id, first_pos, positions, event_ids)
    SELECT backfill_id, positions[n], positions[n:n + 3], event_ids[n:n + 3]
    FROM whole, generate_series(1, 12, 4) AS n`);
  await db.query("SELECT outbox.advance_backfill(id) FROM outbox.backfill");
  await count(site, [5]);

  await define(site, "mirror", { types: ["stock.*", "price.*"], start_from: "earliest" });
  await pause(site, "mirror");
  await quote(site, [5, 6, 7, 8]);
  await deliveries(site, "destination=even", 6);

  const { rows } = await db.query(`
    SELECT ARRAY(SELECT total || '/' || routed FROM outbox.backfill WHERE total IS NOT NULL) AS listed,
           (SELECT count(*) FROM outbox.backfill WHERE total IS NULL) AS unlisted,
           (SELECT count(*) FROM outbox.backfill_part) AS parts,
           (SELECT count(*) FROM outbox.unsifted) AS awaiting,
           (SELECT count(*) FROM outbox.turned_down) AS turned_down`);
  expect(rows).toEqual([{ listed: ["12/4"], unlisted: "1", parts: "2", awaiting: "4", turned_down: "2" }]);
}

/** Gives how many events it left unrouted. Each has one destination, so routing draws no new delivery id. */
export async function leaveTail(site: Site): Promise<number> {
  await quote(site, [9, 10]);
  await count(site, [6], "price.changed");
  return 5;
}
