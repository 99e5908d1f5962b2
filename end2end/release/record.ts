/**
 * Records a release for the tests in tests/releases: a database that it made, what it answered about that, and its
 * routes, flags and metrics.
 *
 *     SENDOFF_BIN=path/to/sendoff FORMAT=2 npx playwright test --project release
 *
 * It uses the features of the latest format, so it cannot record an earlier one.
 */

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { hostname, tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { expect, test } from "@playwright/test";
import { Client } from "pg";
import { serve, type Server } from "../support/server";
import { leaveTail, leaveUnfinished, makeDestinations, purgeOneDelivery, SECRETS, type Site } from "./destinations";
import { type Call, makeHistory } from "./history";

const config = (retention: string) => `apps = ["mileage", "hr"]
retention = "${retention}"

[egress]
allow = ["127.0.0.1"]

[[destinations]]
name = "orders"
kind = "webhook"
types = ["order.*"]
url = { env = "ORDERS_URL" }
retry = { first_delay = "1m" }
receipts = { grace = "1s" }

[[destinations]]
name = "books"
kind = "sql"
types = ["invoice.issued"]
statement = "INSERT INTO public.booked (key) VALUES ($1 ->> 'key')"
`;

const PATHS = `stats destinations deliveries?limit=1000 failures unrouted replays audit users tokens members mileage
  mileage/entries mileage/policies members/1/mileage hr/imports hr/imports/2/changes hr/employees directory/users
  captures`;

/** Stands for the receiver's address in the files. The tests put their own receiver's in its place. */
const RECEIVER = "http://receiver.invalid";

/** The key that `serve` gives every instance. */
const SECRET_KEY = Buffer.alloc(32, 1).toString("base64");

const PASSWORD = "a password for the fixture";

function required(name: string): string {
  const value = process.env[name];
  if (value === undefined) throw new Error(`Set ${name}.`);
  return value;
}

const sendoff = (words: string[], input = "") => execFileSync(required("SENDOFF_BIN"), words, { input }).toString();

/** A line for this command and for each under it: its words, a colon, and its flags. */
function flags(words: string[]): string[] {
  const help = sendoff([...words, "--help"]);
  const own = help.match(/(?<=^ +(-\w, )?)--[a-z-]+/gm) ?? [];
  const commands = /^Commands:\n(.+?)\n\n/ms.exec(help)?.[1]?.match(/(?<=^ {2})[a-z-]+/gm) ?? [];
  const below = commands.filter((name) => name !== "help").flatMap((name) => flags([...words, name]));
  return [`${words.join(" ")}: ${own.join(" ")}`, ...below];
}

test("tests/releases", async ({ request }) => {
  const out = join(import.meta.dirname, "../../tests/releases", required("FORMAT"));
  mkdirSync(out, { recursive: true });
  const receiver = createServer((sent, response) => {
    void json(sent).then((payload) => response.writeHead((payload as { answer?: number }).answer ?? 200).end());
  });
  await once(receiver.listen(0, "127.0.0.1"), "listening");
  const receiverUrl = `http://127.0.0.1:${(receiver.address() as AddressInfo).port}`;
  process.env.ORDERS_URL = receiverUrl;
  const save = (name: string, text: string) => {
    const portable = text.replaceAll(`${hostname()}:`, "host:").replaceAll(receiverUrl, RECEIVER);
    writeFileSync(join(out, name), `${portable.trim()}\n`);
  };
  save("sendoff.toml", config("1s"));

  const folder = mkdtempSync(join(tmpdir(), "sendoff-release-"));
  chmodSync(folder, 0o755);
  const configured = ["--config", join(out, "sendoff.toml")];
  const server = await serve(["--only", "console", "--data-dir", join(folder, "data"), ...configured]);
  const url = readFileSync(join(folder, "data/url"), "utf8").trim();
  let relay: Server | undefined;
  const db = new Client(url);
  try {
    await db.connect();
    sendoff(["users", "add", "ada", "--role", "admin", "--password-stdin", "--database-url", url], PASSWORD);
    const token = sendoff(["tokens", "create", "fixture", "--role", "admin", "--database-url", url]).trim();
    const ask = async (path: string, data?: object, method = data ? "POST" : "GET") => {
      const headers = { authorization: `Bearer ${token}` };
      const response = await request.fetch(`${server.address}/${path}`, { method, headers, data });
      expect(response.ok(), `${path}: ${await response.text()}`).toBe(true);
      return response.text();
    };
    const call: Call = async (path, body, method) =>
      JSON.parse((await ask(`api/v1/${path}`, body, method)) || "null") as never;
    const site: Site = { call, db, receiverUrl };

    relay = await serve(["--database-url", url, ...configured]);
    await purgeOneDelivery(site);
    save("sendoff.toml", config("36000d"));
    for (const instance of [server, relay]) instance.signal("SIGHUP");
    const retention = "SELECT FROM outbox.setting WHERE retention_secs > 1";
    await expect.poll(async () => (await db.query(retention)).rowCount).toBe(1);
    await makeHistory(call, db);
    const tenantToken = await makeDestinations(site);
    const metrics = await request.get(`${relay.address}/metrics`, { headers: { authorization: `Bearer ${token}` } });
    save("metrics.txt", await metrics.text());
    await leaveUnfinished(site, relay.stop);

    // A list routes the tail, so the dump comes before the answers.
    const tail = await leaveTail(site);
    const dump = execFileSync("pg_dump", ["--no-owner", "--inserts", url]).toString();
    expect((await db.query("SELECT FROM outbox.tail")).rowCount).toBe(tail);
    save("database.sql", dump.replaceAll(/^(--|\\).*\n/gm, "").replaceAll(/\n{3,}/g, "\n\n"));

    const list = async <T>(path: string) => (await call<{ items: T[] }>(path)).items;
    const deliveries = await list<{ id: number }>("deliveries?limit=1000");
    const names = (await list<{ name: string }>("destinations")).map(({ name }) => `destinations/${name}`);
    const turnedDown = await db.query<{ event_id: string }>("SELECT event_id FROM outbox.turned_down");
    const paths = [
      ...PATHS.split(/\s+/),
      ...names.flatMap((path) => [path, `${path}/versions`, `${path}/backfills`]),
      ...deliveries.map(({ id }) => `deliveries/${id}`),
      ...turnedDown.rows.map(({ event_id }) => `events/${event_id}`),
    ];
    const answers = [];
    for (const path of paths) answers.push(JSON.stringify([path, await call(path)]));
    save("answers.jsonl", answers.join("\n"));
    const logins = { name: "ada", password: PASSWORD, token, tenant_token: tenantToken };
    save("logins.json", JSON.stringify({ ...logins, secret_key: SECRET_KEY, ...SECRETS }));
    save("openapi.json", JSON.stringify(await call("openapi.json")));
    save("flags.txt", flags([]).join("\n"));
  } finally {
    await db.end();
    await relay?.stop();
    await server.stop();
    receiver.close();
    rmSync(folder, { recursive: true });
  }
});
