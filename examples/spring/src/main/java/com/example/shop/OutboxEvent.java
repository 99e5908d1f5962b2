package com.example.shop;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import java.util.UUID;
import org.hibernate.annotations.ColumnTransformer;
import org.hibernate.annotations.Immutable;
import org.hibernate.annotations.UuidGenerator;

/** Sendoff's event table. The id is made here, since reading one back would need more than INSERT. */
@Entity
@Immutable
@Table(schema = "outbox", name = "event")
class OutboxEvent {
    @Id
    @UuidGenerator(style = UuidGenerator.Style.VERSION_7)
    private UUID id;

    private String type;

    private String key;

    @ColumnTransformer(write = "cast(? as json)")
    private String payload;

    protected OutboxEvent() {}

    OutboxEvent(String type, String key, String payload) {
        this.type = type;
        this.key = key;
        this.payload = payload;
    }
}
