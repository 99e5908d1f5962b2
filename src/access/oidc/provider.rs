//! The talk with an OpenID Connect provider.
//!
//! Its metadata and keys are read anew for each login, so a rotated key holds at once, and a provider that is down does
//! not keep Sendoff from starting.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use futures_util::future::BoxFuture;
use openidconnect::core::{
    CoreAuthenticationFlow, CoreClient, CoreClientAuthMethod, CoreErrorResponseType, CoreGenderClaim,
    CoreProviderMetadata,
};
use openidconnect::{
    AdditionalClaims, AsyncHttpClient, AuthType, AuthorizationCode, ClientId, ClientSecret, CsrfToken,
    EndpointMaybeSet, EndpointNotSet, EndpointSet, HttpRequest, HttpResponse, IssuerUrl, Nonce,
    OAuth2TokenResponse, PkceCodeChallenge, PkceCodeVerifier, RedirectUrl, RequestTokenError, Scope,
    TokenResponse, UserInfoClaims,
};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::claims::Claims;
use super::{Attempt, Oidc};

const TIME_LIMIT: Duration = Duration::from_secs(10);
const MAX_ANSWER_BYTES: usize = 1 << 20;

type Client = CoreClient<
    EndpointSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointMaybeSet,
    EndpointMaybeSet,
>;

/// How the client's secret goes to the token endpoint.
#[derive(Clone, Copy, Deserialize)]
pub(crate) enum AuthMethod {
    #[serde(rename = "client_secret_basic")]
    Basic,
    #[serde(rename = "client_secret_post")]
    Post,
}

pub(super) struct Provider<'a> {
    settings: &'a Oidc,
    client: Client,
    http: Http,
}

#[derive(Debug, Serialize, Deserialize)]
struct AnyClaims(Map<String, Value>);

impl AdditionalClaims for AnyClaims {}

impl<'a> Provider<'a> {
    pub(super) async fn discover(settings: &'a Oidc) -> Result<Self> {
        let http = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none()).timeout(TIME_LIMIT);
        let http = Http(http.tls_certs_merge(settings.certificates.clone()).build()?);
        let metadata =
            CoreProviderMetadata::discover_async(IssuerUrl::new(settings.issuer.clone())?, &http).await?;
        let methods = metadata.token_endpoint_auth_methods_supported();
        let takes_basic =
            methods.is_none_or(|methods| methods.contains(&CoreClientAuthMethod::ClientSecretBasic));
        // The metadata lists what the provider can do. A client may be registered for just one of those.
        let auth_type = match (settings.auth_method, takes_basic) {
            (Some(AuthMethod::Basic), _) | (None, true) => AuthType::BasicAuth,
            (Some(AuthMethod::Post), _) | (None, false) => AuthType::RequestBody,
        };
        let secret =
            settings.client_secret.as_ref().map(|secret| ClientSecret::new(secret.expose().to_owned()));
        let client =
            CoreClient::from_provider_metadata(metadata, ClientId::new(settings.client_id.clone()), secret)
                .set_redirect_uri(RedirectUrl::new(settings.redirect_url.clone())?)
                .set_auth_type(auth_type);
        Ok(Self { settings, client, http })
    }

    /// Where the browser logs in.
    pub(super) fn address_for(&self, attempt: &Attempt) -> String {
        let (state, nonce) = (CsrfToken::new(attempt.state.clone()), Nonce::new(attempt.nonce.clone()));
        let challenge =
            PkceCodeChallenge::from_code_verifier_sha256(&PkceCodeVerifier::new(attempt.verifier.clone()));
        let request =
            self.client.authorize_url(CoreAuthenticationFlow::AuthorizationCode, || state, || nonce);
        let request = request.add_scopes(self.settings.scopes.iter().cloned().map(Scope::new));
        request.set_pkce_challenge(challenge).url().0.into()
    }

    /// Trades a code for the claims about a person, once their ID token has passed every check.
    pub(super) async fn claims(&self, attempt: &Attempt, code: &str) -> Result<Claims> {
        let request = self.client.exchange_code(AuthorizationCode::new(code.to_owned()))?;
        let request = request.set_pkce_verifier(PkceCodeVerifier::new(attempt.verifier.clone()));
        let tokens = match request.request_async(&self.http).await {
            Err(RequestTokenError::ServerResponse(answer))
                if *answer.error() == CoreErrorResponseType::InvalidClient =>
            {
                bail!("{answer}. Check `client_id`, `client_secret` and `token_endpoint_auth_method`")
            }
            tokens => tokens.context("the code was not accepted")?,
        };
        let id_token = tokens.id_token().context("the answer has no ID token")?;
        let verifier = self.client.id_token_verifier().set_other_audience_verifier_fn(|_| true);
        let verified = id_token.claims(&verifier, &Nonce::new(attempt.nonce.clone()));
        let verified = verified.context("the ID token is not valid")?;
        // The verifier has found us among the audiences. Others may be there only if it was issued to us.
        let is_ours = |id: &str| id == self.settings.client_id;
        ensure!(
            verified.audiences().iter().all(|audience| is_ours(audience))
                || verified.authorized_party().is_some_and(|party| is_ours(party)),
            "the ID token has another audience too, and its `azp` is not `client_id`"
        );
        let subject = verified.subject().clone();
        ensure!(!subject.is_empty(), "the ID token has no subject");

        let payload = URL_SAFE_NO_PAD.decode(id_token.to_string().split('.').nth(1).unwrap_or_default())?;
        let mut claims = Claims(serde_json::from_slice(&payload)?);
        // Many providers keep the ID token small, and give the rest on request.
        if !claims.are_enough_for(&self.settings.groups_claim)
            && let Ok(request) = self.client.user_info(tokens.access_token().clone(), Some(subject))
        {
            let more: UserInfoClaims<AnyClaims, CoreGenderClaim> =
                request.request_async(&self.http).await.context("the user info cannot be read")?;
            claims.complete(serde_json::from_value(serde_json::to_value(more)?)?);
        }
        Ok(claims)
    }
}

/// The crate's own client is for an older reqwest.
struct Http(reqwest::Client);

impl<'c> AsyncHttpClient<'c> for Http {
    type Error = std::io::Error;
    type Future = BoxFuture<'c, std::io::Result<HttpResponse>>;

    fn call(&'c self, request: HttpRequest) -> Self::Future {
        Box::pin(async { self.send(request).await.map_err(std::io::Error::other) })
    }
}

impl Http {
    async fn send(&self, request: HttpRequest) -> Result<HttpResponse> {
        let mut response = self.0.execute(request.try_into()?).await?;
        let mut answer = HttpResponse::new(Vec::new());
        (*answer.status_mut(), *answer.headers_mut()) = (response.status(), response.headers().clone());
        while let Some(chunk) = response.chunk().await? {
            answer.body_mut().extend(chunk);
            ensure!(answer.body().len() <= MAX_ANSWER_BYTES, "the answer is over 1 MiB");
        }
        Ok(answer)
    }
}
