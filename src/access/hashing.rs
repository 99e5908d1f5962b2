//! Argon2 in memory that is used again.
//!
//! The library would allocate 19 MiB for each hash. glibc does not give such aligned blocks back to the
//! system and often cannot use them again, so a run of logins would keep hundreds of megabytes.

use std::sync::{Mutex, PoisonError};

use argon2::password_hash::phc::{Output, ParamsString, PasswordHash, Salt};
use argon2::{Algorithm, Argon2, Block, Params, Version};

/// As many as there have been hashes at one time.
static SPARE_MEMORY: Mutex<Vec<Vec<Block>>> = Mutex::new(Vec::new());

/// Gives an Argon2id hash with a new salt, as a PHC string.
pub(super) fn salted_hash(password: &[u8]) -> String {
    let mut hash = PasswordHash {
        algorithm: Algorithm::Argon2id.ident(),
        version: Some(Version::V0x13.into()),
        params: ParamsString::try_from(&Params::DEFAULT).expect("the default parameters are valid"),
        salt: Some(Salt::generate()),
        hash: None,
    };
    hash.hash = Some(work_out(password, &hash).expect("the default parameters are valid"));
    hash.to_string()
}

pub(super) fn matches(password: &[u8], hash: &PasswordHash) -> bool {
    // Outputs compare in constant time.
    work_out(password, hash).is_some_and(|output| Some(output) == hash.hash)
}

/// Hashes with the salt and the parameters of `like`, if they are valid.
fn work_out(password: &[u8], like: &PasswordHash) -> Option<Output> {
    let algorithm = Algorithm::try_from(like.algorithm.as_str()).ok()?;
    let version = like.version.map_or(Ok(Version::default()), Version::try_from).ok()?;
    let (params, salt) = (Params::try_from(like).ok()?, like.salt.as_ref()?);
    let mut output = vec![0; params.output_len().unwrap_or(Params::DEFAULT_OUTPUT_LEN)];

    let spare = || SPARE_MEMORY.lock().unwrap_or_else(PoisonError::into_inner);
    let mut memory = spare().pop().unwrap_or_default();
    memory.resize(params.block_count(), Block::default());
    let argon2 = Argon2::new(algorithm, version, params);
    let hashed = argon2.hash_password_into_with_memory(password, salt, &mut output, &mut memory);
    spare().push(memory);
    hashed.ok().and_then(|()| Output::new(&output).ok())
}
