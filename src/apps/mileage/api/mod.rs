mod demo;
mod ledger;
mod members;
mod policies;

use utoipa_axum::router::OpenApiRouter;

pub(super) fn routes() -> OpenApiRouter {
    demo::routes().merge(ledger::routes()).merge(members::routes()).merge(policies::routes())
}
