//! Reads a page's data on the server for its first paint, and keeps it fresh from the browser by polling.

use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use leptos::context::Provider;
use leptos::prelude::*;
use leptos::task::spawn_local;
use leptos_meta::Title;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::components::{Layout, ProblemPanel};
use super::problem::Problem;
use super::reply::Replies;
use super::steady::rows_are_in_use;
use crate::model::{Caller, DemoState, Overview, Timestamp};

/// With the 250 ms for which the server shares its counts, this shows a change within a second.
const POLL_INTERVAL: Duration = Duration::from_millis(400);
/// After this many intervals without an answer, the page says that it is stale and asks afresh.
const PATIENCE_INTERVALS: u32 = 15;

/// What the frame round every page shows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Site {
    pub mileage: bool,
    pub hr: bool,
    /// Whether the server was built with the console's browser half.
    pub has_wasm: bool,
    pub demo: Option<DemoState>,
    /// `None` when it could not be read.
    pub overview: Option<Overview>,
    /// `None` when the database could not say.
    pub caller: Option<Caller>,
    /// Whether the caller logged in, as opposed to sending a token or using the demo.
    pub has_session: bool,
}

/// Everything that one page shows at one moment.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Snapshot<T> {
    pub site: Site,
    pub page: Result<T, Problem>,
}

/// The state of the current page's connection, which any component inside it may ask for.
#[derive(Clone, Copy)]
pub struct Live {
    pub site: RwSignal<Site>,
    /// The database's time at the last good answer. The browser's own clock may be anything.
    pub now: Memo<Timestamp>,
    /// Why the last poll failed.
    pub problem: RwSignal<Option<Problem>>,
    /// Whether lists must keep their rows where they are. See [`super::steady`].
    pub held: RwSignal<bool>,
    /// How many lists have rows to add or drop once they are let go.
    pub lists_behind: RwSignal<u32>,
    /// False on the server, and for good in a browser that runs no script.
    pub polling: RwSignal<bool>,
}

impl Live {
    pub fn new(site: Site, problem: Option<Problem>) -> Self {
        let site = RwSignal::new(site);
        Self {
            site,
            now: Memo::new(move |_| site.read().overview.as_ref().map(|all| all.now).unwrap_or_default()),
            problem: RwSignal::new(problem),
            held: RwSignal::new(false),
            lists_behind: RwSignal::new(0),
            polling: RwSignal::new(false),
        }
    }

    pub fn get() -> Self {
        expect_context()
    }

    /// Takes in an answer. While a problem may pass, the last good data stays on screen, marked as stale.
    fn show<T: Data>(self, answer: Snapshot<T>, data: RwSignal<Option<T>>, same_address: bool) {
        let Snapshot { mut site, page } = answer;
        self.problem.set(page.as_ref().err().cloned());
        if page.as_ref().is_err_and(Problem::may_pass) && same_address {
            site.overview = self.site.get_untracked().overview;
        } else {
            self.held.set(same_address && rows_are_in_use());
            data.set(page.ok());
        }
        self.site.set(site);
    }
}

/// What a page can show.
pub trait Data: Clone + PartialEq + Serialize + DeserializeOwned + Send + Sync + 'static {}
impl<T: Clone + PartialEq + Serialize + DeserializeOwned + Send + Sync + 'static> Data for T {}

type Answer<T> = Pin<Box<dyn Future<Output = Result<Snapshot<T>, Problem>> + Send>>;
type Load<T> = Arc<dyn Fn() -> Answer<T> + Send + Sync>;

/// A whole page. `load` calls its server function with whatever it reads from the address.
///
/// `view` runs once, and is given the data as a signal. Nothing is built again when the data or the query
/// string changes, which is how focus, selections and typed text survive.
pub fn live_page<T, F>(
    title: &'static str,
    load: impl Fn() -> F + Send + Sync + 'static,
    view: fn(Memo<T>) -> AnyView,
) -> AnyView
where
    T: Data,
    F: Future<Output = Result<Snapshot<T>, Problem>> + Send + 'static,
{
    let load: Load<T> = Arc::new(move || Box::pin(load()));
    let first = Resource::new(|| (), {
        let load = load.clone();
        move |()| untrack(|| load())
    });
    let page = Suspend::new(async move {
        let Snapshot { site, page } =
            first.await.unwrap_or_else(|problem| Snapshot { site: Site::default(), page: Err(problem) });
        let live = Live::new(site, page.as_ref().err().cloned());
        let data = RwSignal::new(page.ok());
        view! {
            <Provider value=live>
                {keep_fresh(live, data, load)}
                <Layout>{when_known(move || data.get(), view, || ProblemPanel().into_any())}</Layout>
            </Provider>
        }
    });
    view! {
        <Title text=format!("{title} · Sendoff") />
        <Suspense>{page}</Suspense>
    }
    .into_any()
}

fn keep_fresh<T: Data>(live: Live, data: RwSignal<Option<T>>, load: Load<T>) {
    let acted = Replies::get().acted;
    let due = Trigger::new();
    let latest_request = StoredValue::new(0_u64);
    // How many intervals the latest request has been waiting, if it is.
    let waiting = StoredValue::new(None::<u32>);
    // A page that is slow to read rests for twice as long as that took, to spare the database.
    let resting = StoredValue::new(0_u32);
    let address = use_address();
    let shown_address = StoredValue::new(address.get_untracked());

    Effect::new(move || {
        acted.track();
        due.track();
        let (answer, asked_address) = (load(), address.get());
        let request = latest_request.get_value() + 1;
        latest_request.set_value(request);
        waiting.set_value(Some(0));
        spawn_local(async move {
            let answer = answer.await;
            // The page may be gone, or may have asked again since.
            if latest_request.try_get_value() != Some(request) {
                return;
            }
            let took =
                waiting.get_value().filter(|_| answer.as_ref().is_ok_and(|answer| answer.page.is_ok()));
            resting.set_value(took.map_or(0, |intervals| 2 * intervals.saturating_sub(1)));
            if matches!(answer, Err(Problem::LoggedOut)) {
                // Loading the login afresh drops all that this page has read.
                _ = window().location().replace(&super::paths::login(&asked_address));
                return;
            }
            waiting.set_value(None);
            let answer = answer
                .unwrap_or_else(|problem| Snapshot { site: live.site.get_untracked(), page: Err(problem) });
            live.show(answer, data, shown_address.get_value() == asked_address);
            shown_address.set_value(asked_address);
        });
    });
    Effect::new(move || live.polling.set(true));
    on_each_interval(move || match waiting.get_value() {
        None if resting.get_value() > 0 => resting.update_value(|intervals| *intervals -= 1),
        None => due.notify(),
        Some(intervals) if intervals < PATIENCE_INTERVALS => waiting.set_value(Some(intervals + 1)),
        Some(_) => {
            live.problem.set(Some(Problem::ServerDown));
            due.notify();
        }
    });
}

/// The current path and query string.
pub fn use_address() -> Memo<String> {
    let url = leptos_router::hooks::use_url();
    Memo::new(move |_| {
        url.with(|url| match url.search() {
            "" => url.path().to_owned(),
            search => format!("{}?{search}", url.path()),
        })
    })
}

/// Runs `tick` in the browser at the polling interval, while the component lives and its tab is visible.
pub fn on_each_interval(tick: impl Fn() + Copy + 'static) {
    Effect::new(move || {
        let tick_if_visible = move || {
            if !document().hidden() {
                untrack(tick);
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
