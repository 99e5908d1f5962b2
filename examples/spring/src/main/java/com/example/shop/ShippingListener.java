package com.example.shop;

import java.util.UUID;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Transactional;
import sendoff.spring.Inbox;
import tools.jackson.databind.json.JsonMapper;

/** The consumer. Records may come more than once, and each order ships once. */
@Component
class ShippingListener {
    private final Inbox inbox;
    private final JdbcClient jdbc;
    private final JsonMapper json;

    ShippingListener(Inbox inbox, JdbcClient jdbc, JsonMapper json) {
        this.inbox = inbox;
        this.jdbc = jdbc;
        this.json = json;
    }

    /** Reads {@code ce_id}, because Spring replaces a header named {@code id} with its own. */
    @KafkaListener(topics = "orders", groupId = "shipping")
    @Transactional
    void ship(String payload, @Header("ce_id") String eventId, @Header("ce_type") String type) {
        // The inbox row and the shipment commit together, and the offset afterwards. If that is lost,
        // Kafka redelivers and the inbox turns the repeat into a no-op.
        if (type.equals(OrderPlaced.TYPE) && inbox.receive("shipping", UUID.fromString(eventId))) {
            var placed = json.readValue(payload, OrderPlaced.class);
            jdbc.sql("INSERT INTO shipment (order_id, item) VALUES (?, ?)")
                    .params(placed.orderId(), placed.item())
                    .update();
        }
    }
}
