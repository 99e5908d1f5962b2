//! What server functions are made of.

mod action;
pub(super) mod assets;
mod entrance;
mod report;
mod snapshot;

pub(crate) use self::action::{act, echo, field_errors, fit};
pub(super) use self::action::{answer, take_reply};
pub(super) use self::entrance::{
    from_gate, login_setter, next_page, path_and_query, read_openly, session_setter,
};
pub(super) use self::report::report;
pub(crate) use self::report::why_waiting;
pub(super) use self::snapshot::status_of;
pub(crate) use self::snapshot::{id_in_path, page_request, require_app, snapshot, snapshot_of_all};
