//! The parts that pages are made of.

mod channels;
mod chart;
mod delivery_table;
mod demo;
mod destinations;
mod empty;
mod form;
mod icon;
mod incident_list;
mod layout;
mod notice;
mod pager;
mod panel;
mod retry;
mod signup;
mod status;
mod summary;
mod time;

pub use self::channels::Channels;
pub use self::delivery_table::DeliveryTable;
pub use self::demo::{DemoPanel, MixButton};
pub use self::destinations::Destinations;
pub use self::empty::{Empty, ProblemPanel};
pub use self::form::{Field, Form, Hidden};
pub use self::icon::{Glyph, Icon};
pub use self::incident_list::IncidentList;
pub use self::layout::Layout;
pub use self::notice::Notice;
pub use self::pager::Pager;
pub use self::panel::{Fact, PageHeader, Panel};
pub use self::retry::RetryButton;
pub use self::signup::{Balance, SignupForm};
pub use self::status::*;
pub use self::summary::*;
pub use self::time::Time;
