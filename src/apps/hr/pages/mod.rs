//! Imports, and the directory beside HR.

mod columns;
mod directory;
mod import;
mod imports;
mod parts;
mod paths;
#[cfg(feature = "ssr")]
mod receive;
mod upload;

use leptos::prelude::*;
use leptos_router::any_nested_route::AnyNestedRoute;
use leptos_router::path;

use self::directory::DirectoryPage;
use self::import::ImportPage;
use self::imports::ImportsPage;
#[cfg(feature = "ssr")]
pub(super) use self::paths::ROSTER_UPLOAD;
use crate::model::{IncidentKind, IncidentPage, Step};
use crate::ui::apps::{AppPages, AppTab, route};
use crate::ui::components::Glyph;
use crate::ui::line::Line;

pub(in crate::apps) struct Pages;

impl AppPages for Pages {
    fn name(&self) -> &'static str {
        super::NAME
    }

    fn routes(&self) -> Vec<AnyNestedRoute> {
        vec![
            route(path!("/hr"), || ImportsPage().into_any()),
            route(path!("/hr/imports/:id"), || ImportPage().into_any()),
            route(path!("/hr/directory"), || DirectoryPage().into_any()),
        ]
    }

    fn tab(&self) -> AppTab {
        AppTab { label: "HR", href: "/hr", also: &[] }
    }

    fn line(&self, step: &Step) -> Option<Line> {
        let Step::DirectoryUser { ref employee_no, event_version, version, is_removed } = *step else {
            return None;
        };
        Some(
            directory_user(employee_no, event_version, version, is_removed)
                .href(paths::directory_user(employee_no)),
        )
    }

    fn subject(&self, check: &str, subject: &str) -> Option<(&'static str, Option<String>)> {
        (check == "directory").then(|| ("Employee", Some(paths::directory_user(subject))))
    }

    fn incident_pages(&self) -> Vec<IncidentPage> {
        let kinds = [IncidentKind::HrFailed, IncidentKind::HrHeld, IncidentKind::HrOverdue];
        kinds.map(|kind| IncidentPage { kind, label: "See the imports", path: "/hr" }).into()
    }

    #[cfg(feature = "ssr")]
    fn upload_routes(&self) -> axum::Router {
        axum::Router::new().route(ROSTER_UPLOAD, axum::routing::post(receive::upload_roster))
    }
}

fn directory_user(number: &str, event_version: i64, version: Option<i64>, is_removed: bool) -> Line {
    let (class, state) = match version {
        None => ("retried", "is missing"),
        Some(version) if version < event_version => ("retried", "is behind"),
        Some(version) if version > event_version => ("success", "has changed again since"),
        Some(_) if is_removed => ("success", "removed"),
        Some(_) => ("success", "written"),
    };
    let carried =
        (version != Some(event_version)).then(|| format!("this event carries version {event_version}"));
    Line::new(class, Glyph::Person, format!("Directory user {number} {state}"))
        .facts([version.map(|version| format!("version {version}")), carried])
}
