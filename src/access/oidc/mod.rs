//! Single sign-on by OpenID Connect.

mod claims;
mod groups;
mod provider;
mod refusal;
mod users;

use reqwest::Certificate;
use serde::{Deserialize, Serialize};

pub(crate) use self::groups::Groups;
pub(crate) use self::provider::AuthMethod;
use self::provider::Provider;
pub(crate) use self::refusal::Refusal;
use super::callers::Access;
use super::credential::{digest, random_secret};
use crate::outbox::{Error, clean_error};
use crate::secret::Secret;

/// The settings of `[oidc]`.
pub(crate) struct Oidc {
    pub issuer: String,
    pub client_id: String,
    pub client_secret: Option<Secret>,
    /// Without it, the provider's metadata decides.
    pub auth_method: Option<AuthMethod>,
    /// Trusted beside the system's.
    pub certificates: Vec<Certificate>,
    pub scopes: Vec<String>,
    pub groups_claim: String,
    pub groups: Groups,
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

impl Oidc {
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
        let groups = claims.groups(&self.groups_claim);
        let earned = groups.clone().and_then(|groups| self.groups.earned_by(&groups));
        let admitted = users::admit(access, &self.issuer, &claims, earned).await;
        admitted.map_err(|error: Error| logged(Refusal::Database)(error.into()))?.inspect_err(|refusal| {
            tracing::warn!(
                subject = clean_error(claims.subject()),
                claim = self.groups_claim,
                groups = clean_error(&format!("{:?}", groups.unwrap_or_default())),
                claims = clean_error(&format!("{:?}", Vec::from_iter(claims.0.keys()))),
                "single sign-on: {refusal}"
            );
        })
    }
}

fn logged(refusal: Refusal) -> impl FnOnce(anyhow::Error) -> Refusal {
    move |error| {
        tracing::warn!(error = clean_error(&format!("{error:#}")), "single sign-on failed");
        refusal
    }
}
