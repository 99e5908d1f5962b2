"""python receiver.py [PORT]"""

import os
import sys
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psycopg
from standardwebhooks.webhooks import Webhook, WebhookVerificationError

MAX_BODY_BYTES = 1_000_000


def ship(database_url: str, event_id: str, order_id: int, item: str) -> None:
    """The inbox row and the shipment commit together, so a repeat does nothing."""
    with psycopg.connect(database_url) as connection:
        [(is_new,)] = connection.execute("SELECT outbox.receive('shipping', %s)", [event_id])
        if is_new:
            connection.execute("INSERT INTO shipments (order_id, item) VALUES (%s, %s)", [order_id, item])


def receiver(database_url: str, secret: str, port: int) -> ThreadingHTTPServer:
    webhook = Webhook(secret)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            self.send_response(self.outcome())
            self.end_headers()

        def outcome(self) -> HTTPStatus:
            length = int(self.headers.get("content-length", 0))
            if not 0 <= length <= MAX_BODY_BYTES:
                return HTTPStatus.REQUEST_ENTITY_TOO_LARGE
            try:
                # The signature covers the bytes as they came, so verify before parsing.
                order = webhook.verify(self.rfile.read(length), dict(self.headers))
                ship(database_url, self.headers["webhook-id"], order["id"], order["item"])
            except WebhookVerificationError:
                return HTTPStatus.UNAUTHORIZED
            except psycopg.Error as error:
                self.log_error("%s", error)
                return HTTPStatus.INTERNAL_SERVER_ERROR
            return HTTPStatus.NO_CONTENT

    return ThreadingHTTPServer(("127.0.0.1", port), Handler)


if __name__ == "__main__":
    chosen_port = int(sys.argv[1]) if len(sys.argv) > 1 else 9000
    receiver(os.environ["DATABASE_URL"], os.environ["WEBHOOK_SECRET"], chosen_port).serve_forever()
