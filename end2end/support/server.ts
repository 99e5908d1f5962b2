import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmod, mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";

const BINARY = resolve(process.env.SENDOFF_BIN ?? join(import.meta.dirname, "../../target/debug/sendoff"));

export interface Server {
  address: string;
  log: () => string;
  /** What it has written to standard output. */
  printed: () => string;
  signal: (signal: NodeJS.Signals) => void;
  stop: () => Promise<void>;
}

/** Runs `sendoff serve` on a free port, and waits for it to print its address. */
export async function serve(args: string[]): Promise<Server> {
  const env = { ...process.env, SENDOFF_SECRET_KEY: Buffer.alloc(32, 1).toString("base64") };
  const child = spawn(BINARY, ["serve", "--listen", "127.0.0.1:0", ...args], { env, stdio: ["ignore", "pipe", "pipe"] });
  let log = "";
  child.stderr.on("data", (chunk: Buffer) => (log += chunk.toString()));
  let printed = "";
  child.stdout.on("data", (chunk: Buffer) => (printed += chunk.toString()));
  await once(child, "spawn");
  const exited = once(child, "exit");
  const stop = async () => {
    child.kill("SIGCONT");
    child.kill("SIGTERM");
    await exited;
  };
  for await (const line of createInterface(child.stdout)) {
    const address = /http:\/\/127\.0\.0\.1:\d+/.exec(line)?.[0];
    if (address !== undefined) {
      child.stdout.resume();
      return { address, log: () => log, printed: () => printed, signal: (signal) => child.kill(signal), stop };
    }
  }
  throw new Error(`${BINARY} ended before it was ready:\n${log}`);
}

/** The demo as a newcomer starts it, with a PostgreSQL of its own. */
export async function serveDemo(): Promise<Server & { databaseUrl: string }> {
  const folder = await mkdtemp(join(tmpdir(), "sendoff-end2end-"));
  // Under root, PostgreSQL runs as another user, who has to get through this folder.
  await chmod(folder, 0o755);
  const server = await serve(["--demo", "--data-dir", join(folder, "data")]);
  const databaseUrl = (await readFile(join(folder, "data/url"), "utf8")).trim();
  const stop = async () => {
    await server.stop();
    await rm(folder, { recursive: true });
  };
  return { ...server, databaseUrl, stop };
}
