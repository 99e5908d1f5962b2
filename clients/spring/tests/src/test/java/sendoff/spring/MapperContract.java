package sendoff.spring;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.function.Executable;
import org.springframework.context.ApplicationEvent;
import org.springframework.core.NestedExceptionUtils;

/** What holds with either version of Jackson, in an application that masks IBANs and writes names in snake case. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class MapperContract {
    record Iban(String number) {
        public String masked() {
            return "****" + number.substring(number.length() - 4);
        }
    }

    @Outbox(type = "payout.sent")
    record Sent(Iban toAccount) {}

    @Outbox(type = "payout.sent", key = "toAccount.masked()")
    static class SentEvent extends ApplicationEvent {
        SentEvent() {
            super(Map.of("password", "of the service"));
        }

        public Iban getToAccount() {
            return SENT.toAccount();
        }
    }

    @Outbox(type = "payout.sent")
    static class OnlySource extends ApplicationEvent {
        OnlySource() {
            super(SENT);
        }
    }

    static class OwnSource extends OnlySource {
        @Override
        public Sent getSource() {
            return SENT;
        }
    }

    static class OwnTimestamp extends OnlySource {
        @JsonProperty("timestamp")
        public String time() {
            return "noon";
        }
    }

    static class HiddenTimestamp extends SentEvent {
        @JsonProperty
        private final String timestamp = "noon";
    }

    static final Sent SENT = new Sent(new Iban("DE89370400440532013000"));
    static final String MASKED = "{\"to_account\":\"****3000\"}";
    static final String[] SNAKE_CASE = {
        "spring.jackson.property-naming-strategy=SNAKE_CASE", "spring.jackson2.property-naming-strategy=SNAKE_CASE"
    };

    private final Shop shop;

    MapperContract(String without, Class<?> masking) {
        shop = Shop.start(List.of(Shop.NO_JPA, without), List.of(masking), SNAKE_CASE);
    }

    static void assertDoesNotStart(String advice, Executable start) {
        var message = NestedExceptionUtils.getMostSpecificCause(assertThrows(Exception.class, start)).getMessage();
        assertTrue(message.contains(advice), message);
    }

    @AfterAll
    void close() {
        shop.close();
    }

    @Test
    void theApplicationsSerializersApply() {
        assertEquals(MASKED, shop.payloadOf(SENT));
    }

    @Test
    void anApplicationEventIsEnqueuedWithoutItsSource() {
        assertEquals(MASKED, shop.payloadOf(new SentEvent()));
        shop.rolledBack(() -> {
            shop.publish(new SentEvent());
            shop.bean(Enqueued.class).assertExactly(NewEvent.of("payout.sent", SENT).key("****3000"));
        });
    }

    @Test
    void anApplicationEventKeepsWhatItDeclaresItself() {
        assertEquals("{\"source\":" + MASKED + "}", shop.payloadOf(new OwnSource()));
        assertEquals("{\"timestamp\":\"noon\"}", shop.payloadOf(new OwnTimestamp()));
    }

    @Test
    void aFieldThatSpringsGetterHidesIsRefused() {
        var refusal = assertThrows(RuntimeException.class, () -> shop.payloadOf(new HiddenTimestamp()));
        assertTrue(refusal.getMessage().contains("getTimestamp hides a field"), refusal::getMessage);
    }

    @Test
    void anApplicationEventWithOnlyASourceIsRefused() {
        var refusal = assertThrows(IllegalArgumentException.class, () -> shop.payloadOf(new OnlySource()));
        assertTrue(refusal.getMessage().contains("has nothing to send"), refusal::getMessage);
    }
}
