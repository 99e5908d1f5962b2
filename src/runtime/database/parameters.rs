//! libpq's connection parameters, and which of them have an effect here.

use std::collections::BTreeMap;

/// Those that sqlx reads from a URL just as they are meant. It also reads their variables.
const PASSED_ON: [&str; 6] =
    ["user", "password", "dbname", "application_name", "options", "statement-cache-capacity"];

/// sqlx's own spellings.
const ALIASES: [(&str, &str); 5] = [
    ("ssl-mode", "sslmode"),
    ("ssl-root-cert", "sslrootcert"),
    ("ssl-ca", "sslrootcert"),
    ("ssl-cert", "sslcert"),
    ("ssl-key", "sslkey"),
];

const VARIABLES: [(&str, &str); 30] = [
    ("PGCHANNELBINDING", "channel_binding"),
    ("PGCLIENTENCODING", "client_encoding"),
    ("PGCONNECT_TIMEOUT", "connect_timeout"),
    ("PGGSSDELEGATION", "gssdelegation"),
    ("PGGSSENCMODE", "gssencmode"),
    ("PGGSSLIB", "gsslib"),
    ("PGHOST", "host"),
    ("PGHOSTADDR", "hostaddr"),
    ("PGKRBSRVNAME", "krbsrvname"),
    ("PGLOADBALANCEHOSTS", "load_balance_hosts"),
    ("PGMAXPROTOCOLVERSION", "max_protocol_version"),
    ("PGMINPROTOCOLVERSION", "min_protocol_version"),
    ("PGPORT", "port"),
    ("PGREQUIREAUTH", "require_auth"),
    ("PGREQUIREPEER", "requirepeer"),
    ("PGREQUIRESSL", "requiressl"),
    ("PGSERVICE", "service"),
    ("PGSSLCERT", "sslcert"),
    ("PGSSLCERTMODE", "sslcertmode"),
    ("PGSSLCOMPRESSION", "sslcompression"),
    ("PGSSLCRL", "sslcrl"),
    ("PGSSLCRLDIR", "sslcrldir"),
    ("PGSSLKEY", "sslkey"),
    ("PGSSLMAXPROTOCOLVERSION", "ssl_max_protocol_version"),
    ("PGSSLMINPROTOCOLVERSION", "ssl_min_protocol_version"),
    ("PGSSLMODE", "sslmode"),
    ("PGSSLNEGOTIATION", "sslnegotiation"),
    ("PGSSLROOTCERT", "sslrootcert"),
    ("PGSSLSNI", "sslsni"),
    ("PGTARGETSESSIONATTRS", "target_session_attrs"),
];

/// Values that ask for what happens anyway.
const ALREADY_SO: [(&str, &str); 13] = [
    ("channel_binding", "disable"),
    ("client_encoding", "utf8"),
    ("client_encoding", "utf-8"),
    ("gssdelegation", "0"),
    ("gssencmode", "disable"),
    ("keepalives", "0"),
    ("load_balance_hosts", "disable"),
    ("requiressl", "0"),
    ("sslcertmode", "allow"),
    ("sslcompression", "0"),
    ("sslnegotiation", "postgres"),
    ("sslsni", "1"),
    ("target_session_attrs", "any"),
];

/// The parameters that nothing has taken yet. Whatever stays is reported, so none is lost in silence.
pub(super) struct Parameters {
    /// Each with its value, and the name that the user gave it.
    unused: BTreeMap<String, (String, String)>,
    pub for_sqlx: Vec<(String, String)>,
}

impl Parameters {
    pub fn from_environment() -> Self {
        let set = VARIABLES.iter().filter_map(|&(variable, name)| {
            Some((name.to_owned(), (std::env::var(variable).ok()?, variable.to_owned())))
        });
        Self { unused: set.collect(), for_sqlx: Vec::new() }
    }

    /// A later value replaces an earlier one.
    pub fn set(&mut self, name: &str, value: &str) {
        if PASSED_ON.contains(&name) || name.starts_with("options[") {
            self.for_sqlx.push((name.to_owned(), value.to_owned()));
        } else {
            let proper = ALIASES.iter().find(|(alias, _)| *alias == name).map_or(name, |(_, proper)| proper);
            self.unused.insert(proper.to_owned(), (value.to_owned(), name.to_owned()));
        }
    }

    pub fn has(&self, name: &str) -> bool {
        self.unused.get(name).is_some_and(|(value, _)| !value.is_empty())
    }

    /// An empty value counts as none.
    pub fn take(&mut self, name: &str) -> Option<String> {
        self.unused.remove(name).map(|(value, _)| value).filter(|value| !value.is_empty())
    }

    /// Takes a parameter only if `read` can make something of its value.
    pub fn take_if<T>(&mut self, name: &str, read: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        let taken = read(&self.unused.get(name)?.0)?;
        self.unused.remove(name);
        Some(taken)
    }

    /// The names alone, since a value may be a secret.
    pub fn ignored(self) -> Vec<String> {
        let is_wish = |name: &str, value: &str| {
            !value.is_empty() && !ALREADY_SO.iter().any(|so| so.0 == name && so.1.eq_ignore_ascii_case(value))
        };
        let wishes = self.unused.into_iter().filter(|(name, (value, _))| is_wish(name, value));
        wishes.map(|(_, (_, given_as))| given_as).collect()
    }
}
