package com.example.shop;

import jakarta.persistence.EntityManager;
import java.util.UUID;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.json.JsonMapper;

/** The producer. It never talks to Kafka, so it takes orders while Kafka is down. */
@RestController
class OrderController {
    private final EntityManager entities;
    private final JsonMapper json;

    OrderController(EntityManager entities, JsonMapper json) {
        this.entities = entities;
        this.json = json;
    }

    /** The order and its event commit together, or neither does. */
    @PostMapping("/orders")
    @Transactional
    OrderPlaced place(@RequestParam String item) {
        var placed = new OrderPlaced(UUID.randomUUID(), item);
        entities.persist(new PurchaseOrder(placed.orderId(), item));
        entities.persist(new OutboxEvent(OrderPlaced.TYPE, "order-" + placed.orderId(), json.writeValueAsString(placed)));
        return placed;
    }
}
