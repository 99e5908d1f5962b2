//! The addresses of these pages, beside the console's own.

use crate::apps::mileage::model::MemberId;
pub use crate::ui::paths::*;

pub fn member(id: MemberId) -> String {
    format!("/members/{id}")
}

/// The statement of a member of ours, or of another system's.
pub fn statement(member: &str) -> String {
    // The router decodes a link's path once too often, and a browser takes dots for a way up.
    match member.contains('%') || matches!(member, "." | "..") {
        true => with_query("/members/-", &[("id", member)]),
        false => format!("/members/{}", escaped(member)),
    }
}

pub fn policy(id: i64) -> String {
    format!("/mileage/policies/{id}")
}
