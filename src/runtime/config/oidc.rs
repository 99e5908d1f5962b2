//! `[oidc]`.

use std::net::IpAddr;

use reqwest::Url;
use serde::Deserialize;
use toml::Spanned;

use crate::access::Oidc;
use crate::model::{Grant, Role};
use crate::runtime::document::Mistake;
use crate::secret::Secret;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub(super) struct Table {
    issuer: Spanned<String>,
    client_id: String,
    client_secret: Option<Secret>,
    scopes: Option<Vec<String>>,
    groups_claim: Option<String>,
    roles: Spanned<Roles>,
    passwords: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
struct Roles {
    admin: Vec<String>,
    operator: Vec<String>,
    viewer_with_data: Vec<String>,
    viewer: Vec<String>,
}

impl Table {
    /// Its `redirect_url` is left for the server, which knows its address.
    pub(super) fn read(self) -> Result<Oidc, Mistake> {
        if !Url::parse(self.issuer.get_ref()).is_ok_and(|url| is_safe(&url)) {
            let rule =
                "`issuer` must look like https://login.example.com. Plain http is only for this machine";
            return Err(Mistake::new(self.issuer.span(), rule));
        }
        let (place, Roles { admin, operator, viewer_with_data, viewer }) =
            (self.roles.span(), self.roles.into_inner());
        let grant = |role, sees_data| Grant { role, sees_data };
        let grants = [
            (Grant::ADMIN, admin),
            (grant(Role::Operator, true), operator),
            (grant(Role::Viewer, true), viewer_with_data),
            (grant(Role::Viewer, false), viewer),
        ];
        if grants.iter().all(|(_, groups)| groups.is_empty()) {
            return Err(Mistake::new(place, "`roles` names no group, so nobody could log in"));
        }
        let mut scopes = self.scopes.unwrap_or(vec!["profile".to_owned(), "email".to_owned()]);
        scopes.retain(|scope| scope != "openid");
        Ok(Oidc {
            issuer: self.issuer.into_inner(),
            client_id: self.client_id,
            client_secret: self.client_secret,
            scopes,
            groups_claim: self.groups_claim.unwrap_or("groups".to_owned()),
            grants,
            passwords: self.passwords.unwrap_or(true),
            redirect_url: String::new(),
        })
    }
}

fn is_safe(issuer: &Url) -> bool {
    let host = issuer.host_str().unwrap_or_default().trim_matches(['[', ']']);
    let is_loopback = host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback());
    issuer.username().is_empty() && (issuer.scheme() == "https" || issuer.scheme() == "http" && is_loopback)
}
