import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { test as base } from "./fixtures";

export interface Slack {
  /** The text of each message that it accepted. */
  messages: string[];
  /** What it answers. */
  status: number;
  /** The part of a config file that sends alerts here, with quick timings. */
  config: string;
}

/** The addresses that a message links to. */
export const links = (message = "") =>
  [...message.matchAll(/<([^|]+)\|/g)].map(([, address = ""]) => address.replaceAll("&amp;", "&"));

/** Runs the demo with a stand-in for Slack on loopback. */
export const test = base.extend<{ slack: Slack }>({
  slack: async ({}, use) => {
    const slack: Slack = { messages: [], status: 200, config: "" };
    const server = createServer((request, response) => {
      void json(request).then((body) => {
        if (slack.status === 200) slack.messages.push((body as { text: string }).text);
        response.writeHead(slack.status).end(slack.status === 200 ? "ok" : "channel_is_archived");
      });
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    const url = `http://127.0.0.1:${String((server.address() as AddressInfo).port)}`;
    slack.config = `[alerting]\ncheck_every = "200ms"\nrecover_after = "1s"\n[[alerts]]\nkind = "slack"\nurl = "${url}"\n`;
    await use(slack);
    server.close();
  },

  demoConfig: async ({ slack }, use) => {
    await use(slack.config);
  },
});
