//! Encrypts the secrets that come by API, with AES-256-GCM.

use anyhow::{Context, Result};
use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use openssl::symm::{Cipher, decrypt_aead, encrypt_aead};
use serde_json::Value;

use super::address::Reader;
use super::secrets::{self, Secrets};
use crate::outbox::Error;

const KEY: &str = "SENDOFF_SECRET_KEY";
const PREVIOUS_KEYS: &str = "SENDOFF_PREVIOUS_SECRET_KEYS";
const NONCE_BYTES: usize = 12;
const TAG_BYTES: usize = 16;

/// A definition as its row holds it.
#[derive(Clone)]
pub(crate) struct AtRest {
    pub(super) content: Value,
    pub(super) secrets: Option<Vec<u8>>,
}

#[derive(Default)]
pub(crate) struct Keyring {
    current: Option<[u8; 32]>,
    /// These only open.
    previous: Vec<[u8; 32]>,
}

impl Keyring {
    /// `own` is the data directory's key, which gives way to one from the `environment`.
    pub(crate) fn load(own: Option<&str>, environment: fn(&str) -> Result<Option<String>>) -> Result<Self> {
        let variable = |name| environment(name).map(Option::unwrap_or_default);
        let keys = |name: &str, list: &str| -> Result<Vec<[u8; 32]>> {
            let key = |text| STANDARD.decode(text).ok()?.try_into().ok();
            let keys: Option<_> =
                list.split(',').map(str::trim).filter(|text| !text.is_empty()).map(key).collect();
            keys.with_context(|| {
                format!("{name} must be 32 bytes in base64. Make a key with: openssl rand -base64 32")
            })
        };
        let mut first =
            [keys(KEY, &variable(KEY)?)?, keys("The data directory's secret-key", own.unwrap_or_default())?]
                .concat();
        let current = (!first.is_empty()).then(|| first.remove(0));
        Ok(Self { current, previous: [first, keys(PREVIOUS_KEYS, &variable(PREVIOUS_KEYS)?)?].concat() })
    }

    pub(crate) fn new_key() -> String {
        STANDARD.encode(rand::random::<[u8; 32]>())
    }

    pub(crate) fn can_seal(&self) -> bool {
        self.current.is_some()
    }

    /// Encrypts the secrets of a whole definition. Without a key a plain address stays as it is, since every instance
    /// must be able to read it and they share nothing but the database.
    pub(super) fn protect(&self, name: &str, whole: &Value) -> Result<AtRest, Error> {
        let (content, secrets) = secrets::split(whole, Reader::Anyone);
        if !self.can_seal() && secrets.iter().all(|(place, value)| secrets::is_plain_address(place, value)) {
            return Ok(AtRest { content: whole.clone(), secrets: None });
        }
        Ok(AtRest { content, secrets: self.seal(name, &secrets)? })
    }

    /// Gives the nonce, the tag and the encrypted text, or `None` for no secrets. They open only under this `name`.
    fn seal(&self, name: &str, secrets: &Secrets) -> Result<Option<Vec<u8>>, Error> {
        let needing_key = secrets.iter().find(|(place, value)| !secrets::is_plain_address(place, value));
        let Some((place, _)) = needing_key.or(secrets.first_key_value()) else { return Ok(None) };
        let key = self.current.ok_or_else(|| {
            Error::Invalid(format!(
                "`{}` holds a secret, and there is no key to encrypt it with. Give every instance the same {KEY}: make \
                 one with openssl rand -base64 32. Or define this destination in the config file.",
                secrets::key_at(place)
            ))
        })?;
        let (nonce, mut tag): ([u8; NONCE_BYTES], _) = (rand::random(), [0; TAG_BYTES]);
        let text = serde_json::to_vec(secrets).expect("it is plain data");
        let sealed =
            encrypt_aead(Cipher::aes_256_gcm(), &key, Some(&nonce), name.as_bytes(), &text, &mut tag);
        let sealed =
            sealed.map_err(|error| Error::Conflict(format!("The secrets cannot be encrypted: {error}")))?;
        Ok(Some([&nonce[..], &tag, &sealed].concat()))
    }

    pub(super) fn open(&self, name: &str, sealed: Option<&[u8]>) -> Result<Secrets, Error> {
        let Some(sealed) = sealed else { return Ok(Secrets::new()) };
        let open = |key: &[u8; 32]| {
            let (nonce, rest) = sealed.split_at_checked(NONCE_BYTES)?;
            let (tag, sealed) = rest.split_at_checked(TAG_BYTES)?;
            let text =
                decrypt_aead(Cipher::aes_256_gcm(), key, Some(nonce), name.as_bytes(), sealed, tag).ok()?;
            serde_json::from_slice(&text).ok()
        };
        self.current.iter().chain(&self.previous).find_map(open).ok_or_else(|| {
            Error::Conflict(format!(
                "The secrets of {name} are under a key that is neither in {KEY} nor in {PREVIOUS_KEYS}. Set that key, or \
                 give the secrets again."
            ))
        })
    }
}
