use std::fmt::Display;
use std::str::FromStr;

use axum::extract::{FromRequestParts, Query};
use axum::http::StatusCode;
use axum::http::request::Parts;

use super::Problem;
use crate::model::PageRequest;

/// A query string, from which a route takes the parameters that it knows. An empty one counts as absent.
pub(crate) struct Parameters(Vec<(String, String)>);

impl<S: Send + Sync> FromRequestParts<S> for Parameters {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        let Query(mut pairs) = Query::<Vec<(String, String)>>::try_from_uri(&parts.uri)?;
        pairs.retain(|(_, value)| !value.is_empty());
        Ok(Self(pairs))
    }
}

impl Parameters {
    pub(crate) fn take<T: FromStr<Err: Display>>(&mut self, name: &str) -> Result<Option<T>, Problem> {
        let mut values = self.0.extract_if(.., |(key, _)| key == name).map(|(_, value)| value);
        match (values.next(), values.next()) {
            (None, _) => Ok(None),
            (Some(value), None) => {
                value.parse().map(Some).map_err(|error| refuse(name, format!("is not valid: {error}")))
            }
            (Some(_), Some(_)) => Err(refuse(name, "is given twice")),
        }
    }

    /// Takes `limit` and `cursor`, which must be all that is left.
    pub(crate) fn into_page(mut self) -> Result<PageRequest, Problem> {
        let page = PageRequest { limit: self.take("limit")?, cursor: self.take("cursor")? };
        self.finish()?;
        Ok(page)
    }

    /// Refuses what is left, since a misspelt filter would otherwise match everything.
    pub(crate) fn finish(self) -> Result<(), Problem> {
        self.0.first().map_or(Ok(()), |(name, _)| Err(refuse(name, "is not known here")))
    }
}

fn refuse(name: &str, reason: impl Display) -> Problem {
    Problem::new(StatusCode::BAD_REQUEST, format!("The query parameter `{name}` {reason}."))
}
