import { randomUUID } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { test as base, expect } from "@playwright/test";
import pg from "pg";
import { Proxy } from "./proxy";
import { type Server, serve, serveDemo } from "./server";

export async function sql<Row extends pg.QueryResultRow>(url: string, text: string, values: unknown[] = []) {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query<Row>(text, values)).rows;
  } finally {
    await client.end();
  }
}

/** An admin's token, which every request carries unless a test sets `extraHTTPHeaders`. The demo ignores it. */
export const TOKEN = "sendoff_for_tests";

interface Database {
  url: string;
  /** The server reaches the database through this. */
  proxy: Proxy;
  proxiedUrl: string;
}

interface Fixtures {
  /** The text of a config file. Without one, the server runs as the demo. */
  config: string | undefined;
  /** The text of a config file for the demo. */
  demoConfig: string;
  /** Matches the browser's complaints that a test brings about on purpose. */
  expectedErrors: RegExp | undefined;
  database: Database;
  sendoff: Server;
}

/** Each test gets a server and a database of its own, and fails on any error in the browser's console. */
export const test = base.extend<Fixtures, { clusterUrl: string }>({
  config: [undefined, { option: true }],
  demoConfig: ["", { option: true }],
  expectedErrors: [undefined, { option: true }],
  extraHTTPHeaders: { authorization: `Bearer ${TOKEN}` },

  // A demo is the easiest way to a running PostgreSQL.
  clusterUrl: [
    async ({}, use) => {
      const demo = await serveDemo();
      // No test crashes it, and the databases of finished tests need no care.
      for (const name of ["fsync", "autovacuum"]) await sql(demo.databaseUrl, `ALTER SYSTEM SET ${name} = off`);
      await sql(demo.databaseUrl, "SELECT pg_reload_conf()");
      await use(demo.databaseUrl);
      await demo.stop();
    },
    { scope: "worker" },
  ],

  database: async ({ clusterUrl }, use) => {
    const name = `test_${randomUUID().replaceAll("-", "")}`;
    await sql(clusterUrl, `CREATE DATABASE ${name}`);
    const url = new URL(clusterUrl);
    url.pathname = name;
    const proxy = new Proxy(Number(url.port));
    const proxied = new URL(url);
    proxied.port = String(await proxy.listen());
    await use({ url: url.href, proxy, proxiedUrl: proxied.href });
    proxy.close();
  },

  sendoff: async ({ database, config, demoConfig }, use, info) => {
    const file = info.outputPath("sendoff.toml");
    await writeFile(file, config ?? demoConfig);
    const mode = config === undefined ? ["--demo"] : [];
    const server = await serve([...mode, "--config", file, "--database-url", database.proxiedUrl]);
    if (config !== undefined) {
      const insert = `INSERT INTO outbox.token (name, role, sees_data, digest, created_by)
                      VALUES ('tests', 'admin', true, sha256($1), 'tests')`;
      await sql(database.url, insert, [Buffer.from(TOKEN)]);
    }
    await use(server);
    database.proxy.restore();
    await server.stop();
    if (info.status !== info.expectedStatus) await info.attach("server log", { body: server.log() });
  },

  baseURL: async ({ sendoff }, use) => {
    await use(sendoff.address);
  },

  page: async ({ page, expectedErrors }, use) => {
    const errors: string[] = [];
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("console", (message) => {
      if (["error", "warning"].includes(message.type())) errors.push(message.text());
    });
    await use(page);
    expect(errors.filter((error) => expectedErrors?.test(error) !== true)).toEqual([]);
  },
});

export { expect };
