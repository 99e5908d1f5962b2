use axum::Json;
use axum::extract::Request;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::api::body;
use crate::api::problem::{Problem, Segment};
use crate::api::query::Parameters;
use crate::apps::hr::model::{
    Change, ChangeKind, Employee, HrStatus, Import, ImportId, ImportSource, ImportStatus, SampleRoster,
};
use crate::apps::hr::service::{Mode, Upload};
use crate::model::{Page, PageRequest};
use crate::service::Service;
use crate::table;

pub(super) fn routes() -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(hr_status))
        .routes(routes!(list_imports, import_roster))
        .routes(routes!(show_import))
        .routes(routes!(list_changes))
        .routes(routes!(confirm_import))
        .routes(routes!(cancel_import))
        .routes(routes!(list_employees))
        .routes(routes!(list_sample_rosters))
        .routes(routes!(download_sample_roster))
}

/// Read the latest import, the one that is held, and the schedule
#[utoipa::path(get, path = "/api/v1/hr", tag = "hr", responses((status = OK, body = HrStatus)))]
async fn hr_status(service: Service) -> Result<Json<HrStatus>, Problem> {
    Ok(Json(service.hr_status().await?))
}

/// Import a roster, sent as the body in CSV or xlsx
#[utoipa::path(
    post, path = "/api/v1/hr/imports", tag = "hr",
    params(
        ("encoding" = Option<String>, Query, description = "Such as euc-kr. It wins over the charset"),
        ("columns" = Option<String>, Query, description = "What columns hold, such as A:employee_no,F:none. It is remembered once applied"),
        ("preview" = Option<bool>, Query, description = "Store the changes, and apply nothing yet"),
        ("confirm" = Option<bool>, Query, description = "Apply even a mass removal"),
        ("file_name" = Option<String>, Query, description = "For the history"),
    ),
    request_body(content = String, content_type = "application/octet-stream"),
    responses(
        (status = OK, body = Import, description = "Applied or previewed"),
        (status = ACCEPTED, body = Import, description = "Held until it is confirmed"),
    ),
)]
async fn import_roster(
    service: Service,
    mut query: Parameters,
    request: Request,
) -> Result<(StatusCode, Json<Import>), Problem> {
    let (request, stream) = request.into_parts();
    let mut stream = stream.into_data_stream();
    let upload = async {
        service.may_import()?;
        let mode = match (query.take("preview")?, query.take("confirm")?) {
            (Some(true), Some(true)) => {
                return Err(Problem::new(StatusCode::BAD_REQUEST, "Give `preview` or `confirm`, not both."));
            }
            (Some(true), _) => Mode::Preview,
            (_, Some(true)) => Mode::Confirmed,
            _ => Mode::Apply,
        };
        let encoding = query.take("encoding")?.or_else(|| body::charset(&request.headers));
        let file_name = query.take("file_name")?;
        let columns = query.take("columns")?.unwrap_or_default();
        query.finish()?;
        let room = body::room(&request.headers).await?;
        let bytes = body::read(&mut stream, table::MAX_BYTES).await?;
        Ok((Upload { bytes, encoding, columns, file_name, source: ImportSource::Api, mode }, room))
    };
    let (upload, _room) = upload.await.inspect_err(|_| body::discard(stream))?;
    let import = service.import_roster(upload).await?;
    let status = if import.status == ImportStatus::Held { StatusCode::ACCEPTED } else { StatusCode::OK };
    Ok((status, Json(import)))
}

/// List imports, newest first
#[utoipa::path(
    get, path = "/api/v1/hr/imports", tag = "hr",
    params(PageRequest), responses((status = OK, body = Page<Import>)),
)]
async fn list_imports(service: Service, query: Parameters) -> Result<Json<Page<Import>>, Problem> {
    Ok(Json(service.imports(&query.into_page()?).await?))
}

/// Read an import
#[utoipa::path(
    get, path = "/api/v1/hr/imports/{id}", tag = "hr",
    params(("id" = i64, Path)), responses((status = OK, body = Import)),
)]
async fn show_import(service: Service, Segment(id): Segment<ImportId>) -> Result<Json<Import>, Problem> {
    Ok(Json(service.import(id).await?))
}

/// List an import's changes, by employee number
#[utoipa::path(
    get, path = "/api/v1/hr/imports/{id}/changes", tag = "hr",
    params(("id" = i64, Path), ("kind" = Option<ChangeKind>, Query), PageRequest),
    responses((status = OK, body = Page<Change>)),
)]
async fn list_changes(
    service: Service,
    Segment(id): Segment<ImportId>,
    mut query: Parameters,
) -> Result<Json<Page<Change>>, Problem> {
    let kind = query.take("kind")?;
    Ok(Json(service.import_changes(id, kind, &query.into_page()?).await?))
}

/// Apply a previewed or held import
#[utoipa::path(
    post, path = "/api/v1/hr/imports/{id}/confirm", tag = "hr",
    params(("id" = i64, Path)), responses((status = OK, body = Import)),
)]
async fn confirm_import(service: Service, Segment(id): Segment<ImportId>) -> Result<Json<Import>, Problem> {
    Ok(Json(service.confirm_import(id).await?))
}

/// Cancel a previewed or held import
#[utoipa::path(
    post, path = "/api/v1/hr/imports/{id}/cancel", tag = "hr",
    params(("id" = i64, Path)), responses((status = OK, body = Import)),
)]
async fn cancel_import(service: Service, Segment(id): Segment<ImportId>) -> Result<Json<Import>, Problem> {
    Ok(Json(service.cancel_import(id).await?))
}

/// List employees, by number
#[utoipa::path(
    get, path = "/api/v1/hr/employees", tag = "hr",
    params(("prefix" = Option<String>, Query), PageRequest), responses((status = OK, body = Page<Employee>)),
)]
async fn list_employees(service: Service, query: Parameters) -> Result<Json<Page<Employee>>, Problem> {
    let (prefix, page) = prefixed_page(query)?;
    Ok(Json(service.employees(&prefix, &page).await?))
}

/// Reads the parameters of a list that goes by employee number.
pub(in crate::apps::hr) fn prefixed_page(mut query: Parameters) -> Result<(String, PageRequest), Problem> {
    Ok((query.take("prefix")?.unwrap_or_default(), query.into_page()?))
}

/// List the demo's sample rosters
#[utoipa::path(
    get, path = "/api/v1/demo/rosters", tag = "demo", responses((status = OK, body = Page<SampleRoster>)),
)]
async fn list_sample_rosters(service: Service) -> Json<Page<SampleRoster>> {
    Json(Page { items: service.sample_rosters(), next_cursor: None })
}

/// Download a sample roster
#[utoipa::path(
    get, path = "/api/v1/demo/rosters/{file_name}", tag = "demo",
    params(("file_name" = String, Path)), responses((status = OK, body = String, content_type = "text/csv")),
)]
async fn download_sample_roster(
    service: Service,
    Segment(file_name): Segment<String>,
) -> Result<impl IntoResponse, Problem> {
    // Without the BOM, Excel misreads the names that are not ASCII.
    let text = format!("\u{feff}{}", service.sample_roster(&file_name)?);
    Ok((
        [(header::CONTENT_TYPE, "text/csv; charset=utf-8"), (header::CONTENT_DISPOSITION, "attachment")],
        text,
    ))
}
