//! Random statements and schema changes. After each, a copy built from the events equals the table, or the capture says that
//! it may not. At the end the same holds for what two relays have delivered.

use futures_util::future::join_all;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use sqlx::AssertSqlSafe;

use super::{assert_copy_is_equal, copy_and_table, has_virtual_columns, problems};
use crate::support::{Database, Hook, Sendoff, eventually};

const STEPS: usize = 45;

/// In a statement, `@` is the table, `#` a number that is new each time, and `?` a key.
const WRITES: &[&str] = &[
    "INSERT INTO @ (id, parent) SELECT n, n / 2 FROM generate_series(?, ?) n ON CONFLICT DO NOTHING",
    "INSERT INTO @ (id, parent) VALUES (?, ?)",
    "INSERT INTO @ (id, parent) VALUES (?, ?), (?, ?)",
    "INSERT INTO @ (id) VALUES (?) ON CONFLICT (id) DO UPDATE SET n = @.n + 1",
    "UPDATE @ SET status = '#' WHERE id < ?",
    "UPDATE @ SET id = ? WHERE id = ?",
    "UPDATE @ SET id = id + 1 WHERE id > ?",
    "UPDATE @ SET id = 19 - id",
    "DELETE FROM @ WHERE id IN (?, ?)",
    "WITH gone AS (DELETE FROM @ WHERE id = ? RETURNING id) INSERT INTO @ (id, n) SELECT id, # FROM gone",
    "MERGE INTO @ USING (VALUES (?)) AS new (id) ON new.id = @.id WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT (id) VALUES (new.id)",
    "DO $$ BEGIN DELETE FROM @; RAISE 'undone'; EXCEPTION WHEN raise_exception THEN NULL; END $$",
    "TRUNCATE @; INSERT INTO @ (id) SELECT generate_series(0, ?)",
];

const CHANGES: &[&str] = &[
    "ALTER TABLE @ ADD c# int",
    "ALTER TABLE @ ADD c# int DEFAULT #",
    "ALTER TABLE @ ADD c# int GENERATED ALWAYS AS (id + #) KIND",
    "ALTER TABLE @ DROP note, ADD note int",
    "ALTER TABLE @ RENAME note TO c#; ALTER TABLE @ ADD note int",
    "ALTER TABLE @ ALTER n TYPE int USING n + 1",
    "ALTER TABLE @ ALTER note TYPE text",
    "ALTER TABLE @ DISABLE TRIGGER USER; DELETE FROM @ WHERE id < ?; ALTER TABLE @ ENABLE TRIGGER USER",
    "SET LOCAL session_replication_role = replica; UPDATE @ SET n = n + 1",
    "VACUUM FULL @",
];

const PARTITION_CHANGES: &[&str] = &[
    "TRUNCATE @_low",
    "DROP TABLE @_low; CREATE TABLE @_low PARTITION OF @ FOR VALUES FROM (MINVALUE) TO (8)",
    "ALTER TABLE @ DETACH PARTITION @_low; DELETE FROM @_low WHERE id = ?; ALTER TABLE @ ATTACH PARTITION @_low FOR VALUES FROM (MINVALUE) TO (8)",
];

/// Triggers that write the same row and others, named to fire before and after Sendoff's.
const TRIGGERS: &str = r#"
    CREATE FUNCTION @_nested() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        IF TG_OP = 'INSERT' THEN UPDATE @ SET note = id WHERE id = NEW.id;
        ELSIF TG_OP = 'UPDATE' THEN UPDATE @ SET n = n + 1 WHERE id = NEW.parent;
        ELSE DELETE FROM @ WHERE parent = OLD.id AND id % 3 = 0;
        END IF;
        RETURN NULL;
    END $$;
    CREATE TRIGGER "A" AFTER INSERT OR DELETE ON @ FOR EACH ROW EXECUTE FUNCTION @_nested();
    CREATE TRIGGER z AFTER UPDATE OF status ON @ FOR EACH ROW EXECUTE FUNCTION @_nested()"#;

struct Run {
    database: Database,
    table: String,
    random: StdRng,
    generated: &'static str,
    history: String,
}

impl Run {
    /// Whether PostgreSQL took it. It may refuse only what it would refuse with no capture.
    async fn execute(&mut self, pattern: &str) -> bool {
        let number = self.history.len().to_string();
        let mut sql = pattern.replace('@', &self.table).replace('#', &number).replace("KIND", self.generated);
        while sql.contains('?') {
            sql = sql.replacen('?', &self.random.random_range(0..20).to_string(), 1);
        }
        self.history += &format!("{sql};\n");
        let Err(error) = sqlx::raw_sql(AssertSqlSafe(sql)).execute(&self.database.pool).await else {
            return true;
        };
        // A duplicate key, or ON CONFLICT with a deferrable one.
        let code = error.as_database_error().unwrap().code().unwrap();
        assert!(["23505", "55000"].contains(&&*code), "{error}\n{}", self.history);
        false
    }
}

/// Gives the number of writes that were taken.
async fn run(seed: u64) -> usize {
    let (database, hook) = (Database::new().await, Hook::start(200).await);
    let generated = if has_virtual_columns(&database).await { "VIRTUAL" } else { "STORED" };
    let config =
        format!("[[destinations]]\nname = 'copy'\nkind = 'webhook'\ntypes = ['*']\nurl = '{}'", hook.url);
    let sendoff = Sendoff::on(&database).config(&config);
    let _relays = [sendoff.serve(&[]).await, sendoff.serve(&[]).await];
    let (table, random) = (format!("seed_{seed}"), StdRng::seed_from_u64(seed));
    let mut run = Run { database, table: table.clone(), random, generated, history: String::new() };

    let (is_partitioned, deferrable) = (seed % 2 == 1, ["", "DEFERRABLE"][(seed / 2 % 2) as usize]);
    let columns =
        format!("(id int PRIMARY KEY {deferrable}, parent int, status text, n int DEFAULT 0, note int)");
    let (partitions, changes) = match is_partitioned {
        true => (
            "PARTITION BY RANGE (id); CREATE TABLE @_high PARTITION OF @ FOR VALUES FROM (8) TO (MAXVALUE);
             CREATE TABLE @_low PARTITION OF @ FOR VALUES FROM (MINVALUE) TO (8)",
            [CHANGES, PARTITION_CHANGES, PARTITION_CHANGES].concat(),
        ),
        false => ("", CHANGES.to_vec()),
    };
    assert!(
        run.execute(&format!(
            "CREATE TABLE @ {columns} {partitions}; {TRIGGERS}; SELECT outbox.capture('@')"
        ))
        .await
    );

    let mut taken = 0;
    for _ in 0..STEPS {
        let is_change = run.random.random_bool(0.25);
        let count = if is_change { 1 } else { run.random.random_range(1..4) };
        let choices = if is_change { &changes } else { WRITES };
        let statements = Vec::from_iter((0..count).map(|_| *choices.choose(&mut run.random).unwrap()));
        taken += usize::from(run.execute(&statements.join("; ")).await && !is_change);
        // A relay's own check may be ahead of this one, and not yet committed.
        run.database
            .execute("SELECT FROM outbox.captured_table FOR UPDATE; SELECT outbox.check_captures()")
            .await;
        if let [problem] = &problems(&run.database).await[..] {
            assert!(is_change, "{problem}\n{}", run.history);
            assert!(run.execute("CALL outbox.snapshot('@')").await);
            assert_eq!(problems(&run.database).await, [""; 0], "{}", run.history);
        }
        assert_copy_is_equal(&run.database, &table, &run.history).await;
    }

    let events = run.database.count("SELECT count(*) FROM outbox.event").await as usize;
    eventually("all have arrived", async || hook.accepted().len() >= events).await;
    let arrived = hook
        .accepted()
        .into_iter()
        .map(|one| (one.headers["ce-subject"].to_str().unwrap().to_owned(), one.json()));
    let [copy, rows] = copy_and_table(&run.database, &table, arrived).await;
    assert_eq!(copy, rows, "{}", run.history);
    taken
}

/// `CAPTURE_SEEDS=100..200` tries others.
#[tokio::test]
async fn a_copy_equals_the_table_or_the_capture_says_that_it_may_not() {
    let seeds = std::env::var("CAPTURE_SEEDS").unwrap_or("0..4".to_owned());
    let (first, end) = seeds.split_once("..").unwrap();
    let seeds = Vec::from_iter(first.parse::<u64>().unwrap()..end.parse().unwrap());
    for pair in seeds.chunks(2) {
        let taken = join_all(pair.iter().copied().map(run)).await;
        assert!(taken.iter().all(|&writes| writes > 5), "{pair:?} wrote too little: {taken:?}");
    }
}
