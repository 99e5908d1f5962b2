//! The run's events. Each has a number of its own, from which its payload follows.

use clap::ValueEnum;
use uuid::Uuid;

const PAYLOAD_BYTES: usize = 256;
/// The filter of `changing`. [`Committed::is_owed`] is the same rule.
pub const FILTER: &str = "payload.member_id % 3 != 0";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, ValueEnum)]
pub enum Destination {
    Kafka,
    Rabbitmq,
    Webhook,
    Mileage,
    /// A webhook with a filter, whose definition keeps changing
    Changing,
    /// A `sql` destination for the changes to a captured table
    Captured,
}

impl Destination {
    pub fn name(self) -> &'static str {
        match self {
            Self::Kafka => "kafka",
            Self::Rabbitmq => "rabbitmq",
            Self::Webhook => "webhook",
            Self::Mileage => "mileage",
            Self::Changing => "changing",
            Self::Captured => "captured",
        }
    }

    pub fn event_type(self) -> &'static str {
        if self == Self::Mileage { "member.signed_up" } else { self.name() }
    }

    /// Whether the run times new events' way to it. The other two wait for the admin's backfills.
    pub fn is_timed(self) -> bool {
        !matches!(self, Self::Changing | Self::Captured)
    }

    pub fn of_type(event_type: &str) -> Self {
        *Self::value_variants().iter().find(|destination| destination.event_type() == event_type).unwrap()
    }

    /// Its share of the events in percent. The cheaper an event is to deliver, the more there are.
    pub fn weight(self) -> u32 {
        match self {
            Self::Kafka => 50,
            Self::Mileage => 20,
            Self::Webhook => 15,
            Self::Rabbitmq => 10,
            Self::Changing => 4,
            Self::Captured => 1,
        }
    }
}

/// The number doubles as a member's id, so that the same payload serves as a signup.
pub fn payload(number: i64) -> String {
    let start = format!(r#"{{"member_id":{number},"padding":""#);
    format!("{start}{}\"}}", "x".repeat(PAYLOAD_BYTES - start.len() - 2))
}

/// What the operator puts in the place of a payload that `changing` refuses.
pub fn amended_payload(number: i64) -> String {
    payload(number).replace('x', "y")
}

/// Whether `changing` refuses the event until it is amended.
pub fn needs_amending(number: i64) -> bool {
    number % 200 == 7
}

/// Reads the number from the start of a payload.
pub fn number_in(payload: &str) -> Option<i64> {
    payload.split([':', ',']).nth(1)?.parse().ok()
}

/// An event as the producers' own tables show it.
pub struct Committed {
    pub number: i64,
    /// A producer does not learn the id of a captured row's event.
    pub id: Option<Uuid>,
    pub destination: Destination,
    pub key: Option<String>,
    /// Counts the transactions that wrote the key's row, up to this event's.
    pub version: i64,
}

impl Committed {
    pub fn is_owed(&self) -> bool {
        self.destination != Destination::Changing || self.number % 3 != 0
    }
}

/// A message as a receiver saw it.
#[derive(Clone)]
pub struct Arrival {
    /// `None` unless the body is an event's payload, byte for byte.
    pub number: Option<i64>,
    pub id: Option<Uuid>,
    pub key: Option<String>,
}

impl Arrival {
    pub fn new(id: Option<&[u8]>, key: Option<&[u8]>, body: &[u8]) -> Self {
        Self::expecting(payload, id, key, body)
    }

    pub fn expecting(payload: fn(i64) -> String, id: Option<&[u8]>, key: Option<&[u8]>, body: &[u8]) -> Self {
        let number = str::from_utf8(body).ok().and_then(number_in);
        Self {
            number: number.filter(|&number| payload(number).as_bytes() == body),
            id: id.and_then(|id| Uuid::try_parse_ascii(id).ok()),
            key: key.map(|key| String::from_utf8_lossy(key).into_owned()),
        }
    }
}
