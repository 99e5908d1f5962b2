import base64
import json
import os
import random
import threading
import uuid
from datetime import datetime, timezone
from http.client import HTTPConnection

import psycopg
import pytest
from standardwebhooks.webhooks import Webhook

from producer import place_order
from receiver import receiver

DATABASE_URL = os.environ["DATABASE_URL"]


@pytest.fixture
def connection():
    with psycopg.connect(DATABASE_URL) as connection, connection.transaction(force_rollback=True):
        yield connection


def test_placing_an_order_enqueues_its_event(connection):
    order_id = place_order(connection, "찻잔")
    events = connection.execute("SELECT type, key, payload FROM outbox.enqueued()").fetchall()
    assert events == [("order.placed", f"order-{order_id}", {"id": order_id, "item": "찻잔"})]


def test_a_signed_order_ships_once_and_a_forged_one_never(connection):
    secret, forged = ("whsec_" + base64.b64encode(os.urandom(32)).decode() for _ in range(2))
    event_id, order_id, now = str(uuid.uuid4()), -random.randrange(1, 2**31), datetime.now(timezone.utc)
    body = json.dumps({"id": order_id, "item": "cup"})

    def post(key):
        headers = {
            "webhook-id": event_id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": Webhook(key).sign(event_id, now, body),
        }
        client = HTTPConnection("127.0.0.1", server.server_port)
        client.request("POST", "/", body, headers)
        status = client.getresponse().status
        return status, connection.execute("SELECT FROM shipments WHERE order_id = %s", [order_id]).rowcount

    with receiver(DATABASE_URL, secret, 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        answers = [post(forged), post(secret), post(secret)]
        server.shutdown()
    assert answers == [(401, 0), (204, 1), (204, 1)]
