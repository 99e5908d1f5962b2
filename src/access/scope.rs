use crate::model::{Grant, Role, Scope};
use crate::outbox::Error;

const MAX_NAMES: usize = 1000;

/// A limit that is empty by mistake must not be taken for none. Its destinations and databases need not exist yet.
pub(crate) fn check(grant: Grant, scope: &Scope) -> Result<(), Error> {
    let is_sound =
        |text: &String| (1..=255).contains(&text.chars().count()) && !text.contains(char::is_control);
    let are_sound =
        |names: &Vec<String>| (1..=MAX_NAMES).contains(&names.len()) && names.iter().all(is_sound);
    Err(Error::Invalid(if grant.role == Role::Admin && *scope != Scope::default() {
        "An admin cannot be limited to a tenant, to destinations or to databases, since they could lift the limit.".into()
    } else if !scope.tenant.iter().all(is_sound) {
        "`tenant` must have 1 to 255 characters, and no control character.".into()
    } else if !scope.destinations.iter().all(are_sound) {
        format!("`destinations` must list 1 to {MAX_NAMES} names.")
    } else if !scope.databases.iter().all(are_sound) {
        format!("`databases` must list 1 to {MAX_NAMES} names.")
    } else {
        return Ok(());
    }))
}
