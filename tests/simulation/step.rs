//! What a run is made of. Any list of steps is a valid run, which lets the shrinker drop any of them.

/// A destination. Its name says what kind it is, and who defines it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Name {
    ApiHook,
    OtherApiHook,
    FileHook,
    Sql,
    OtherSql,
}

impl Name {
    pub const ALL: [Self; 5] = [Self::ApiHook, Self::OtherApiHook, Self::FileHook, Self::Sql, Self::OtherSql];

    pub fn is_in_file(self) -> bool {
        !matches!(self, Self::ApiHook | Self::OtherApiHook)
    }

    pub fn is_sql(self) -> bool {
        matches!(self, Self::Sql | Self::OtherSql)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Order,
    Refund,
    /// Any change to the captured table.
    Row,
}

impl Type {
    pub const ALL: [Self; 3] = [Self::Order, Self::Refund, Self::Row];

    pub fn pattern(self) -> &'static str {
        match self {
            Self::Order => "order",
            Self::Refund => "refund",
            Self::Row => "thing.*",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Definition {
    pub types: &'static [Type],
    pub tenant: Option<&'static str>,
    /// The filter takes the events whose value is a multiple of this.
    pub filter: Option<usize>,
    /// The filter fails on the captured table's events, which have no value. Otherwise it takes them.
    pub is_strict: bool,
    /// Whether it has `start_from = "earliest"`.
    pub from_earliest: bool,
}

/// The events of one transaction. They go round the keys, and each round has the next type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Batch {
    pub count: usize,
    pub types: &'static [Type],
    /// With 0, the events have no key.
    pub keys: usize,
    pub tenant: Option<&'static str>,
}

#[derive(Clone, Debug)]
pub struct Event {
    pub event_type: Type,
    pub key: Option<String>,
    pub tenant: Option<&'static str>,
    /// What filters look at.
    pub value: usize,
    /// Its row did not fit, so it goes only once it is amended.
    pub lacks_data: bool,
}

impl Batch {
    /// One event of each type for each key.
    pub fn one_of_each(self) -> Self {
        Self { count: self.keys.max(1) * self.types.len(), ..self }
    }

    pub fn events(self) -> impl Iterator<Item = Event> {
        (0..self.count).map(move |index| {
            let (round, key) = (index / self.keys.max(1), index % self.keys.max(1));
            Event {
                event_type: self.types[round % self.types.len()],
                key: (self.keys > 0).then(|| format!("k{key}")),
                tenant: self.tenant,
                value: round + key,
                lacks_data: false,
            }
        })
    }
}

/// Which past events a backfill asks for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Past {
    All,
    /// From the time of the latest `Enqueue` on.
    Recent,
    /// This implies `out_of_order`.
    LeftOut,
}

/// What is done with FAILED deliveries.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Remedy {
    Retry,
    Replay,
    Amend,
    Discard,
    /// Discards what lacks its data, and retries the rest.
    Clear,
}

/// Only `Settle` and `Purge` wait for deliveries, and `Delay` for its time. A step that needs the API starts a relay if none runs.
#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Enqueue(Batch),
    /// Commits one event of each type and key with a delay, and the batch after them, and waits until they have come due.
    Delay(Batch),
    /// Inserts or updates a row of the captured table, and may then delete it.
    Write {
        row: usize,
        deletes: bool,
    },
    /// Inserts or updates a row that is over the payload limit.
    Overflow(usize),
    /// Truncates the captured table.
    Truncate,
    /// Those of the file change in one edit.
    Define(Vec<(Name, Definition)>),
    GoBack(Name),
    Retire(Name),
    Backfill {
        to: Name,
        past: Past,
        out_of_order: bool,
    },
    Route {
        only: Option<Type>,
        /// It is then sent there whatever its type, and nowhere else.
        to: Option<Name>,
        out_of_order: bool,
    },
    /// Erases a key, unless it has open deliveries.
    Erase(&'static str),
    Pause(Name),
    Resume(Name),
    /// The webhook answers 503.
    Outage(Name),
    Recover(Name),
    /// The webhook answers 400 to the next new event.
    Reject(Name),
    Repair(Name, Remedy),
    /// A replay sends the latest few SUCCESS deliveries again.
    Resend(Name),
    /// One second, or the default.
    Retention {
        is_short: bool,
    },
    /// Settles, and has every finished delivery purged. The retention is then as it was before.
    Purge,
    /// Starts one more relay, up to two.
    Start,
    /// Each of these two ends the oldest relay.
    Stop,
    Kill,
    /// Waits until all is sent that can be, and checks it.
    Settle,
}
