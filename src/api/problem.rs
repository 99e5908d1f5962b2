use axum::Json;
use axum::extract::rejection::{JsonRejection, PathRejection, QueryRejection};
use axum::extract::{FromRequest, FromRequestParts, Path, Request};
use axum::http::request::Parts;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::service::Stall;
use crate::service::{Error, clean_error};

/// An error as an RFC 9457 problem document.
pub(crate) struct Problem {
    status: StatusCode,
    fields: Map<String, Value>,
}

impl Problem {
    pub(crate) fn new(status: StatusCode, detail: impl AsRef<str>) -> Self {
        Self { status, fields: Map::new() }
            .with("type", "about:blank")
            .with("title", status.canonical_reason())
            .with("status", status.as_u16())
            .with("detail", clean_error(detail.as_ref()))
    }

    pub(crate) fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.fields.insert(name.to_owned(), value.into());
        self
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let content_type = [(header::CONTENT_TYPE, "application/problem+json")];
        let mut response = (self.status, content_type, Json(self.fields)).into_response();
        if self.status == StatusCode::SERVICE_UNAVAILABLE {
            response.headers_mut().insert(header::RETRY_AFTER, HeaderValue::from_static("1"));
        }
        if self.status == StatusCode::UNAUTHORIZED {
            response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        match error {
            Error::Invalid(detail) => Self::new(StatusCode::UNPROCESSABLE_ENTITY, detail),
            Error::NotFound(detail) => Self::new(StatusCode::NOT_FOUND, detail),
            Error::Forbidden(detail) => Self::new(StatusCode::FORBIDDEN, detail),
            Error::WrongStatus { .. } | Error::Conflict(_) => {
                Self::new(StatusCode::CONFLICT, error.to_string())
            }
            Error::TimedOut(detail) => Self::new(StatusCode::SERVICE_UNAVAILABLE, detail),
            _ => Stall::behind(&error).map(Self::from).unwrap_or_else(|| {
                tracing::error!(%error, "request failed");
                Self::new(
                    StatusCode::INTERNAL_SERVER_ERROR,
                    "The request failed. The server's log has the reason.",
                )
            }),
        }
    }
}

impl From<Stall> for Problem {
    fn from(stall: Stall) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, stall.to_string())
    }
}

macro_rules! from_rejection {
    ($($rejection:ty),*) => {$(
        impl From<$rejection> for Problem {
            fn from(rejection: $rejection) -> Self {
                Self::new(rejection.status(), rejection.body_text())
            }
        }
    )*};
}

from_rejection!(JsonRejection, PathRejection, QueryRejection);

/// A JSON body, refused with a [`Problem`].
pub(crate) struct Body<T>(pub T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequest<S> for Body<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, state: &S) -> Result<Self, Problem> {
        Ok(Self(Json::from_request(request, state).await?.0))
    }
}

/// The variable part of a path, refused with a [`Problem`].
pub(crate) struct Segment<T>(pub T);

impl<T: DeserializeOwned + Send, S: Send + Sync> FromRequestParts<S> for Segment<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Problem> {
        Ok(Self(Path::from_request_parts(parts, state).await?.0))
    }
}
