//! The applications that ship on the outbox. Each is one folder, and has its lines here.

mod hr;
mod mileage;

#[cfg(feature = "ssr")]
pub(crate) const APPLICATIONS: crate::runtime::application::Applications =
    &[mileage::APPLICATION, hr::APPLICATION];

#[cfg(any(feature = "ssr", feature = "hydrate"))]
pub(crate) const PAGES: crate::ui::apps::AllPages = &[&mileage::Pages, &hr::Pages];

/// Types that were released as part of [`crate::model`], and so stay there.
pub(crate) mod released {
    pub use super::hr::model::*;
    pub use super::mileage::model::*;
}
