#[cfg(feature = "ssr")]
mod directory;
#[cfg(feature = "ssr")]
mod fixture;
#[cfg(feature = "ssr")]
mod ledger;
mod library;
#[cfg(feature = "ssr")]
mod mileage;
#[cfg(feature = "ssr")]
mod operating;
