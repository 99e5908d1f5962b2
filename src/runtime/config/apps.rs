//! `apps`, and the applications' own tables.

use toml::Spanned;

use crate::runtime::application::{Applications, Setting};
use crate::runtime::document::{Mistake, Table};
use crate::service::Apps;

/// Configures the applications that are `named`, or in the demo all of them.
pub(super) fn turn_on(
    applications: Applications,
    named: &[Spanned<String>],
    is_demo: bool,
    mut tables: Table<'_>,
    setting: &Setting,
) -> Result<Apps, Mistake> {
    let known: Vec<_> = applications.iter().map(|application| application.name).collect();
    if let Some(name) = named.iter().find(|name| !known.contains(&name.get_ref().as_str())) {
        let message = format!("`apps`: unknown variant `{name}`, expected `{}`", known.join("` or `"));
        return Err(Mistake::new(name.span(), message));
    }
    let mut apps = Apps::new();
    for application in applications {
        let own = tables.take_keys(application.config_keys);
        if is_demo || named.iter().any(|name| name.get_ref() == application.name) {
            apps.push((application.configure)(own, setting)?);
        } else if let Some(key) = own.first_key() {
            return Err(Mistake::new(key.span(), format!("[{key}] needs {:?} in `apps`", application.name)));
        }
    }
    Ok(apps)
}
