import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * {@code BROKERS produce TOPIC} produces a record for each key on standard input.
 * {@code BROKERS add-user NAME} gives that user the SCRAM password on standard input.
 * {@code BROKERS create TOPIC ID} creates the topic with one partition on that broker, in place of any that exists.
 * {@code BROKERS move TOPIC ID} moves that partition to that broker.
 */
public class JavaClient {
    public static void main(String[] args) throws Exception {
        Map<String, Object> config = Map.of("bootstrap.servers", args[0]);
        String input = new String(System.in.readAllBytes(), UTF_8);
        switch (args[1]) {
            case "produce" -> produce(config, args[2], input.lines().toList());
            case "add-user" -> addUser(config, args[2], input);
            case "create" -> create(config, args[2], Integer.parseInt(args[3]));
            case "move" -> move(config, args[2], Integer.parseInt(args[3]));
            default -> throw new IllegalArgumentException(args[1]);
        }
    }

    private static void produce(Map<String, Object> config, String topic, List<String> keys) throws Exception {
        try (var producer = new KafkaProducer<>(config, new StringSerializer(), new StringSerializer())) {
            for (String key : keys) {
                producer.send(new ProducerRecord<>(topic, key, "java")).get();
            }
        }
    }

    private static void create(Map<String, Object> config, String topic, int broker) throws Exception {
        try (Admin admin = Admin.create(config)) {
            if (admin.listTopics().names().get().contains(topic)) {
                admin.deleteTopics(List.of(topic)).all().get();
            }
            admin.createTopics(List.of(new NewTopic(topic, Map.of(0, List.of(broker))))).all().get();
        }
    }

    private static void move(Map<String, Object> config, String topic, int broker) throws Exception {
        try (Admin admin = Admin.create(config)) {
            var target = Optional.of(new NewPartitionReassignment(List.of(broker)));
            admin.alterPartitionReassignments(Map.of(new TopicPartition(topic, 0), target)).all().get();
            while (!admin.listPartitionReassignments().reassignments().get().isEmpty()) {
                Thread.sleep(100);
            }
        }
    }

    private static void addUser(Map<String, Object> config, String name, String password) throws Exception {
        try (Admin admin = Admin.create(config)) {
            for (var mechanism : List.of(ScramMechanism.SCRAM_SHA_256, ScramMechanism.SCRAM_SHA_512)) {
                var login = new UserScramCredentialUpsertion(name, new ScramCredentialInfo(mechanism, 4096), password);
                admin.alterUserScramCredentials(List.of(login)).all().get();
            }
        }
    }
}
