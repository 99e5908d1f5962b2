//! The way to the OpenID Connect provider, and back.

use axum::Extension;
use axum::extract::RawQuery;
use axum::http::{HeaderMap, header};
use axum::response::{AppendHeaders, IntoResponse, Redirect, Response};

use crate::model::Place;
use crate::service::{Entrance, Refusal, SessionCookie};
use crate::ui::paths;
use crate::ui::server::next_page;

/// A browser drops a cookie of over 4,096 bytes.
const LONGEST_NEXT: usize = 2000;

pub(super) async fn begin(
    Extension(entrance): Extension<Entrance>,
    Extension(cookie): Extension<SessionCookie>,
    Extension(place): Extension<Place>,
    RawQuery(query): RawQuery,
) -> Response {
    let next = Some(next_page(&query.unwrap_or_default())).filter(|next| next.len() <= LONGEST_NEXT);
    let next = next.unwrap_or("/".to_owned());
    // The provider sends everybody back to one address, which names no database.
    match entrance.begin_sign_on(place.base()[place.root.len()..].to_owned() + &next).await {
        Ok((address, attempt)) => {
            ([(header::SET_COOKIE, cookie.set_attempt(Some(&attempt)))], Redirect::to(&address))
                .into_response()
        }
        Err(refusal) => back_to_the_login(&refusal, &next).into_response(),
    }
}

pub(super) async fn finish(
    Extension(entrance): Extension<Entrance>,
    Extension(cookie): Extension<SessionCookie>,
    RawQuery(query): RawQuery,
    headers: HeaderMap,
) -> Response {
    let Some(attempt) = cookie.read_attempt(&headers) else {
        return back_to_the_login(&Refusal::Stale, "/").into_response();
    };
    let [state, code, error] = ["state", "code", "error"]
        .map(|name| paths::values(query.as_deref().unwrap_or_default(), name).pop().unwrap_or_default());
    // The cookie has been in the browser's hands.
    let next = next_page(&format!("next={}", paths::escaped(&attempt.next)));
    let ended = (header::SET_COOKIE, cookie.set_attempt(None));
    match entrance
        .finish_sign_on(&attempt, &state, if error.is_empty() { Ok(&code) } else { Err(&error) })
        .await
    {
        Ok(session) => {
            (AppendHeaders([ended, (header::SET_COOKIE, cookie.set(&session))]), Redirect::to(&next))
                .into_response()
        }
        // The cookie may be that of a later login, in another tab.
        Err(refusal @ Refusal::Stale) => back_to_the_login(&refusal, &next).into_response(),
        Err(refusal) => ([ended], back_to_the_login(&refusal, &next)).into_response(),
    }
}

fn back_to_the_login(refusal: &Refusal, next: &str) -> Redirect {
    let word = match refusal {
        Refusal::Unreachable => "unreachable",
        Refusal::Stale => "stale",
        Refusal::Rejected => "rejected",
        Refusal::NoGroup => "no-group",
        Refusal::NoGroupsClaim => "no-groups-claim",
        Refusal::TooManyGroups => "too-many-groups",
        Refusal::UnverifiedAddress => "unverified-address",
        Refusal::LimitsConflict => "limits-conflict",
        Refusal::Database => "database",
    };
    Redirect::to(&paths::with_query(&paths::login(next), &[("refused", word)]))
}
