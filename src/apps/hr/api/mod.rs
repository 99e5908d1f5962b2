mod directory;
mod imports;

use utoipa_axum::router::OpenApiRouter;

#[cfg(feature = "kafka")]
pub(super) use self::imports::prefixed_page;

pub(super) fn routes() -> OpenApiRouter {
    directory::routes().merge(imports::routes())
}
