//! The list of destinations, a page for each, and the form that defines one.

mod backfill;
mod captures;
mod card;
mod definition;
mod draft;
mod edit;
mod list;
mod one;
mod plant;
mod skipped;

pub use self::edit::EditPage;
pub use self::list::ListPage;
pub use self::one::DestinationPage;
