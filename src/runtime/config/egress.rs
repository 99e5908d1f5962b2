//! `[egress]`.

use std::net::IpAddr;

use ipnet::IpNet;
use serde::Deserialize;
use toml::Spanned;

use crate::runtime::document::Mistake;

const LOOPBACK: [&str; 2] = ["127.0.0.0/8", "::1"];

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub(super) struct Egress {
    allow: Vec<Spanned<String>>,
}

impl Egress {
    pub(super) fn ranges(&self, is_demo: bool) -> Result<Vec<IpNet>, Mistake> {
        let rule = "`allow` takes addresses, and ranges such as \"10.20.0.0/16\"";
        let own = self
            .allow
            .iter()
            .map(|text| range(text.get_ref()).ok_or_else(|| Mistake::new(text.span(), rule)));
        own.chain(LOOPBACK.into_iter().filter(|_| is_demo).filter_map(range).map(Ok)).collect()
    }
}

fn range(text: &str) -> Option<IpNet> {
    text.parse().ok().or_else(|| text.parse::<IpAddr>().ok().map(IpNet::from))
}
