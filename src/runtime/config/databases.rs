//! `[[databases]]`. The file is cut into one for each database, and each is then read as if it were the only one.

use serde::Deserialize;
use serde::de::IgnoredAny;
use toml::Spanned;

use crate::runtime::database;
use crate::runtime::document::{Mistake, Table};
use crate::secret::Secret;

const DEFAULT_NAME: &str = "main";
const MAX_DATABASES: usize = 100;
/// The tables of these lists each belong to one database.
const LISTS: [&str; 2] = ["destinations", "checks"];
/// These stay with the first.
const FIRSTS_KEYS: [&str; 3] = ["databases", "apps", "oidc"];

/// One database's share of the file.
pub(super) struct Share<'a> {
    pub name: String,
    /// The first is named on the command line.
    pub url: Option<Secret>,
    pub table: Table<'a>,
}

#[derive(Deserialize)]
struct First {
    database_name: Option<Spanned<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
#[expect(dead_code, reason = "The keys that it may set for itself are only named here.")]
struct Declared {
    name: Spanned<String>,
    url: Spanned<Secret>,
    max_connections: Option<IgnoredAny>,
    payload_limit: Option<IgnoredAny>,
    retention: Option<IgnoredAny>,
    inbox_retention: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Owner {
    database: Option<Spanned<String>>,
}

/// Gives the first database's share first. `app_keys` are the applications' own.
pub(super) fn split<'a>(
    mut file: Table<'a>,
    app_keys: &[&str],
    is_demo: bool,
) -> Result<Vec<Share<'a>>, Mistake> {
    let lists = [file.take_tables(LISTS[0])?, file.take_tables(LISTS[1])?];
    let First { database_name } = file.clone().take_keys(&["database_name"]).parse()?;
    let name = database_name.map_or(Ok(DEFAULT_NAME.to_owned()), checked)?;
    let mut common = file.clone();
    let declared = common.take_tables("databases")?;
    common.take_keys(&[&FIRSTS_KEYS, app_keys].concat());

    let mut shares = vec![Share { name, url: None, table: file }];
    for mut own in declared {
        let Declared { name, url, .. } = own.clone().parse()?;
        let refuse = |why: String| Err(Mistake::new(name.span(), why));
        if is_demo {
            return refuse("the demo has no logins, and so serves no database but its own".to_owned());
        } else if shares.len() == MAX_DATABASES {
            return refuse(format!("one server takes {MAX_DATABASES} databases at most"));
        } else if shares.iter().any(|share| share.name == *name.get_ref()) {
            return refuse(format!("there is already a database named {:?}", name.get_ref()));
        }
        database::check_url(url.get_ref().expose())
            .map_err(|error| Mistake::new(url.span(), format!("`url`: {error}")))?;
        own.take_keys(&["name", "url"]);
        let mut table = common.clone();
        table.overlay(own);
        shares.push(Share { name: checked(name)?, url: Some(url.into_inner()), table });
    }

    for (key, tables) in LISTS.into_iter().zip(lists) {
        let mut sorted = vec![Vec::new(); shares.len()];
        for mut table in tables {
            let Owner { database } = table.take_keys(&["database"]).parse()?;
            sorted[database.map_or(Ok(0), |name| position(&shares, &name))?].push(table);
        }
        shares.iter_mut().zip(sorted).for_each(|(share, tables)| share.table.put_tables(key, tables));
    }
    Ok(shares)
}

fn position(shares: &[Share<'_>], name: &Spanned<String>) -> Result<usize, Mistake> {
    shares.iter().position(|share| share.name == *name.get_ref()).ok_or_else(|| {
        let known = Vec::from_iter(shares.iter().map(|share| share.name.as_str())).join(", ");
        Mistake::new(name.span(), format!("`database`: {:?} is none of {known}", name.get_ref()))
    })
}

/// A name is a segment of addresses.
fn checked(name: Spanned<String>) -> Result<String, Mistake> {
    let text = name.get_ref();
    match crate::api::is_database_name(text) {
        true => Ok(name.into_inner()),
        false => Err(Mistake::new(
            name.span(),
            "a database's name must be 1 to 63 letters, digits, \"-\" or \"_\"",
        )),
    }
}
