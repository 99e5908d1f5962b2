//! Members, their ledger, and the policies by which they earn.

mod demo;
mod entries;
#[cfg(feature = "ssr")]
mod forecast;
mod journal;
mod members;
mod parts;
mod paths;
mod policies;
mod policy;
mod policy_form;
mod postings;
mod signup;
mod statement;
mod unearned;

use leptos::prelude::*;
use leptos_router::any_nested_route::AnyNestedRoute;
use leptos_router::path;

use self::journal::JournalPage;
use self::members::MembersPage;
use self::paths::Listing;
use self::policies::PoliciesPage;
use self::policy::{NewPolicyPage, PolicyPage};
use self::statement::MemberPage;
use self::unearned::UnearnedPage;
use crate::format;
use crate::model::Step;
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
            route(path!("/members"), || MembersPage().into_any()),
            route(path!("/members/:id"), || MemberPage().into_any()),
            route(path!("/mileage"), || JournalPage().into_any()),
            route(path!("/mileage/unearned"), || UnearnedPage().into_any()),
            route(path!("/mileage/policies"), || PoliciesPage().into_any()),
            route(path!("/mileage/policies/new"), || NewPolicyPage().into_any()),
            route(path!("/mileage/policies/:id"), || PolicyPage().into_any()),
        ]
    }

    fn tab(&self) -> AppTab {
        AppTab { label: "Members", href: "/members", also: &["mileage"] }
    }

    fn line(&self, step: &Step) -> Option<Line> {
        Some(match step.clone() {
            Step::LedgerEntry { id, member_id, points, balance, policy } => {
                let (member, balance) =
                    (format!("member {member_id}"), format!("balance {}", format::number(balance)));
                Line::new("success", Glyph::Bolt, format!("{} credited", format::points(points)))
                    .href(paths::statement(&member_id))
                    .facts([Some(format!("entry {id}")), policy, Some(member), Some(balance)])
            }
            Step::NoEntry { reason } => {
                Line::new("discarded", Glyph::Slash, "No points earned").facts([Some(reason)])
            }
            _ => return None,
        })
    }

    fn subject(&self, check: &str, subject: &str) -> Option<(&'static str, Option<String>)> {
        Some(match check {
            "signups" => ("Member", Some(format!("/members/{subject}"))),
            "balances" | "lots" => ("Member", Some(paths::statement(subject))),
            "credits" => ("Event", Some(Listing { event_id: subject.into(), ..Listing::default() }.href())),
            "owners" => ("Entry", None),
            "totals" => ("Points", None),
            _ => return None,
        })
    }

    fn demo_panel(&self) -> Option<AnyView> {
        Some(demo::DemoPanel().into_any())
    }

    fn demo_guide(&self) -> Option<AnyView> {
        Some(demo::DemoGuide().into_any())
    }

    #[cfg(feature = "ssr")]
    fn follow_up<'a>(
        &self,
        service: &'a crate::service::Service,
        id: i64,
    ) -> Option<crate::ui::apps::FollowUp<'a>> {
        Some(Box::pin(signup::report(service, super::model::MemberId(id))))
    }
}
