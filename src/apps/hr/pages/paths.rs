//! The addresses of these pages, beside the console's own.

use crate::apps::hr::model::ImportId;
pub use crate::ui::paths::*;

pub const ROSTER_UPLOAD: &str = "/hr/upload";

pub fn import(id: ImportId) -> String {
    format!("/hr/imports/{id}")
}

pub fn directory_user(employee_no: &str) -> String {
    with_query("/hr/directory", &[("number", employee_no)])
}
