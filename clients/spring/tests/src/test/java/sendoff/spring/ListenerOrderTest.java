package sendoff.spring;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.event.EventListener;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;

/** An event is stored before the application's listeners hear of it. */
class ListenerOrderTest {
    @Outbox(type = "order.placed", key = "'order-1'")
    record Placed(List<String> items) {}

    @Outbox(type = "order.confirmed", key = "'order-1'")
    record Confirmed(int id) {}

    record Meddler(ApplicationEventPublisher events) {
        @EventListener
        @Order(Ordered.HIGHEST_PRECEDENCE)
        void on(Placed event) {
            event.items.add("gift");
            events.publishEvent(new Confirmed(1));
        }
    }

    private static final Shop SHOP = Shop.start(List.of(Shop.NO_JPA, Shop.NO_SECOND_JACKSON), List.of(Meddler.class));

    @AfterAll
    static void close() {
        SHOP.close();
    }

    @Test
    void aListenerNeitherChangesNorOvertakesTheEvent() {
        SHOP.rolledBack(() -> {
            var placed = new Placed(new ArrayList<>(List.of("cup")));
            SHOP.publish(placed);
            assertEquals(List.of("cup", "gift"), placed.items);
            SHOP.bean(Enqueued.class).assertExactly(new Placed(List.of("cup")), new Confirmed(1));
        });
    }
}
