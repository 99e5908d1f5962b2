use leptos::prelude::*;

use crate::ui::live::{Snapshot, live_page};
use crate::ui::problem::Problem;

#[server(prefix = "/console", endpoint = "nothing", input = leptos::server_fn::codec::GetUrl)]
async fn load_nothing() -> Result<Snapshot<()>, Problem> {
    crate::ui::server::snapshot(|_| async { Err(Problem::no_such_page()) }).await
}

#[component]
pub fn NotFoundPage() -> impl IntoView {
    live_page("Not found", load_nothing, |_| ().into_any())
}
