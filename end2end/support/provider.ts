import { execFileSync } from "node:child_process";
import { generateKeyPairSync, randomUUID, sign } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { type Server, createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import Provider from "oidc-provider";

type Claims = Record<string, unknown>;

export const newKey = () => generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey;

/** Makes a private CA, `ca.pem` in this folder, and gives a certificate for localhost that it has signed. */
function certify(folder: string) {
  const make = (name: string, more: string) => {
    const request = `req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=${name} -keyout ${name}.key -out ${name}.pem ${more}`;
    execFileSync("openssl", request.trim().split(" "), { cwd: folder, stdio: "pipe" });
  };
  make("ca", "");
  make("localhost", "-CA ca.pem -CAkey ca.key -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE");
  return { cert: readFileSync(join(folder, "localhost.pem")), key: readFileSync(join(folder, "localhost.key")) };
}

/** A real OpenID Connect provider on loopback, whose login page asks only for a subject. */
export class IdentityProvider {
  /** The claims of each subject. */
  readonly people: Record<string, Claims> = {};
  /** Changes each ID token, which is then signed again. */
  forgery: { claims?: Claims; key?: ReturnType<typeof newKey> } | undefined;
  /** Whether claims are in the ID token too, and not only in the user info. */
  fillsIdToken = false;
  /** Whether it refuses a secret in the Authorization header, although its metadata lists that way too. */
  wantsSecretInBody = false;
  issuer = "";
  private readonly server: Server;

  /** With a folder, it speaks HTTPS under a private CA that it leaves there. */
  constructor(private readonly caFolder?: string) {
    this.server = caFolder === undefined ? createServer() : createTlsServer(certify(caFolder));
  }

  async listen() {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    // By another name than Sendoff's, so that it is another site to the browser.
    const scheme = this.caFolder === undefined ? "http" : "https";
    this.issuer = `${scheme}://localhost:${String((this.server.address() as AddressInfo).port)}`;
  }

  /** Starts to answer, each time under a new signing key. */
  serve(sendoff: string) {
    const key = newKey();
    const provider = new Provider(this.issuer, {
      clients: [{ client_id: "sendoff", client_secret: "a secret+/:", redirect_uris: [`${sendoff}/oidc/callback`] }],
      jwks: { keys: [{ ...key.export({ format: "jwk" }), kid: randomUUID() }] },
      cookies: { keys: [randomUUID()] },
      pkce: { required: () => true },
      conformIdTokenClaims: !this.fillsIdToken,
      claims: { profile: ["preferred_username", "groups", "realm"], email: ["email", "email_verified"] },
      features: { devInteractions: { enabled: false } },
      ttl: { AccessToken: 60, Grant: 60, IdToken: 60, Interaction: 60, Session: 60 },
      findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ ...this.people[sub], sub }) }),
    });
    provider.use(async (context, next) => {
      await next();
      const body = context.body as { id_token?: string } | undefined;
      if (body?.id_token === undefined || this.forgery === undefined) return;
      const [header = "", payload = ""] = body.id_token.split(".");
      const claims = { ...(JSON.parse(Buffer.from(payload, "base64url").toString()) as Claims), ...this.forgery.claims };
      const signed = `${header}.${Buffer.from(JSON.stringify(claims)).toString("base64url")}`;
      body.id_token = `${signed}.${sign("sha256", Buffer.from(signed), this.forgery.key ?? key).toString("base64url")}`;
    });
    const answer = provider.callback();
    this.server.removeAllListeners("request").on("request", (request, response) => {
      const url = new URL(request.url ?? "", this.issuer);
      const accountId = url.searchParams.get("subject");
      if (url.pathname === "/token" && this.wantsSecretInBody && request.headers.authorization !== undefined) {
        response.writeHead(401, { "content-type": "application/json" }).end(`{"error": "invalid_client"}`);
      } else if (!url.pathname.startsWith("/interaction/")) {
        void answer(request, response);
      } else if (accountId === null) {
        response.setHeader("content-type", "text/html; charset=utf-8");
        response.end(`<link rel="icon" href="data:,"><form><input name="subject" aria-label="Subject"></form>`);
      } else {
        const grant = new provider.Grant({ accountId, clientId: "sendoff" });
        grant.addOIDCScope("openid profile email");
        void grant
          .save()
          .then((grantId) => provider.interactionFinished(request, response, { login: { accountId }, consent: { grantId } }));
      }
    });
  }

  close() {
    this.server.close();
    this.server.closeAllConnections();
  }
}
