//! Reads a page's data on the server for its first paint, and keeps it fresh from the browser by polling.

use std::any::Any;
use std::pin::Pin;
use std::sync::Arc;

use leptos::context::Provider;
use leptos::prelude::*;
use leptos::task::spawn_local;
use leptos_meta::Title;

use super::components::{Layout, ProblemPanel};
use super::live::{Contents, Data, Live, Site, Snapshot, on_each_interval, use_address, when_known};
use super::place;
use super::problem::Problem;
use super::reply::Replies;
use super::steady::rows_are_in_use;

/// After this many intervals without an answer, the page says that it is stale and asks afresh.
const PATIENCE_INTERVALS: u32 = 15;

type Answer = Pin<Box<dyn Future<Output = Result<Contents, Problem>> + Send>>;
type Load = Arc<dyn Fn() -> Answer + Send + Sync>;
type Parse = fn(&str) -> serde_json::Result<Parsed>;
/// A page's data, whose type only its view knows.
type Parsed = Arc<dyn Any + Send + Sync>;
type Shown = RwSignal<Option<Parsed>>;

/// A whole page. `load` calls its server function with whatever it reads from the address.
///
/// `view` runs once, and is given the data as a signal. Nothing is built again when the data or the query
/// string changes, which is how focus, selections and typed text survive. Only a change of role builds it again.
pub fn live_page<T, F>(
    title: &'static str,
    load: impl Fn() -> F + Send + Sync + 'static,
    view: fn(Memo<T>) -> AnyView,
) -> AnyView
where
    T: Data,
    F: Future<Output = Result<Snapshot<T>, Problem>> + Send + 'static,
{
    let load = move || -> Answer {
        let answer = load();
        Box::pin(async { Ok(answer.await?.0) })
    };
    let view = move |data: Shown| {
        let typed = move || data.read().as_ref()?.downcast_ref::<T>().cloned();
        when_known(typed, view, || ProblemPanel().into_any()).into_any()
    };
    any_page(title, Arc::new(load), |json| Ok(Arc::new(serde_json::from_str::<T>(json)?)), Arc::new(view))
}

fn any_page(
    title: &'static str,
    load: Load,
    parse: Parse,
    view: Arc<dyn Fn(Shown) -> AnyView + Send + Sync>,
) -> AnyView {
    let load: Load = Arc::new(move || Box::pin(framed(load())));
    let first = Resource::new(|| (), {
        let load = load.clone();
        move |()| untrack(|| load())
    });
    let page = Suspend::new(async move {
        let (site, page) = open(first.await, parse, Site::default);
        let live = Live::new(site, page.as_ref().err().cloned());
        let data = RwSignal::new(page.ok());
        // What a role is offered is decided as a page is built.
        let grant = Memo::new(move |before: Option<&Option<_>>| {
            let now = live
                .site
                .read()
                .caller
                .as_ref()
                .map(|caller| (caller.role, caller.sees_data, caller.scope.is_limited()));
            now.or(before.copied().flatten())
        });
        let content = move || {
            // A memo that is tracked but never read follows nothing.
            grant.get();
            untrack(|| view(data))
        };
        view! {
            <Provider value=live>
                {keep_fresh(live, data, load, parse)}
                <Layout>{content}</Layout>
            </Provider>
        }
    });
    view! {
        <Title text=format!("{title} · Sendoff") />
        <Suspense>{page}</Suspense>
    }
    .into_any()
}

/// A refusal comes bare, so the frame round it is read apart.
async fn framed(answer: Answer) -> Result<Contents, Problem> {
    match answer.await {
        Err(refusal @ Problem::Forbidden(_)) if cfg!(feature = "hydrate") => {
            Ok(Contents { site: load_nothing().await?.0.site, page: Err(refusal) })
        }
        answer => answer,
    }
}

#[server(prefix = "/console", endpoint = "nothing", input = leptos::server_fn::codec::GetUrl)]
pub async fn load_nothing() -> Result<Snapshot<()>, Problem> {
    crate::ui::server::snapshot(|_| async { Err(Problem::no_such_page()) }).await
}

/// `old_site` stands in where there is no answer.
fn open(
    answer: Result<Contents, Problem>,
    parse: Parse,
    old_site: impl FnOnce() -> Site,
) -> (Site, Result<Parsed, Problem>) {
    match answer {
        Ok(Contents { site, page }) => {
            (site, page.and_then(|json| parse(json.get()).map_err(|_| Problem::Internal)))
        }
        Err(problem) => (old_site(), Err(problem)),
    }
}

fn keep_fresh(live: Live, data: Shown, load: Load, parse: Parse) {
    let acted = Replies::get().acted;
    let due = Trigger::new();
    let latest_request = StoredValue::new(0_u64);
    // How many intervals the latest request has been waiting, if it is.
    let waiting = StoredValue::new(None::<u32>);
    // A page that is slow to read twice running rests for twice as long as that took, to spare the database.
    let (resting, last_took) = (StoredValue::new(0_u32), StoredValue::new(0_u32));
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
            let took = took.unwrap_or(0);
            resting.set_value(2 * took.min(last_took.get_value()).saturating_sub(1));
            last_took.set_value(took);
            if matches!(answer, Err(Problem::LoggedOut)) {
                // Loading the login afresh drops all that this page has read.
                _ = window()
                    .location()
                    .replace(&(super::base::place().base() + &super::paths::login(&asked_address)));
                return;
            }
            waiting.set_value(None);
            let (site, page) = open(answer, parse, || live.site.get_untracked());
            let same_address = shown_address.get_value() == asked_address;
            live.show(site, page, data, same_address);
            if !same_address {
                place::arrive();
            }
            shown_address.set_value(asked_address);
        });
    });
    Effect::new(move || {
        live.polling.set(true);
        place::arrive();
    });
    on_each_interval(move || *live.age.write() += 1);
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

impl Live {
    /// Takes in an answer. While a problem may pass, the last good data stays on screen, marked as stale.
    fn show(self, mut site: Site, page: Result<Parsed, Problem>, data: Shown, same_address: bool) {
        self.problem.set(page.as_ref().err().cloned());
        if page.as_ref().is_err_and(Problem::may_pass) && same_address {
            site.overview = self.site.get_untracked().overview;
        } else {
            self.held.set(same_address && rows_are_in_use());
            data.set(page.ok());
        }
        self.site.set(site);
        self.age.set(0);
    }
}
