import { generateKeyPairSync, randomUUID, sign } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import Provider from "oidc-provider";

type Claims = Record<string, unknown>;

export const newKey = () => generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey;

/** A real OpenID Connect provider on loopback, whose login page asks only for a subject. */
export class IdentityProvider {
  /** The claims of each subject. */
  readonly people: Record<string, Claims> = {};
  /** Changes each ID token, which is then signed again. */
  forgery: { claims?: Claims; key?: ReturnType<typeof newKey> } | undefined;
  /** Whether claims are in the ID token too, and not only in the user info. */
  fillsIdToken = false;
  issuer = "";
  private readonly server = createServer();

  async listen() {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    // By another name than Sendoff's, so that it is another site to the browser.
    this.issuer = `http://localhost:${String((this.server.address() as AddressInfo).port)}`;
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
      claims: { profile: ["preferred_username", "groups", "realm"], email: ["email"] },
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
      if (!url.pathname.startsWith("/interaction/")) {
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
