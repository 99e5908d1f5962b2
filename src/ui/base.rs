//! The prefix that all of a page's addresses have: the path of `public_url`, and the database.
//!
//! Everywhere else an address is written without it. [`local`] puts it on, as a link or a form is drawn.

use leptos::prelude::*;
use leptos_router::hooks::use_url;

use crate::model::Place;

/// The attribute of `<html>` that takes the place to the browser.
#[cfg(feature = "hydrate")]
const ATTRIBUTE: &str = "data-place";

#[cfg(feature = "hydrate")]
pub fn place() -> Place {
    static PLACE: std::sync::LazyLock<Place> = std::sync::LazyLock::new(|| {
        let json = document().document_element().and_then(|html| html.get_attribute(ATTRIBUTE));
        json.and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default()
    });
    PLACE.clone()
}

#[cfg(not(feature = "hydrate"))]
pub fn place() -> Place {
    use_context().unwrap_or_default()
}

/// What may stand for an address.
pub trait Address: Send + Sync + 'static {
    fn address(&self) -> Option<String>;
}

impl Address for &'static str {
    fn address(&self) -> Option<String> {
        Some((*self).to_owned())
    }
}

impl Address for String {
    fn address(&self) -> Option<String> {
        Some(self.clone())
    }
}

impl<T: Address> Address for Option<T> {
    fn address(&self) -> Option<String> {
        self.as_ref()?.address()
    }
}

impl Address for Memo<String> {
    fn address(&self) -> Option<String> {
        Some(self.get())
    }
}

impl<T: Address, F: Fn() -> T + Send + Sync + 'static> Address for F {
    fn address(&self) -> Option<String> {
        self().address()
    }
}

/// The value of an `href` or an `action` that leads to one of the console's own addresses.
pub fn local(address: impl Address) -> Box<dyn Fn() -> Option<String> + Send + Sync> {
    let base = place().base();
    Box::new(move || Some(base.clone() + &address.address()?))
}

/// The current path, without the prefix.
pub fn use_path() -> Memo<String> {
    let (url, base) = (use_url(), place().base());
    Memo::new(move |_| url.with(|url| url.path().strip_prefix(&base).unwrap_or(url.path()).to_owned()))
}
