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
        let mut own = ranges("allow", &self.allow)?;
        own.extend(LOOPBACK.into_iter().filter(|_| is_demo).filter_map(range));
        Ok(own)
    }
}

pub(super) fn ranges(key: &str, texts: &[Spanned<String>]) -> Result<Vec<IpNet>, Mistake> {
    let rule = format!("`{key}` takes addresses, and ranges such as \"10.20.0.0/16\"");
    texts.iter().map(|text| range(text.get_ref()).ok_or_else(|| Mistake::new(text.span(), &rule))).collect()
}

fn range(text: &str) -> Option<IpNet> {
    text.parse().ok().or_else(|| text.parse::<IpAddr>().ok().map(IpNet::from))
}
