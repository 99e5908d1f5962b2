//! `[oidc]`.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::path::{Path, PathBuf};

use reqwest::{Certificate, Url};
use serde::Deserialize;
use toml::Spanned;

use crate::access::{AuthMethod, Groups, Oidc, check_scope};
use crate::model::{Grant, Role, Scope};
use crate::runtime::document::Mistake;
use crate::secret::Secret;
use crate::sinks::ca_file;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub(super) struct Table {
    issuer: Spanned<String>,
    client_id: String,
    client_secret: Option<Secret>,
    token_endpoint_auth_method: Option<AuthMethod>,
    ca_file: Option<Spanned<PathBuf>>,
    scopes: Option<Vec<String>>,
    groups_claim: Option<String>,
    roles: Spanned<Roles>,
    #[serde(default)]
    limits: BTreeMap<String, Spanned<Limit>>,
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

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
struct Limit {
    tenant: Option<String>,
    destinations: Option<Vec<String>>,
    databases: Option<Vec<String>>,
}

impl Limit {
    /// A slip here must not leave a group unlimited.
    fn read(self, group: &str, grants: &[(Grant, Vec<String>)]) -> Result<Scope, String> {
        let earned = grants.iter().find(|(_, groups)| groups.iter().any(|name| name == group));
        let (grant, _) = earned.ok_or("`roles` does not name this group")?;
        let scope = Scope { tenant: self.tenant, destinations: self.destinations, databases: self.databases };
        if scope == Scope::default() {
            return Err("a limit needs `tenant`, `destinations` or `databases`".to_owned());
        }
        check_scope(*grant, &scope).map_err(|error| error.to_string())?;
        Ok(scope)
    }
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
        let mut limits = BTreeMap::new();
        for (group, limit) in self.limits {
            let place = limit.span();
            let scope = limit.into_inner().read(&group, &grants);
            let scope = scope.map_err(|why| Mistake::new(place, format!("the limit of `{group}`: {why}")))?;
            limits.insert(group, scope);
        }
        let certificates = match self.ca_file {
            Some(path) => certificates_in(path.get_ref()).map_err(|why| Mistake::new(path.span(), why))?,
            None => Vec::new(),
        };
        let mut scopes = self.scopes.unwrap_or(vec!["profile".to_owned(), "email".to_owned()]);
        scopes.retain(|scope| scope != "openid");
        Ok(Oidc {
            issuer: self.issuer.into_inner(),
            client_id: self.client_id,
            client_secret: self.client_secret,
            auth_method: self.token_endpoint_auth_method,
            certificates,
            scopes,
            groups_claim: self.groups_claim.unwrap_or("groups".to_owned()),
            groups: Groups { grants, limits },
            passwords: self.passwords.unwrap_or(true),
            redirect_url: String::new(),
        })
    }
}

fn certificates_in(path: &Path) -> Result<Vec<Certificate>, String> {
    let pem = ca_file::read(path).map_err(|error| error.to_string())?;
    Certificate::from_pem_bundle(pem.as_bytes())
        .map_err(|_| format!("`ca_file` {} holds a damaged certificate.", path.display()))
}

fn is_safe(issuer: &Url) -> bool {
    let host = issuer.host_str().unwrap_or_default().trim_matches(['[', ']']);
    let is_loopback = host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback());
    issuer.username().is_empty() && (issuer.scheme() == "https" || issuer.scheme() == "http" && is_loopback)
}
