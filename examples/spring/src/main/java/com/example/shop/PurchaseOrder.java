package com.example.shop;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.util.UUID;

@Entity
class PurchaseOrder {
    @Id
    private UUID id;

    private String item;

    protected PurchaseOrder() {}

    PurchaseOrder(UUID id, String item) {
        this.id = id;
        this.item = item;
    }
}
