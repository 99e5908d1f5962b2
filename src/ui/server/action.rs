//! Running an action, and getting its reply to a browser that posted a plain form.
//!
//! Such a browser is redirected back to its page. The reply travels in a short-lived cookie, so that it
//! shows once, and what was typed stays out of the address bar and the history.

use std::time::Duration;

use axum::http::request::Parts;
use axum::http::{HeaderValue, StatusCode, header};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use leptos::prelude::*;
use leptos_axum::ResponseOptions;

use super::report::report;
use super::snapshot::Job;
use crate::service::Service;
use crate::service::SessionCookie;
use crate::ui::problem::Problem;
use crate::ui::reply::{Entry, Reply, Tone};

const COOKIE: &str = "sendoff_reply";
/// Browsers drop a cookie of more than 4,096 bytes.
const COOKIE_LIMIT_BYTES: usize = 4000;

/// A page that cannot follow the story by itself waits this long for its end.
const FOLLOW_STEPS: u32 = 10;
const FOLLOW_STEP: Duration = Duration::from_millis(100);

/// Runs the body of an action's server function. A problem becomes a reply like any other.
pub(crate) async fn act<F>(action: impl FnOnce(Service) -> F + Send) -> Result<Reply, Problem>
where
    F: Future<Output = Result<Reply, Problem>> + Send,
{
    run(Box::new(|service| Box::pin(action(service)))).await
}

async fn run(action: Job<'_, Reply>) -> Result<Reply, Problem> {
    let service: Service = expect_context();
    let follow_steps = if is_plain_form() { FOLLOW_STEPS } else { 0 };
    answer(async move {
        let mut reply = action(service.clone()).await?;
        for _ in 0..follow_steps {
            let Some(follow) = reply.follow.clone() else { break };
            tokio::time::sleep(FOLLOW_STEP).await;
            reply = Reply { next: reply.next.clone(), ..report(&service, follow).await.unwrap_or(reply) };
        }
        service.forget_readings();
        Ok(reply)
    })
    .await
}

/// Like [`act`], for an action that has no caller yet.
pub(crate) async fn answer(action: impl Future<Output = Result<Reply, Problem>>) -> Result<Reply, Problem> {
    let (response, is_plain_form): (ResponseOptions, _) = (expect_context(), is_plain_form());
    let mut reply = match action.await {
        Err(refusal @ Problem::Forbidden(_)) if !is_plain_form => {
            response.set_status(StatusCode::FORBIDDEN);
            return Err(refusal);
        }
        outcome => outcome.unwrap_or_else(Reply::from),
    };
    if is_plain_form {
        if let Some(next) = reply.next.take().or_else(|| request_header(header::REFERER)) {
            leptos_axum::redirect(&next);
        }
        set_cookie(&response, &encode(reply.clone()), 30);
    }
    Ok(reply)
}

fn is_plain_form() -> bool {
    request_header(header::ACCEPT).is_some_and(|accept| accept.contains("text/html"))
}

/// Refuses a form. Each field comes with its name, what was typed, and what is wrong with that.
pub(crate) fn field_errors<const N: usize>(fields: [(&str, String, Option<String>); N]) -> Reply {
    let fields = fields.into_iter().map(|(name, value, error)| (name.to_owned(), Entry { value, error }));
    Reply { tone: Tone::Failed, fields: fields.collect(), ..Reply::default() }
}

/// A long text as a reply gives it back. Half of one would do harm, so one that a cookie could not hold is left out.
pub(crate) fn echo(text: &str) -> &str {
    if text.len() <= COOKIE_LIMIT_BYTES / 4 { text } else { "" }
}

/// Drops items from the end until a cookie can hold them, if the reply travels in one.
pub(crate) fn fit(items: &mut Vec<impl serde::Serialize>) {
    while is_plain_form()
        && items.len() > 1
        && serde_json::json!(items).to_string().len() > COOKIE_LIMIT_BYTES / 4
    {
        items.pop();
    }
}

/// The reply that waits for the page being rendered, if one does.
pub(crate) fn take_reply() -> Option<Reply> {
    let cookies = request_header(header::COOKIE)?;
    let value = cookies.split("; ").find_map(|cookie| cookie.strip_prefix(COOKIE)?.strip_prefix('='))?;
    set_cookie(&expect_context(), "", 0);
    let reply: Reply = serde_json::from_slice(&URL_SAFE_NO_PAD.decode(value).ok()?).ok()?;
    // Any other server on this host can set the cookie too, so its link must lead to one of our pages.
    let is_ours =
        |link: &String| link.strip_prefix('/').is_some_and(|path| path.starts_with(char::is_alphabetic));
    Some(Reply { link: reply.link.filter(is_ours), ..reply })
}

/// Shortens the longest texts until the reply fits. Only input far past every field's limit needs that.
fn encode(mut reply: Reply) -> String {
    loop {
        let value = URL_SAFE_NO_PAD.encode(serde_json::to_vec(&reply).expect("a reply is plain data"));
        let texts = reply.fields.values_mut().map(|entry| &mut entry.value).chain([&mut reply.text]);
        match texts.max_by_key(|text| text.len()) {
            Some(text) if value.len() > COOKIE_LIMIT_BYTES && !text.is_empty() => {
                text.truncate(text.floor_char_boundary(text.len() / 2));
            }
            _ => return value,
        }
    }
}

fn set_cookie(response: &ResponseOptions, value: &str, seconds: u32) {
    // A reply may hold a new token's secret.
    let like = super::from_gate::<SessionCookie>().ok();
    let secure = if like.is_some_and(|like| like.is_https) { "; Secure" } else { "" };
    let path = like.map_or("/", SessionCookie::path);
    let cookie =
        format!("{COOKIE}={value}; Max-Age={seconds}; Path={path}; HttpOnly; SameSite=Strict{secure}");
    response.append_header(header::SET_COOKIE, HeaderValue::from_str(&cookie).expect("the value is base64"));
}

fn request_header(name: header::HeaderName) -> Option<String> {
    with_context(|request: &Parts| Some(request.headers.get(name)?.to_str().ok()?.to_owned()))?
}
