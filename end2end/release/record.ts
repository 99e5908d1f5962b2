/**
 * Records a release for the tests in tests/releases: a database that it made, what it answered about that, and its
 * routes, flags and metrics.
 *
 *     SENDOFF_BIN=path/to/sendoff FORMAT=1 npx playwright test --project release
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
import { serve } from "../support/server";
import { type Call, makeHistory } from "./history";

const CONFIG = `apps = ["mileage", "hr"]
retention = "36000d"

[[destinations]]
name = "orders"
kind = "webhook"
types = ["order.*"]
url = { env = "ORDERS_URL" }
retry = { first_delay = "1m" }
receipts = { grace = "1s" }
`;

const PATHS = `stats destinations deliveries?limit=1000 failures unrouted replays audit users tokens members mileage
  mileage/entries mileage/policies members/1/mileage hr/imports hr/imports/2/changes hr/employees directory/users`;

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
  const save = (name: string, text: string) => {
    writeFileSync(join(out, name), `${text.replaceAll(`${hostname()}:`, "host:").trim()}\n`);
  };
  const receiver = createServer((sent, response) => {
    void json(sent).then((payload) => response.writeHead((payload as { answer: number }).answer).end());
  });
  await once(receiver.listen(0, "127.0.0.1"), "listening");
  process.env.ORDERS_URL = `http://127.0.0.1:${(receiver.address() as AddressInfo).port}`;
  save("sendoff.toml", CONFIG);

  const folder = mkdtempSync(join(tmpdir(), "sendoff-release-"));
  chmodSync(folder, 0o755);
  const server = await serve(["--data-dir", join(folder, "data"), "--config", join(out, "sendoff.toml")]);
  const url = readFileSync(join(folder, "data/url"), "utf8").trim();
  const db = new Client(url);
  try {
    await db.connect();
    sendoff(["users", "add", "ada", "--role", "admin", "--password-stdin", "--database-url", url], PASSWORD);
    const token = sendoff(["tokens", "create", "fixture", "--role", "admin", "--database-url", url]).trim();
    const ask = async (path: string, data?: object) => {
      const [method, headers] = [data ? "POST" : "GET", { authorization: `Bearer ${token}` }];
      const response = await request.fetch(`${server.address}/${path}`, { method, headers, data });
      expect(response.ok(), `${path}: ${await response.text()}`).toBe(true);
      return response.text();
    };
    const call: Call = async (path, body) => JSON.parse((await ask(`api/v1/${path}`, body)) || "null") as never;
    await makeHistory(call, db);

    const { items } = await call<{ items: { id: number }[] }>("deliveries?limit=1000");
    const answers = [];
    for (const path of [...PATHS.split(/\s+/), ...items.map(({ id }) => `deliveries/${id}`)]) {
      answers.push(JSON.stringify([path, await call(path)]));
    }
    save("answers.jsonl", answers.join("\n"));
    const dump = execFileSync("pg_dump", ["--no-owner", "--inserts", url]).toString();
    save("database.sql", dump.replaceAll(/^(--|\\).*\n/gm, "").replaceAll(/\n{3,}/g, "\n\n"));
    save("logins.json", JSON.stringify({ name: "ada", password: PASSWORD, token }));
    save("openapi.json", JSON.stringify(await call("openapi.json")));
    save("metrics.txt", await ask("metrics"));
    save("flags.txt", flags([]).join("\n"));
  } finally {
    await db.end();
    await server.stop();
    receiver.close();
    rmSync(folder, { recursive: true });
  }
});
