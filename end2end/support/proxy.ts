import { once } from "node:events";
import { type AddressInfo, type Socket, connect, createServer } from "node:net";

/** A loopback relay in front of a port, which a test can cut and restore. */
export class Proxy {
  private readonly sockets = new Set<Socket>();
  private isCut = false;
  private readonly server = createServer((client) => {
    this.accept(client);
  });

  constructor(private readonly upstreamPort: number) {}

  async listen(): Promise<number> {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    return (this.server.address() as AddressInfo).port;
  }

  cut() {
    this.isCut = true;
    for (const socket of this.sockets) socket.destroy();
  }

  restore() {
    this.isCut = false;
  }

  close() {
    this.cut();
    this.server.close();
  }

  private accept(client: Socket) {
    if (this.isCut) {
      client.destroy();
      return;
    }
    const upstream = connect(this.upstreamPort, "127.0.0.1");
    for (const [from, to] of [
      [client, upstream],
      [upstream, client],
    ] as const) {
      this.sockets.add(from);
      from.setNoDelay().pipe(to);
      from.on("error", () => to.destroy());
      from.on("close", () => this.sockets.delete(from));
    }
  }
}
