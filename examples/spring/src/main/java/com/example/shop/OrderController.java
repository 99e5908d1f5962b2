package com.example.shop;

import jakarta.persistence.EntityManager;
import java.util.UUID;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** The producer. It never talks to Kafka, so it takes orders while Kafka is down. */
@RestController
class OrderController {
    private final EntityManager entities;
    private final ApplicationEventPublisher events;

    OrderController(EntityManager entities, ApplicationEventPublisher events) {
        this.entities = entities;
        this.events = events;
    }

    /** The order and its event commit together, or neither does. */
    @PostMapping("/orders")
    @Transactional
    OrderPlaced place(@RequestParam String item) {
        var placed = new OrderPlaced(UUID.randomUUID(), item);
        entities.persist(new PurchaseOrder(placed.orderId(), item));
        events.publishEvent(placed);
        return placed;
    }
}
