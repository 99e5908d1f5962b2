//! The forms that write a member's ledger.

use leptos::prelude::*;
use leptos::server_fn::ServerFn;

use crate::model::Role;
use crate::ui::components::{Allowed, Confirmation, Field, Form, Hidden, Panel};
use crate::ui::format;
use crate::ui::problem::Problem;
use crate::ui::reply::Reply;
#[cfg(feature = "ssr")]
use crate::ui::reply::Tone;

#[server(prefix = "/console", endpoint = "spend")]
async fn spend_points(member: String, key: String, spend: String, purpose: String) -> Result<Reply, Problem> {
    use crate::apps::mileage::service::Operation;

    crate::ui::server::act(|service| async move {
        let refuse = |why| {
            crate::ui::server::field_errors([
                ("spend", spend.clone(), Some(why)),
                ("purpose", purpose.clone(), None),
            ])
        };
        match super::parts::whole_number(&spend) {
            Ok(points) => {
                reply(service.post_entry(&member, Operation::Spend { points }, &key, &purpose).await, refuse)
            }
            Err(why) => Ok(refuse(why)),
        }
    })
    .await
}

#[server(prefix = "/console", endpoint = "adjust")]
async fn adjust_points(
    member: String,
    key: String,
    change: String,
    reason: String,
) -> Result<Reply, Problem> {
    use crate::apps::mileage::service::Operation;

    crate::ui::server::act(|service| async move {
        let points = super::parts::whole_number(&change);
        let refuse = |why| {
            let (here, there) = if points.is_ok() && reason.trim().is_empty() {
                (None, Some(why))
            } else {
                (Some(why), None)
            };
            crate::ui::server::field_errors([
                ("change", change.clone(), here),
                ("reason", reason.clone(), there),
            ])
        };
        match points.clone() {
            Ok(points) => {
                let operation = Operation::Adjust { points, expires_at: None };
                reply(service.post_entry(&member, operation, &key, &reason).await, refuse)
            }
            Err(why) => Ok(refuse(why)),
        }
    })
    .await
}

#[server(prefix = "/console", endpoint = "reverse")]
async fn reverse_entry(id: i64, reason: String) -> Result<Reply, Problem> {
    crate::ui::server::act(|service| async move {
        // An entry is reversed once, so its id serves as the key.
        let posted = service.reverse_entry(id, &format!("console-reversal-{id}"), &reason).await;
        reply(posted, |why| Reply::new(Tone::Failed, why))
    })
    .await
}

#[cfg(feature = "ssr")]
fn reply(
    posted: Result<crate::apps::mileage::service::Posted, crate::apps::mileage::service::LedgerError>,
    refuse: impl FnOnce(String) -> Reply,
) -> Result<Reply, Problem> {
    use crate::apps::mileage::service::{LedgerError, Posted};
    use crate::service::Error;

    Ok(match posted {
        Ok(Posted { entry, is_repeat, balance }) => {
            let (id, left) = (entry.id, format::points(balance));
            let text = match entry.balance - balance {
                _ if is_repeat => format!("Entry #{id} was already recorded. The balance is {left}."),
                0 => format!("Entry #{id} is recorded. It leaves {left}."),
                lapsed => format!(
                    "Entry #{id} is recorded, and {} of it had lapsed and expired at once. It leaves {left}.",
                    format::points(lapsed)
                ),
            };
            Reply::new(Tone::Done, text)
        }
        Err(LedgerError::KeyReused) => Reply::new(
            Tone::Neutral,
            "An earlier try went through, so this one was not made. Check the ledger.",
        ),
        Err(LedgerError::Refused(refusal)) => refuse(refusal.to_string()),
        Err(LedgerError::Outbox(Error::Invalid(why))) => refuse(why),
        Err(LedgerError::Outbox(error)) => return Err(error.into()),
    })
}

/// `nonce` is this page's alone.
#[component]
pub fn Postings(member: String, nonce: String) -> impl IntoView {
    let (member, nonce) = (StoredValue::new(member), StoredValue::new(nonce));
    let key_prefix = move |form: &str| format!("console-{}-{form}", nonce.get_value());
    let hidden = move || view! { <Hidden name="member" value=member.get_value() /> };
    view! {
        <Allowed role=Role::Operator>
            <Panel title="Spend">
                <Form action=SpendPoints::PATH class="stack padded" key_prefix=key_prefix("spend")>
                    {hidden()}
                    <Field name="spend" label="Points to spend" placeholder="500" />
                    <Field name="purpose" label="What for (optional)" />
                    <button class="button primary">"Spend"</button>
                </Form>
            </Panel>
            <Panel title="Adjust">
                <Form action=AdjustPoints::PATH class="stack padded" key_prefix=key_prefix("adjust")>
                    {hidden()}
                    <Field name="change" label="Points to add, or take away" placeholder="250 or -250" />
                    <Field name="reason" label="Reason" />
                    <button class="button">"Adjust"</button>
                </Form>
            </Panel>
        </Allowed>
    }
    .into_any()
}

#[component]
pub fn Reverse(id: i64, points: i64) -> impl IntoView {
    let dialog = move || format!("reverse-{id}");
    let effect = move || match points {
        ..0 => format!(
            "A new entry gives {} back, with the expiry that they had. Any that are past it expire at once.",
            format::points(-i128::from(points))
        ),
        _ => format!("A new entry takes {} back, less any that have expired.", format::points(points)),
    };
    view! {
        <Allowed role=Role::Operator>
            <button class="more reverse" popovertarget=dialog()>"Reverse…"</button>
            <Confirmation id=dialog() question=format!("Reverse entry #{id}?")>
                <Form action=ReverseEntry::PATH class="stack">
                    <p class="hint">{effect()}</p>
                    <Hidden name="id" value=id.to_string() />
                    <div class="field">
                        <label for=dialog() + "-why">"Why"</label>
                        <input id=dialog() + "-why" name="reason" autocomplete="off" />
                    </div>
                    <button class="button primary">"Reverse it"</button>
                </Form>
            </Confirmation>
        </Allowed>
    }
    .into_any()
}
