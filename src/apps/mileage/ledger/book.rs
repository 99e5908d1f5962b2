//! The one way to write the ledger: lock some accounts, work out their entries in memory, and write them all.

use std::collections::BTreeMap;

use sqlx::types::Json;
use sqlx::{AssertSqlSafe, PgPool, PgTransaction};
use uuid::Uuid;

use super::account::{Account, First, Lot, Lots, Refusal};
use super::{PIN_PLANS, lots};
use crate::apps::mileage::model::EntryKind;
use crate::model::Timestamp;

#[derive(Clone, Default)]
pub(super) struct NewEntry {
    pub member: String,
    pub business_key: String,
    pub kind: EntryKind,
    pub points: i64,
    pub policy_id: Option<i64>,
    pub event_id: Option<Uuid>,
    pub expires_at: Option<Timestamp>,
    pub reverses: Option<i64>,
    pub reason: Option<String>,
    pub actor: Option<String>,
    /// Now, unless it is set.
    pub created_at: Option<Timestamp>,
}

impl NewEntry {
    pub(super) fn new(member: &str, business_key: &str) -> Self {
        Self { member: member.to_owned(), business_key: business_key.to_owned(), ..Self::default() }
    }
}

struct Line {
    entry: NewEntry,
    balance: i64,
    drawn: Vec<Lot>,
}

/// An account, beside what the database holds of it.
struct Held {
    account: Account,
    stored_balance: i64,
    stored_lots: Lots,
}

#[derive(Clone, Copy)]
pub(super) enum Which {
    All,
    Due,
}

pub(super) struct Book {
    /// The database's time once the locks were held.
    pub now: Timestamp,
    accounts: BTreeMap<String, Held>,
    lines: Vec<Line>,
}

/// Begins a transaction that writes the ledger. It neither waits long for a lock nor sits idle on one.
pub(crate) async fn begin(pool: &PgPool) -> sqlx::Result<PgTransaction<'static>> {
    let limits = "SET LOCAL lock_timeout = '5s'; SET LOCAL idle_in_transaction_session_timeout = '10s'";
    pool.begin_with(AssertSqlSafe(format!("BEGIN ISOLATION LEVEL READ COMMITTED; {limits}; {PIN_PLANS}")))
        .await
}

/// Sets a member's total to the sum of their entries, and gives it.
pub(crate) async fn restore_total(tx: &mut PgTransaction<'_>, member: &str) -> sqlx::Result<i64> {
    lock(tx, &[member], &[0]).await?;
    sqlx::query_scalar(
        "UPDATE mileage.account
         SET balance = (SELECT coalesce(sum(points), 0) FROM mileage.entry WHERE member_id = $1)
         WHERE member_id = $1 RETURNING balance",
    )
    .bind(member)
    .fetch_one(&mut **tx)
    .await
}

/// It is a statement of its own, so that the next one sees all that the locks' last holders wrote.
async fn lock(tx: &mut PgTransaction<'_>, members: &[&str], openings: &[i64]) -> sqlx::Result<()> {
    sqlx::query(include_str!("sql/lock.sql")).bind(members).bind(openings).execute(&mut **tx).await.map(drop)
}

impl Book {
    /// Locks accounts for credits. Each member comes with the points that they are likely to get, which
    /// spares a new account a second write.
    pub(super) async fn open<'a>(
        tx: &mut PgTransaction<'_>,
        credits: impl IntoIterator<Item = (&'a str, i64)>,
    ) -> sqlx::Result<Self> {
        let mut likely = BTreeMap::<&str, i64>::new();
        for (member, points) in credits {
            likely.entry(member).and_modify(|sum| *sum = sum.saturating_add(points)).or_insert(points);
        }
        let (members, openings): (Vec<_>, Vec<_>) = likely.into_iter().unzip();
        lock(tx, &members, &openings).await?;
        let rows: Vec<(i64, i64, Timestamp)> =
            sqlx::query_as(include_str!("sql/balances.sql")).bind(&members).fetch_all(&mut **tx).await?;
        let now = rows.first().map(|row| row.2).unwrap_or_default();
        let accounts = members.into_iter().zip(rows).map(|(member, (stored_balance, balance, _))| {
            let account = Account::new(balance, Lots::new());
            (member.to_owned(), Held { account, stored_balance, stored_lots: Lots::new() })
        });
        Ok(Self { now, accounts: accounts.collect(), lines: Vec::new() })
    }

    /// Locks accounts for debits too, with all their lots or with those that are due.
    pub(super) async fn open_with_lots(
        tx: &mut PgTransaction<'_>,
        members: &[&str],
        which: Which,
    ) -> sqlx::Result<Self> {
        let mut book = Self::open(tx, members.iter().map(|&member| (member, 0)).collect::<Vec<_>>()).await?;
        let due_by = matches!(which, Which::Due).then_some(book.now);
        for (member, lots) in lots::read(tx, members, due_by).await? {
            book.hold(&member, lots);
        }
        Ok(book)
    }

    /// Tells the book of a member's stored lots, before any entry. They must include all that it will draw on.
    pub(super) fn hold(&mut self, member: &str, lots: Lots) {
        self.held(member).stored_lots = lots.clone();
        self.set_lots(member, lots);
    }

    pub(super) fn set_lots(&mut self, member: &str, lots: Lots) {
        let account = &mut self.held(member).account;
        *account = Account::new(account.balance, lots);
    }

    pub(super) fn balance(&mut self, member: &str) -> i64 {
        self.held(member).account.balance
    }

    /// Adds an entry of new points.
    pub(super) fn credit(&mut self, entry: NewEntry) -> Result<(), Refusal> {
        let lot = |expires_at| Lot { credit: entry.business_key.clone(), expires_at, points: entry.points };
        let lots = entry.expires_at.map(lot).into_iter().collect();
        self.refund(entry, lots)
    }

    /// Adds an entry whose points go into these lots.
    pub(super) fn refund(&mut self, entry: NewEntry, lots: Vec<Lot>) -> Result<(), Refusal> {
        self.held(&entry.member).account.add(entry.points, lots)?;
        self.push(entry, Vec::new());
        Ok(())
    }

    /// Adds an entry whose points are below zero.
    pub(super) fn debit(&mut self, entry: NewEntry, first: First<'_>) -> Result<(), Refusal> {
        let drawn = self.held(&entry.member).account.take(entry.points.unsigned_abs(), first)?;
        self.push(entry, drawn);
        Ok(())
    }

    /// Adds an entry for each of a member's lots whose time has come, and gives their points.
    pub(super) fn expire(&mut self, member: &str) -> i64 {
        let (now, mut expired) = (self.now, 0);
        while let Some(lot) = self.held(member).account.lapse(now) {
            if lot.points > 0 {
                expired += lot.points;
                // A reversal can refill a lot, so its name would not be a unique key.
                let entry = NewEntry::new(member, &format!("expiry:{}", Uuid::now_v7()));
                let (kind, points, expires_at) = (EntryKind::Expiry, -lot.points, Some(lot.expires_at));
                self.push(NewEntry { kind, points, expires_at, ..entry }, vec![lot]);
            }
        }
        expired
    }

    /// The points that this book's entries have taken from a credit's lot.
    pub(super) fn drawn_from(&self, credit: &str) -> i64 {
        let lots = self.lines.iter().flat_map(|line| &line.drawn);
        lots.filter(|lot| lot.credit == credit).map(|lot| lot.points).sum()
    }

    /// Writes the entries, and the totals and lots that they changed.
    pub(super) async fn close(self, tx: &mut PgTransaction<'_>) -> sqlx::Result<()> {
        self.write_entries(tx).await?;
        self.write_totals(tx).await?;
        self.write_lots(tx).await
    }

    fn held(&mut self, member: &str) -> &mut Held {
        self.accounts.get_mut(member).expect("the book was opened with this member")
    }

    fn push(&mut self, entry: NewEntry, drawn: Vec<Lot>) {
        let balance = self.held(&entry.member).account.balance;
        self.lines.push(Line { entry, balance, drawn });
    }

    fn column<'a, T>(&'a self, value: impl Fn(&'a Line) -> T) -> Vec<T> {
        self.lines.iter().map(value).collect()
    }

    async fn write_entries(&self, tx: &mut PgTransaction<'_>) -> sqlx::Result<()> {
        if self.lines.is_empty() {
            return Ok(());
        }
        let append = sqlx::query(include_str!("sql/append.sql"))
            .bind(self.column(|line| line.entry.member.as_str()))
            .bind(self.column(|line| line.entry.kind.as_str()))
            .bind(self.column(|line| line.entry.points))
            .bind(self.column(|line| line.balance))
            .bind(self.column(|line| line.entry.business_key.as_str()))
            .bind(self.column(|line| line.entry.policy_id))
            .bind(self.column(|line| line.entry.event_id))
            .bind(self.column(|line| line.entry.expires_at))
            .bind(self.column(|line| line.entry.reverses))
            .bind(self.column(|line| (!line.drawn.is_empty()).then_some(Json(&line.drawn))))
            .bind(self.column(|line| line.entry.reason.as_deref()))
            .bind(self.column(|line| line.entry.actor.as_deref()))
            .bind(self.column(|line| line.entry.created_at))
            .bind(self.now);
        append.execute(&mut **tx).await.map(drop)
    }

    async fn write_totals(&self, tx: &mut PgTransaction<'_>) -> sqlx::Result<()> {
        let changed = self.accounts.iter().filter(|(_, held)| held.account.balance != held.stored_balance);
        let (members, balances): (Vec<&str>, Vec<i64>) =
            changed.map(|(member, held)| (member.as_str(), held.account.balance)).unzip();
        if members.is_empty() {
            return Ok(());
        }
        // Every account exists by now. An upsert finds them by index whatever the statistics say.
        let upsert = sqlx::query(
            "INSERT INTO mileage.account (member_id, balance) SELECT * FROM unnest($1::text[], $2::bigint[])
             ON CONFLICT (member_id) DO UPDATE SET balance = excluded.balance",
        );
        upsert.bind(members).bind(balances).execute(&mut **tx).await.map(drop)
    }

    async fn write_lots(&self, tx: &mut PgTransaction<'_>) -> sqlx::Result<()> {
        let mut emptied: (Vec<&str>, Vec<&str>) = Default::default();
        let mut changed: (Vec<&str>, Vec<&str>, Vec<Timestamp>, Vec<i64>) = Default::default();
        for (member, Held { account, stored_lots, .. }) in &self.accounts {
            let gone = stored_lots.keys().filter(|key| !account.lots().contains_key(key));
            emptied.extend(gone.map(|key| (&**member, &*key.1)));
            let new = account.lots().iter().filter(|(key, points)| stored_lots.get(key) != Some(points));
            changed.extend(new.map(|(key, points)| (&**member, &*key.1, key.0, *points)));
        }
        if !emptied.0.is_empty() {
            let delete = sqlx::query(include_str!("sql/empty_lots.sql")).bind(emptied.0).bind(emptied.1);
            delete.execute(&mut **tx).await?;
        }
        let (members, credits, expiries, points) = changed;
        if members.is_empty() {
            return Ok(());
        }
        let upsert = sqlx::query(
            "INSERT INTO mileage.lot (member_id, credit, expires_at, points)
             SELECT * FROM unnest($1::text[], $2::text[], $3::timestamptz[], $4::bigint[])
             ON CONFLICT (member_id, credit) DO UPDATE SET expires_at = excluded.expires_at, points = excluded.points",
        );
        upsert.bind(members).bind(credits).bind(expiries).bind(points).execute(&mut **tx).await.map(drop)
    }
}
