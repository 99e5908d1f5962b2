//! Single sign-on by OpenID Connect.

mod provider;
mod users;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use self::provider::Provider;
use super::callers::Access;
use super::credential::{digest, random_secret};
use crate::model::Grant;
use crate::outbox::{Error, clean_error};
use crate::secret::Secret;

/// The settings of `[oidc]`.
pub(crate) struct Oidc {
    pub issuer: String,
    pub client_id: String,
    pub client_secret: Option<Secret>,
    pub scopes: Vec<String>,
    pub groups_claim: String,
    /// The groups that earn each grant, the widest first.
    pub grants: [(Grant, Vec<String>); 4],
    /// Whether local users may still log in.
    pub passwords: bool,
    pub redirect_url: String,
}

/// A login that is under way. The browser carries it, so it may come back to any instance.
#[derive(Serialize, Deserialize)]
pub(crate) struct Attempt {
    state: String,
    nonce: String,
    verifier: String,
    /// The page that was asked for.
    pub next: String,
}

/// Why a login through the provider did not happen. The log has the details.
pub(crate) enum Refusal {
    Unreachable,
    Stale,
    Rejected,
    NoGroup,
    Database,
}

impl Oidc {
    /// A claim's name may have dots of its own. Otherwise they lead into nested objects.
    fn groups_in<'a>(&self, claims: &'a Value) -> Option<Vec<&'a str>> {
        let nested = || self.groups_claim.split('.').try_fold(claims, |value, name| value.get(name));
        match claims.get(&self.groups_claim).or_else(nested)? {
            Value::Array(groups) => Some(groups.iter().filter_map(Value::as_str).collect()),
            one => Some(vec![one.as_str()?]),
        }
    }

    fn grant_for(&self, groups: &[&str]) -> Option<Grant> {
        let earned =
            self.grants.iter().find(|(_, wanted)| wanted.iter().any(|group| groups.contains(&&**group)));
        earned.map(|(grant, _)| *grant)
    }

    /// Gives the provider's address for a new login, and what the browser must bring back.
    pub(crate) async fn begin(&self, next: String) -> Result<(String, Attempt), Refusal> {
        let provider = Provider::discover(self).await.map_err(logged(Refusal::Unreachable))?;
        let [state, nonce, verifier] = [(); 3].map(|()| random_secret(43));
        let attempt = Attempt { state, nonce, verifier, next };
        Ok((provider.address_for(&attempt), attempt))
    }

    /// Gives a session for the `code` that the provider has sent back with `state`, or else for its `error`, none.
    pub(crate) async fn finish(
        &self,
        access: &Access,
        attempt: &Attempt,
        state: &str,
        code: Result<&str, &str>,
    ) -> Result<Secret, Refusal> {
        if digest(state) != digest(&attempt.state) {
            return Err(Refusal::Stale);
        }
        let code =
            code.map_err(|error| logged(Refusal::Rejected)(anyhow::anyhow!("the provider says {error}")))?;
        let provider = Provider::discover(self).await.map_err(logged(Refusal::Unreachable))?;
        let claims = provider.claims(attempt, code).await.map_err(logged(Refusal::Rejected))?;
        let groups = self.groups_in(&claims);
        let grant = self.grant_for(groups.as_deref().unwrap_or_default());
        if grant.is_none() {
            let (claim, subject) = (&self.groups_claim, &claims["sub"]);
            tracing::warn!(%subject, claim, groups = clean_error(&format!("{groups:?}")), "single sign-on: in no mapped group");
        }
        let session = users::admit(access, &self.issuer, &claims, grant).await;
        session.map_err(|error: Error| logged(Refusal::Database)(error.into()))?.ok_or(Refusal::NoGroup)
    }
}

fn logged(refusal: Refusal) -> impl FnOnce(anyhow::Error) -> Refusal {
    move |error| {
        tracing::warn!(error = clean_error(&format!("{error:#}")), "single sign-on failed");
        refusal
    }
}
