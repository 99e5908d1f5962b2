"""python producer.py ITEM"""

import os
import sys

import psycopg
from psycopg.rows import TupleRow
from psycopg.types.json import Json


def place_order(connection: psycopg.Connection[TupleRow], item: str) -> int:
    """Call it inside a transaction. The order and its event then commit together, or neither does."""
    [(order_id,)] = connection.execute("INSERT INTO orders (item) VALUES (%s) RETURNING id", [item])
    payload = Json({"id": order_id, "item": item})
    connection.execute("SELECT outbox.enqueue('order.placed', %s, %s)", [f"order-{order_id}", payload])
    return int(order_id)


if __name__ == "__main__":
    with psycopg.connect(os.environ["DATABASE_URL"]) as database:
        placed = place_order(database, sys.argv[1])
    print(f"Placed order {placed}.")
