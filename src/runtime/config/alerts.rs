use std::ops::RangeInclusive;
use std::time::Duration;

use serde::Deserialize;
use toml::Spanned;

use crate::alerts::{Alerts, Channel, Timings};
use crate::runtime::document::{Mistake, Table};

type Length = Option<Spanned<humantime_serde::Serde<Duration>>>;

const MONTH: Duration = Duration::from_secs(30 * 86_400);

/// The `[alerting]` table.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub(super) struct Alerting {
    check_every: Length,
    down_after: Length,
    backlog_after: Length,
    recover_after: Length,
    remind_after: Length,
    reminders: Option<Spanned<u32>>,
}

/// The keys that every kind of channel has.
#[derive(Deserialize)]
struct Common {
    name: Option<String>,
    kind: Kind,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Slack,
    Email,
    Webhook,
}

/// Reads `[alerting]` and the `[[alerts]]` tables. The console's address is filled in once it is known.
pub(super) fn read(alerting: Alerting, tables: Vec<Table<'_>>, is_demo: bool) -> Result<Alerts, Mistake> {
    let mut alerts = Alerts { timings: alerting.timings(is_demo)?, ..Alerts::default() };
    for table in tables {
        alerts.channels.push(channel(table, &alerts.channels)?);
    }
    Ok(alerts)
}

fn channel(mut table: Table<'_>, earlier: &[Channel]) -> Result<Channel, Mistake> {
    let span = table.span();
    let mistake = |message: String| Mistake::new(span.clone(), message);
    let Common { name, kind } = table.take_keys(&["name", "kind"]).parse()?;
    let is_taken = |name: &String| earlier.iter().any(|channel| channel.name == *name);
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
    let name = name.unwrap_or_else(|| {
        let word = format!("{kind:?}").to_lowercase();
        let numbered = (2..).map(|n| format!("{word}-{n}"));
        [word.clone()].into_iter().chain(numbered).find(|name| !is_taken(name)).unwrap_or_default()
    });
    if !(1..=63).contains(&name.len()) || !name.chars().all(is_plain) {
        return Err(mistake("a channel's `name` has 1 to 63 letters, digits, \"-\", \"_\" or \".\"".into()));
    }
    if is_taken(&name) {
        return Err(mistake(format!("there is already a channel named {name:?}")));
    }
    match kind {
        Kind::Slack => Channel::slack(name.clone(), &table.parse()?),
        Kind::Email => Channel::email(name.clone(), &table.parse()?),
        Kind::Webhook => Channel::webhook(name.clone(), &table.parse()?),
    }
    .map_err(|error| mistake(format!("channel {name:?}: {error}")))
}

impl Alerting {
    fn timings(self, is_demo: bool) -> Result<Timings, Mistake> {
        let mut timings = if is_demo { Timings::demo() } else { Timings::default() };
        let often = Duration::from_millis(100)..=Duration::from_secs(60);
        set(
            &mut timings.check_every,
            self.check_every,
            &often,
            "`check_every` must be between 100ms and 1m",
        )?;
        for (key, timing, given) in [
            ("down_after", &mut timings.down_after, self.down_after),
            ("backlog_after", &mut timings.backlog_after, self.backlog_after),
            ("recover_after", &mut timings.recover_after, self.recover_after),
            ("remind_after", &mut timings.remind_after, self.remind_after),
        ] {
            set(timing, given, &(*often.start()..=MONTH), &format!("`{key}` must be between 100ms and 30d"))?;
        }
        match self.reminders {
            Some(count) if *count.get_ref() > 10 => {
                Err(Mistake::new(count.span(), "`reminders` may be 10 at most"))
            }
            count => {
                Ok(Timings { reminders: count.map_or(timings.reminders, Spanned::into_inner), ..timings })
            }
        }
    }
}

fn set(
    timing: &mut Duration,
    given: Length,
    allowed: &RangeInclusive<Duration>,
    rule: &str,
) -> Result<(), Mistake> {
    let Some(given) = given else { return Ok(()) };
    *timing = **given.get_ref();
    if allowed.contains(timing) { Ok(()) } else { Err(Mistake::new(given.span(), rule)) }
}
