package com.example.shop;

import java.util.UUID;
import sendoff.spring.Outbox;

@Outbox(type = OrderPlaced.TYPE, key = "'order-' + orderId")
record OrderPlaced(UUID orderId, String item) {
    static final String TYPE = "order.placed";
}
