package com.example.shop;

import java.util.UUID;

record OrderPlaced(UUID orderId, String item) {
    static final String TYPE = "order.placed";
}
