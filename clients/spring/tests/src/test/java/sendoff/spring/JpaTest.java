package sendoff.spring;

import jakarta.persistence.Entity;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.Id;
import jakarta.persistence.PostPersist;
import jakarta.persistence.Transient;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.SharedEntityManagerCreator;

class JpaTest extends TransactionContract {
    @Entity(name = "purchase_order")
    static class Order {
        @Id
        UUID id;

        String item = "cup";

        @Transient
        Runnable whenSaved = () -> {};

        @PostPersist
        void saved() {
            whenSaved.run();
        }
    }

    static class Manager {
        @Bean
        @Primary
        JpaTransactionManager transactionManager(EntityManagerFactory factory) {
            return new JpaTransactionManager(factory);
        }
    }

    JpaTest() {
        super(Shop.start(List.of(Shop.NO_SECOND_JACKSON), List.of(Manager.class, Listeners.class)));
    }

    @Override
    void save() {
        save(() -> {});
    }

    private void save(Runnable whenSaved) {
        var order = new Order();
        order.id = id;
        order.whenSaved = whenSaved;
        SharedEntityManagerCreator.createSharedEntityManager(shop.bean(EntityManagerFactory.class)).persist(order);
    }

    @Test
    void anEntitysCallbackMayPublishWhileTheCommitFlushes() {
        shop.committed(() -> save(this::publish));
        assertStored(1, 1);
    }

    @Test
    void theCallerIsToldOfAFailureThatIsSwallowedThere() {
        assertTold("was COMMITTED", () -> shop.committed(() -> save(() -> swallowing(() -> shop.publish(new Unwritable(id))))));
        assertStored(1, 0);
    }
}
