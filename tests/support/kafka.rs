use std::fs::File;
use std::os::unix::fs::FileExt;
use std::time::Duration;

use rdkafka::admin::{AdminClient, AdminOptions, NewTopic, TopicReplication};
use rdkafka::client::DefaultClientContext;
use rdkafka::consumer::{BaseConsumer, Consumer};
use rdkafka::error::KafkaResult;
use rdkafka::message::{BorrowedMessage, Header, Headers, OwnedHeaders};
use rdkafka::producer::{FutureProducer, FutureRecord};
use rdkafka::{ClientConfig, Message, Offset, TopicPartitionList};
use tokio::sync::OnceCell;
use tokio::task::spawn_blocking;

use super::broker::Broker;
use super::eventually;
use super::ports::steady_port;

const PATIENCE: Duration = Duration::from_secs(120);

/// A real Apache Kafka on loopback. It creates topics on first use, with four partitions.
pub struct Kafka {
    /// The `host:port` of its plaintext listener.
    pub brokers: String,
    /// How many brokers the cluster has once this one is up.
    cluster_size: usize,
    broker: Broker,
}

#[derive(Clone, Debug)]
pub struct Record {
    pub partition: i32,
    pub key: Option<String>,
    pub headers: Vec<(String, String)>,
    pub value: Vec<u8>,
}

/// The file in which the broker keeps a partition. It serves these bytes as they are, damaged or not.
pub struct Log(File);

impl Log {
    pub fn end(&self) -> u64 {
        self.0.metadata().unwrap().len()
    }

    pub fn byte(&self, index: u64) -> u8 {
        let mut byte = [0];
        self.0.read_exact_at(&mut byte, index).unwrap();
        byte[0]
    }

    pub fn set_byte(&self, index: u64, byte: u8) {
        self.0.write_all_at(&[byte], index).unwrap();
    }
}

impl Kafka {
    /// The broker of all the tests that do it no harm. Name topics and groups with `unique`.
    pub async fn shared() -> &'static Self {
        static SHARED: OnceCell<Kafka> = OnceCell::const_new();
        SHARED.get_or_init(Self::private).await
    }

    /// A broker of one's own, to kill.
    pub async fn private() -> Self {
        Self::with_settings(steady_port(), &[]).await
    }

    /// A broker with more `name=value` settings. It takes `port` and the next.
    pub async fn with_settings(port: u16, settings: &[String]) -> Self {
        Self::start(port, 1, settings).await
    }

    /// A second broker of this one's cluster, with the id 2.
    pub async fn second_broker(&self, settings: &[String]) -> Self {
        let (port, controller) = (steady_port(), self.broker.port + 1);
        let own = [
            "process.roles=broker".to_owned(),
            "node.id=2".to_owned(),
            format!("listeners=PLAINTEXT://127.0.0.1:{port}"),
            format!("controller.quorum.voters=1@127.0.0.1:{controller}"),
        ];
        Self::start(port, 2, &[&own, settings].concat()).await
    }

    async fn start(port: u16, cluster_size: usize, settings: &[String]) -> Self {
        let broker = Broker::new("kafka", port, settings);
        let mut kafka = Self { brokers: format!("127.0.0.1:{port}"), cluster_size, broker };
        kafka.restart().await;
        kafka
    }

    /// Sends SIGKILL.
    pub fn kill(&mut self) {
        self.broker.kill();
    }

    /// Starts the broker on the same port and data, and waits until it answers.
    pub async fn restart(&mut self) {
        let (client, cluster_size) = (self.client(), self.cluster_size);
        let is_ready = async || {
            let consumer: BaseConsumer = client.create().unwrap();
            let ask =
                move || consumer.fetch_metadata(None, Duration::from_secs(10)).map(|m| m.brokers().len());
            spawn_blocking(ask).await.unwrap() == Ok(cluster_size)
        };
        self.broker.start(is_ready).await;
    }

    /// The settings of a client of this broker.
    pub fn client(&self) -> ClientConfig {
        ClientConfig::new().set("bootstrap.servers", &self.brokers).clone()
    }

    pub async fn create_topic(&self, name: &str, partitions: i32, settings: &[(&str, &str)]) {
        let admin: AdminClient<DefaultClientContext> = self.client().create().unwrap();
        let mut topic = NewTopic::new(name, partitions, TopicReplication::Fixed(1));
        topic.config = settings.to_vec();
        let options =
            AdminOptions::new().request_timeout(Some(PATIENCE)).operation_timeout(Some(PATIENCE / 2));
        admin.create_topics([&topic], &options).await.unwrap().remove(0).unwrap();
        self.records(name).await;
    }

    pub fn log(&self, topic: &str, partition: i32) -> Log {
        let path = self.broker.folder.path.join(format!("data/{topic}-{partition}/{:020}.log", 0));
        Log(File::options().read(true).write(true).open(path).unwrap())
    }

    /// Produces one record, as a stranger's service would.
    pub async fn produce(&self, topic: &str, key: Option<&str>, headers: &[(&str, &str)], value: &[u8]) {
        let producer: FutureProducer = self.client().set("partitioner", "murmur2_random").create().unwrap();
        let headers = headers
            .iter()
            .fold(OwnedHeaders::new(), |all, &(key, value)| all.insert(Header { key, value: Some(value) }));
        let mut record = FutureRecord::to(topic).payload(value).headers(headers);
        record.key = key;
        producer.send(record, PATIENCE).await.unwrap();
    }

    /// All that `topic` holds, each partition in its order. Waits for the topic to exist and have leaders.
    pub async fn records(&self, topic: &str) -> Vec<Record> {
        let mut records = None;
        eventually(&format!("{topic} can be read"), async || {
            let mut client = self.client();
            client.set("group.id", "tests").set("enable.auto.commit", "false").set("fetch.wait.max.ms", "10");
            let topic = topic.to_owned();
            records = spawn_blocking(move || read(&client.create()?, &topic)).await.unwrap().ok().flatten();
            records.is_some()
        })
        .await;
        records.unwrap()
    }
}

fn read(consumer: &BaseConsumer, topic: &str) -> KafkaResult<Option<Vec<Record>>> {
    let metadata = consumer.fetch_metadata(Some(topic), PATIENCE)?;
    let (mut starts, mut count) = (TopicPartitionList::new(), 0);
    for partition in metadata.topics()[0].partitions() {
        let (low, high) = consumer.fetch_watermarks(topic, partition.id(), PATIENCE)?;
        starts.add_partition_offset(topic, partition.id(), Offset::Offset(low))?;
        count += high - low;
    }
    if starts.count() == 0 {
        return Ok(None);
    }
    consumer.assign(&starts)?;
    let next = |_| consumer.poll(PATIENCE).expect("a record").map(|message| Record::from(&message));
    (0..count).map(next).collect::<KafkaResult<_>>().map(Some)
}

impl From<&BorrowedMessage<'_>> for Record {
    fn from(message: &BorrowedMessage<'_>) -> Self {
        let text = |bytes: &[u8]| String::from_utf8(bytes.to_vec()).unwrap();
        let headers = message.headers().into_iter().flat_map(Headers::iter);
        Self {
            partition: message.partition(),
            key: message.key().map(text),
            headers: headers
                .map(|header| (header.key.to_owned(), text(header.value.unwrap_or_default())))
                .collect(),
            value: message.payload().unwrap_or_default().to_vec(),
        }
    }
}
