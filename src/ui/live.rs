//! What every component may know of its page: the site, and how fresh the data is.

use std::marker::PhantomData;
use std::rc::Rc;
use std::time::Duration;

use leptos::prelude::*;
use leptos::reactive::graph::Observer;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::problem::Problem;
use super::zone::Zone;
use crate::model::{Caller, DemoState, Overview, Timestamp};

/// With the 250 ms for which the server shares its counts, this shows a change within a second.
const POLL_INTERVAL: Duration = Duration::from_millis(400);
/// After this many intervals without an answer, a page no longer calls itself live.
const LIVE_INTERVALS: u32 = 5;

/// What the frame round every page shows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Site {
    /// The names of the applications that are on.
    pub apps: Vec<String>,
    /// Whether the server was built with the console's browser half.
    pub has_wasm: bool,
    pub demo: Option<DemoState>,
    /// `None` when it could not be read. Of many destinations, it has those in most trouble.
    pub overview: Option<Overview>,
    pub destination_count: usize,
    /// `None` when the database could not say.
    pub caller: Option<Caller>,
    /// Whether the caller logged in, as opposed to sending a token or using the demo.
    pub has_session: bool,
    /// Set while the database cannot be used, though it may still be read.
    pub stall: Option<Problem>,
    pub zone: Zone,
    /// The databases that the caller may use, unless the server has only one.
    pub databases: Vec<String>,
    /// The one of those that the page is about.
    pub database: Option<String>,
    /// This server's time, for a page that has no overview.
    pub now: Timestamp,
}

/// Everything that one page shows at one moment.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Contents {
    pub site: Site,
    pub page: Result<Box<RawValue>, Problem>,
}

/// [`Contents`] whose page is a `T`. Only this wrapper knows the type, since all that carries a page would otherwise be
/// compiled again for each.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent, bound = "")]
pub struct Snapshot<T>(pub(super) Contents, #[serde(skip)] pub(super) PhantomData<T>);

/// The state of the current page's connection, which any component inside it may ask for.
#[derive(Clone, Copy)]
pub struct Live {
    pub site: RwSignal<Site>,
    /// The database's time at the last good answer. The browser's own clock may be anything.
    pub now: Memo<Timestamp>,
    pub zone: Memo<Zone>,
    /// Why the last poll failed.
    pub problem: RwSignal<Option<Problem>>,
    /// Whether lists must keep their rows where they are. See [`super::steady`].
    pub held: RwSignal<bool>,
    /// How many lists have rows to add or drop once they are let go.
    pub lists_behind: RwSignal<u32>,
    /// False on the server, and for good in a browser that runs no script.
    pub polling: RwSignal<bool>,
    /// How many intervals have passed since the last answer.
    pub(super) age: RwSignal<u32>,
}

impl Live {
    pub fn new(site: Site, problem: Option<Problem>) -> Self {
        let site = RwSignal::new(site);
        Self {
            site,
            now: Memo::new(move |_| site.with(|site| site.overview.as_ref().map_or(site.now, |all| all.now))),
            zone: Memo::new(move |_| site.read().zone.clone()),
            problem: RwSignal::new(problem),
            held: RwSignal::new(false),
            lists_behind: RwSignal::new(0),
            polling: RwSignal::new(false),
            age: RwSignal::new(0),
        }
    }

    pub fn get() -> Self {
        expect_context()
    }

    /// Whether the page is waiting for a slow answer, or resting after one.
    pub fn is_delayed(self) -> bool {
        self.age.get() >= LIVE_INTERVALS
    }
}

/// The zone in which the page shows its times. Text that is written only once keeps the one that it names.
pub fn zone() -> Zone {
    let read =
        |live: Live| if Observer::get().is_some() { live.zone.get() } else { live.zone.get_untracked() };
    use_context().map(read).unwrap_or_default()
}

/// What a page can show.
pub trait Data: Clone + PartialEq + Serialize + DeserializeOwned + Send + Sync + 'static {}
impl<T: Clone + PartialEq + Serialize + DeserializeOwned + Send + Sync + 'static> Data for T {}

/// The current path and query string.
pub fn use_address() -> Memo<String> {
    let (url, path) = (leptos_router::hooks::use_url(), super::base::use_path());
    Memo::new(move |_| match url.read().search() {
        "" => path.get(),
        search => format!("{}?{search}", path.read()),
    })
}

/// Runs `tick` in the browser at the polling interval, while the component lives and its tab is visible.
pub fn on_each_interval(tick: impl Fn() + 'static) {
    start_ticking(Rc::new(tick));
}

fn start_ticking(tick: Rc<dyn Fn()>) {
    Effect::new(move || {
        let tick = tick.clone();
        let tick_if_visible = move || {
            if !document().hidden() {
                untrack(&*tick);
            }
        };
        if let Ok(timer) = set_interval_with_handle(tick_if_visible, POLL_INTERVAL) {
            on_cleanup(move || timer.clear());
        }
    });
}

/// Builds `view` once when there is a value, and shows `otherwise` while there is none.
pub fn when_known<T: Clone + PartialEq + Send + Sync + 'static>(
    value: impl Fn() -> Option<T> + Send + Sync + 'static,
    view: impl Fn(Memo<T>) -> AnyView + Send + 'static,
    otherwise: fn() -> AnyView,
) -> impl IntoView {
    let value = Memo::new(move |_| value());
    let known = Memo::new(move |_| value.read().is_some());
    move || {
        let known = known.get();
        untrack(|| match value.get().filter(|_| known) {
            Some(first) => view(last_known(first, move || value.get())),
            None => otherwise(),
        })
    }
}

/// Follows `value`, and keeps what it last was once it is gone.
pub fn last_known<T: Clone + PartialEq + Send + Sync + 'static>(
    first: T,
    value: impl Fn() -> Option<T> + Send + Sync + 'static,
) -> Memo<T> {
    Memo::new(move |last| value().unwrap_or_else(|| last.unwrap_or(&first).clone()))
}
