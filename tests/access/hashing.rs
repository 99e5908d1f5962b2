use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use argon2::{Argon2, Params};

use super::fixture::{Browser, PASSWORD, add_user};
use crate::support::{Database, Server};

#[cfg(target_os = "linux")]
#[tokio::test]
async fn hundred_clients_with_wrong_passwords_keep_the_server_under_150_mb() {
    let database = Database::empty().await;
    let server = Server::mileage(&database).await;
    add_user(&server, "ada", "operator").await;
    let browser = Browser::new(&server);
    let guess = async |client| {
        for round in 0..2 {
            // Each name is new, so that no wait spares the server a hash.
            let seen = browser.clone().log_in(&format!("name-{client}-{round}"), "not the password").await;
            assert!(seen.session().is_none(), "{seen:?}");
        }
    };
    futures_util::future::join_all((0..100).map(guess)).await;

    // On a slow machine, some give up waiting for their turn.
    let hashes = server.log().matches("wrong name or password").count();
    let megabytes = server.peak_memory_bytes() / 1_000_000;
    assert!(hashes >= 40 && megabytes < 150, "{hashes} hashes took {megabytes} MB");
    assert!(Browser::logged_in(&server, "ada").await.is_logged_in().await);
}

#[tokio::test]
async fn stored_hashes_are_those_of_the_argon2_library() {
    let database = Database::empty().await;
    let server = Server::mileage(&database).await;
    add_user(&server, "ada", "operator").await;
    let stored = sqlx::query_scalar("SELECT password_hash FROM outbox.console_user");
    let stored: String = stored.fetch_one(&database.pool).await.unwrap();
    assert!(stored.starts_with("$argon2id$v=19$m=19456,t=2,p=1$"), "{stored}");
    Argon2::default().verify_password(PASSWORD.as_bytes(), stored.as_str()).unwrap();

    for params in [Params::new(64, 3, 2, Some(24)).unwrap(), Params::DEFAULT] {
        let hash = Argon2::from(params).hash_password(b"another long password").unwrap();
        database.execute(&format!("UPDATE outbox.console_user SET password_hash = '{hash}'")).await;
        assert!(Browser::new(&server).log_in("ada", PASSWORD).await.session().is_none());
        assert!(Browser::new(&server).log_in("ada", "another long password").await.session().is_some());
    }
}
