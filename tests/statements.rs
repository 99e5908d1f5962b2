//! Has PostgreSQL prepare every whole statement in `src`, so that a wrong name fails even if no other test runs it.
//!
//! The Rust source is read as the compiler reads it: `include_str!`, `concat!` and the crate's own macros of one rule
//! are expanded. Each resulting text is SQL if it holds a `.sql` file, is passed whole to a `query` function, or begins
//! with one of [`OPENINGS`]. What `format!` or a `QueryBuilder` puts together at run time is not checked.

use std::collections::{BTreeSet, VecDeque};
use std::path::{Path, PathBuf};

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use sqlx::postgres::types::Oid;
use sqlx::postgres::{PgDatabaseError, PgTypeInfo};
use sqlx::{AssertSqlSafe, Connection, Executor, PgConnection, SqlSafeStr};

use crate::support::{Database, Sendoff};

const OPENINGS: [&str; 7] = ["SELECT ", "INSERT ", "UPDATE ", "DELETE ", "WITH ", "SET ", "BEGIN "];
const QUERIES: [&str; 4] = ["query", "query_as", "query_scalar", "raw_sql"];
/// A text that is passed to one of these is only a piece of a statement.
const BUILDERS: [&str; 5] = ["format", "write", "new", "push", "push_str"];
/// Files and folders that hold DDL. `inbox_alone.sql` installs the inbox in a database that has no outbox.
const DDL: [&str; 4] = ["migrations", "routines", "schema.sql", "inbox_alone.sql"];

/// The types that the code binds, by OID: text, bigint, integer, smallint, boolean, float8, uuid, timestamptz,
/// interval, jsonb, bytea and date.
const SCALARS: [u32; 12] = [25, 20, 23, 21, 16, 701, 2950, 1184, 1186, 3802, 17, 1082];
const ARRAYS: [u32; 12] = [1009, 1016, 1007, 1005, 1000, 1022, 2951, 1185, 1187, 3807, 1001, 1182];
/// The OID that leaves a parameter's type to PostgreSQL.
const INFERRED: u32 = 0;
/// Bad syntax, a missing table and a missing column, which no other parameter types would mend.
const FINAL_ERRORS: [&str; 3] = ["42601", "42P01", "42703"];

type Tokens = Vec<TokenTree>;

struct Macro {
    file: PathBuf,
    name: String,
    parameters: Vec<String>,
    body: Group,
}

#[derive(Default)]
struct Source {
    macros: Vec<Macro>,
    included: BTreeSet<PathBuf>,
    /// Each with the Rust file that holds it.
    statements: BTreeSet<(PathBuf, String)>,
}

fn tokens(group: &Group) -> Tokens {
    group.stream().into_iter().collect()
}

fn arguments(group: &Group) -> Vec<Tokens> {
    let tokens = tokens(group);
    tokens.split(|token| token.to_string() == ",").filter(|it| !it.is_empty()).map(Vec::from).collect()
}

impl Macro {
    /// Reads a definition that stands at the start of `code`.
    fn read(file: &Path, code: &[TokenTree]) -> Option<Self> {
        let [TokenTree::Ident(word), _, name, TokenTree::Group(rules), ..] = code else { return None };
        let rules = (word == "macro_rules").then(|| tokens(rules))?;
        let [TokenTree::Group(pattern), _, _, TokenTree::Group(body), ..] = &rules[..] else { return None };
        let parameters =
            arguments(pattern).iter().filter_map(|it| it.get(1).map(ToString::to_string)).collect();
        Some(Self { file: file.to_owned(), name: name.to_string(), parameters, body: body.clone() })
    }

    fn expand(&self, body: &Group, values: &[Tokens]) -> Tokens {
        let mut expanded = Tokens::new();
        for token in body.stream() {
            let is_variable = expanded.last().is_some_and(|last| last.to_string() == "$");
            let value = self.parameters.iter().zip(values).find(|(name, _)| **name == token.to_string());
            match (token, value) {
                (_, Some((_, value))) if is_variable => {
                    expanded.pop();
                    expanded.extend(value.clone());
                }
                (TokenTree::Group(inner), _) => {
                    let stream = TokenStream::from_iter(self.expand(&inner, values));
                    expanded.push(Group::new(inner.delimiter(), stream).into());
                }
                (token, _) => expanded.push(token),
            }
        }
        expanded
    }
}

impl Source {
    fn expand(&self, file: &Path, name: &str, call: &Group) -> Option<Tokens> {
        let found = self.macros.iter().filter(|it| it.name == name).max_by_key(|it| it.file == file)?;
        Some(found.expand(&found.body, &arguments(call)))
    }

    /// The value of a constant string, and whether a `.sql` file went into it.
    fn text(&mut self, file: &Path, code: &[TokenTree]) -> Option<(String, bool)> {
        let [.., name, TokenTree::Punct(_), TokenTree::Group(call)] = code else {
            let literal: syn::LitStr = syn::parse2(code.iter().cloned().collect()).ok()?;
            return Some((literal.value(), false));
        };
        match name.to_string().as_str() {
            "env" if call.to_string().contains("CARGO_MANIFEST_DIR") => {
                Some((env!("CARGO_MANIFEST_DIR").to_owned(), false))
            }
            "include_str" => {
                let path = file.parent()?.join(self.text(file, &tokens(call))?.0).canonicalize().ok()?;
                is_statement_file(&path).then(|| {
                    self.included.insert(path.clone());
                    (std::fs::read_to_string(path).unwrap(), true)
                })
            }
            "concat" => {
                let parts: Vec<_> =
                    arguments(call).iter().map(|it| self.text(file, it)).collect::<Option<_>>()?;
                Some((parts.iter().map(|part| &*part.0).collect(), parts.iter().any(|part| part.1)))
            }
            name => self.text(file, &self.expand(file, name, call)?),
        }
    }

    /// Collects the statements in `code`, which is passed to `callee` if that is not empty.
    fn search(&mut self, file: &Path, code: &[TokenTree], callee: &str) {
        let mut rest = code;
        while !rest.is_empty() {
            let before = &code[..code.len() - rest.len()];
            let (length, call) = match rest {
                _ if Macro::read(file, rest).is_some() => {
                    rest = &rest[4..];
                    continue;
                }
                [TokenTree::Ident(_), TokenTree::Punct(mark), TokenTree::Group(call), ..]
                    if mark.as_char() == '!' =>
                {
                    (3, Some(call))
                }
                _ => (1, None),
            };
            let item;
            (item, rest) = rest.split_at(length);
            if let Some((text, has_file)) = self.text(file, item) {
                let looks_whole = OPENINGS.iter().any(|word| text.trim_start().starts_with(word));
                let is_passed_whole = QUERIES.contains(&callee) && rest.len() <= 1 && before.is_empty();
                if is_passed_whole || (has_file || looks_whole) && !BUILDERS.contains(&callee) {
                    self.statements.extend(split(&text).into_iter().map(|sql| (file.to_owned(), sql)));
                }
            } else if let Some(call) = call {
                let name = item[0].to_string();
                self.search(file, &self.expand(file, &name, call).unwrap_or_else(|| tokens(call)), &name);
            } else if let TokenTree::Group(group) = &item[0] {
                let is_call = group.delimiter() == Delimiter::Parenthesis;
                self.search(
                    file,
                    &tokens(group),
                    &if is_call { function_name(before) } else { String::new() },
                );
            }
        }
    }
}

/// The name at the end of `code`, before any `::<Types>`.
fn function_name(code: &[TokenTree]) -> String {
    let mut depth = 0;
    let mut words = code.iter().rev().map(ToString::to_string);
    let name = words.find(|word| {
        depth += i32::from(word == ">") - i32::from(word == "<");
        depth == 0 && !["<", ":"].contains(&word.as_str())
    });
    name.unwrap_or_default()
}

/// Cuts a script at its semicolons, and drops its comments.
fn split(script: &str) -> Vec<String> {
    let (mut statements, mut is_quoted) = (vec![String::new()], false);
    for line in script.split_inclusive('\n') {
        for (at, letter) in line.char_indices() {
            is_quoted ^= letter == '\'';
            match letter {
                '-' if !is_quoted && line[at..].starts_with("--") => {
                    statements.last_mut().unwrap().push('\n');
                    break;
                }
                ';' if !is_quoted => statements.push(String::new()),
                _ => statements.last_mut().unwrap().push(letter),
            }
        }
    }
    statements.iter().map(|sql| sql.trim().to_owned()).filter(|sql| !sql.is_empty()).collect()
}

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src").canonicalize().unwrap()
}

fn is_statement_file(path: &Path) -> bool {
    let is_ddl = |path: &Path| DDL.iter().any(|name| path.iter().any(|part| part == *name));
    path.extension().is_some_and(|it| it == "sql") && path.strip_prefix(root()).is_ok_and(|it| !is_ddl(it))
}

fn files(path: PathBuf) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| files(entry.unwrap().path())).collect(),
        Err(_) => vec![path],
    }
}

fn read(rust: &[(PathBuf, String)]) -> Source {
    let lex = |text: &str| Tokens::from_iter(text.parse::<TokenStream>().unwrap());
    let rust: Vec<_> = rust.iter().map(|(file, text)| (file, lex(text))).collect();
    let mut source = Source::default();
    for (file, code) in &rust {
        source.macros.extend((0..code.len()).filter_map(|at| Macro::read(file, &code[at..])));
    }
    for (file, code) in &rust {
        source.search(file, code, "");
    }
    source
}

/// Gives PostgreSQL's complaints, unless it accepts the statement with some choice of parameter types.
///
/// The real types are in the Rust bindings. So where inference fails, this changes one type at a time, and follows each
/// change that moves the error. No choice of types can make a missing table, column or function appear.
async fn complaints(connection: &mut PgConnection, sql: &str) -> Option<BTreeSet<String>> {
    let count = (1..100).rfind(|n| sql.contains(&format!("${n}"))).unwrap_or(0);
    let mut complaints = BTreeSet::new();
    // `unnest($1, $2)` gives the same error until both are arrays, so the search also starts from arrays alone.
    for start in [INFERRED].into_iter().chain(ARRAYS) {
        let (mut untried, mut seen) = (VecDeque::from([vec![start; count]]), BTreeSet::new());
        while let Some(types) = untried.pop_front() {
            let infos: Vec<_> = types.iter().map(|&oid| PgTypeInfo::with_oid(Oid(oid))).collect();
            let error = connection.prepare_with(AssertSqlSafe(sql).into_sql_str(), &infos).await.err()?;
            let error: &PgDatabaseError = error.as_database_error().unwrap().downcast_ref();
            if FINAL_ERRORS.contains(&error.code()) {
                return Some(BTreeSet::from([error.message().to_owned()]));
            }
            if !seen.insert(place(error)) {
                continue;
            }
            if start == INFERRED {
                complaints.insert(error.message().to_owned());
            }
            for oid in [INFERRED].into_iter().chain(SCALARS).chain(ARRAYS) {
                untried.extend((0..count).map(|at| [&types[..at], &[oid], &types[at + 1..]].concat()));
            }
        }
    }
    Some(complaints)
}

/// An error about a parameter may have no position, but its message names the parameter.
fn place(error: &PgDatabaseError) -> String {
    error.position().map_or(error.message().to_owned(), |position| format!("{} {position:?}", error.code()))
}

async fn faults(source: &Source) -> Vec<String> {
    let database = Database::empty().await;
    Sendoff::on(&database).config("apps = ['mileage', 'hr']").output(&["migrate"]).await;
    let mut connection = PgConnection::connect(&database.url).await.unwrap();
    let mut faults = Vec::new();
    for (file, sql) in &source.statements {
        if let Some(complaints) = complaints(&mut connection, sql).await {
            faults.push(format!("{}: {complaints:?}\n{sql}", file.display()));
        }
    }
    faults
}

#[tokio::test]
async fn every_whole_statement_can_be_prepared() {
    let files = files(root());
    let rust = files.iter().filter(|file| file.extension().is_some_and(|it| it == "rs"));
    let source =
        read(&Vec::from_iter(rust.map(|file| (file.clone(), std::fs::read_to_string(file).unwrap()))));
    let unused = files.iter().filter(|file| is_statement_file(file) && !source.included.contains(*file));
    assert_eq!(Vec::from_iter(unused), Vec::<&PathBuf>::new(), "no statement includes these files");
    let faults = faults(&source).await;
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
    assert!(source.statements.len() >= 450, "only {} were found", source.statements.len());
}

#[tokio::test]
async fn a_missing_table_column_or_function_is_reported() {
    let code = r#"
        macro_rules! counting { ($rest:expr) => { concat!("WITH n AS (SELECT unnest($1) AS id) ", $rest) }; }
        fn statements() {
            sqlx::query(counting!("SELECT id + $2 FROM n"));
            sqlx::query("SELECT a + 1, b || 'x' FROM unnest($1, $2) AS pair (a, b)");
            sqlx::query(here::counting!("SELECT no_column FROM n"));
            sqlx::query_as::<_, (i64, Vec<i64>)>("table outbox.no_table");
            let script = "SET LOCAL jit = off; SELECT ';', outbox.no_function($1)";
            format!("SELECT {columns}");
        }"#;
    let source = read(&[(root().join("lib.rs"), code.to_owned())]);
    let faults = faults(&source).await;
    assert_eq!((source.statements.len(), faults.len()), (6, 3), "{faults:#?}");
    for name in ["no_column", "no_table", "no_function"] {
        let names_it = |fault: &String| fault.lines().next().unwrap().contains(name);
        assert!(faults.iter().any(names_it), "{faults:#?}");
    }
}
