use super::cluster::{Cluster, START};
use super::{at, ready, serve};
use crate::support::Sendoff;

const NOT_VOUCHED: &str = "sslrootcert does not vouch for the server's certificate";

/// A PostgreSQL that takes only TLS, with a certificate from the bundle's second authority.
struct Secured(Cluster);

impl Secured {
    async fn start(method: &str) -> Self {
        let cluster = Cluster::new().await;
        cluster.run(include_str!("certificates.sh")).await;
        cluster
            .run(&format!(
                "echo 'hostssl all all 127.0.0.1/32 {method}' > data/pg_hba.conf
                 printf \"ssl = on\\nssl_ca_file = '../second.crt'\\n\" >> data/postgresql.conf"
            ))
            .await;
        let secured = Self(cluster);
        secured.start_as("second").await;
        secured
    }

    async fn start_as(&self, name: &str) {
        let install = format!("cp server-{name}.crt data/server.crt\ncp server-{name}.key data/server.key");
        self.0.run(&format!("{install}\n{START}")).await;
    }

    async fn restart_as(&self, name: &str) {
        self.0.stop().await;
        self.start_as(name).await;
    }

    /// `~` stands for the folder of the certificates.
    fn path(&self, text: &str) -> String {
        text.replace('~', self.0.folder.to_str().unwrap())
    }

    fn url(&self, query: &str) -> String {
        format!("{}?{}", self.0.url(), self.path(query))
    }

    fn with(&self, query: &str) -> Sendoff {
        at(&self.url(query))
    }
}

async fn connects(sendoff: Sendoff) {
    let finished = sendoff.run(&["migrate"]).await;
    assert!(finished.status.success() && finished.stderr.is_empty(), "{finished:?}");
}

async fn is_refused(sendoff: Sendoff, cause: &str) {
    let line = sendoff.complaint(&["migrate"]).await;
    assert!(line.contains(cause) && !line.contains("hunter"), "{line}");
}

#[tokio::test]
async fn server_is_verified_as_each_mode_asks() {
    let server = Secured::start("password").await;
    for query in [
        "",
        "sslmode=allow",
        "sslmode=require",
        "ssl=true",
        "sslmode=require&sslrootcert=~/second.crt",
        "sslmode=verify-ca&sslrootcert=~/bundle.crt&host=other.test&hostaddr=127.0.0.1",
        "sslmode=verify-full&sslrootcert=~/bundle.crt",
        "ssl-mode=verify-full&ssl-ca=~/second.crt",
    ] {
        connects(server.with(query)).await;
    }
    for (query, cause) in [
        ("sslmode=disable", "no encryption"),
        ("sslmode=require&sslrootcert=~/first.crt", NOT_VOUCHED),
        ("sslmode=verify-full&sslrootcert=~/first.crt", NOT_VOUCHED),
        ("sslmode=verify-full&sslrootcert=~/bundle.crt&host=other.test&hostaddr=127.0.0.1", "mismatch"),
        ("sslmode=verify-full", "verify failed"),
        ("sslrootcert=system", NOT_VOUCHED),
        ("sslmode=require&sslrootcert=~/absent.crt", "cannot read sslrootcert"),
        ("sslmode=require&sslrootcert=~/first.key", "sslrootcert holds no certificate"),
    ] {
        is_refused(server.with(query), cause).await;
    }

    let variables = |roots: &str| server.with("").env("PGSSLMODE", "require").env("PGSSLROOTCERT", roots);
    connects(variables(&server.path("~/bundle.crt"))).await;
    connects(variables(&std::fs::read_to_string(server.path("~/bundle.crt")).unwrap())).await;
    is_refused(variables(&server.path("~/first.crt")), NOT_VOUCHED).await;

    let trusted = server.path("~/second.crt");
    connects(variables("system").env("SSL_CERT_FILE", &trusted)).await;
    connects(server.with("sslmode=verify-full").env("SSL_CERT_FILE", &trusted)).await;
    is_refused(variables(&server.path("~/first.crt")).env("SSL_CERT_FILE", &trusted), NOT_VOUCHED).await;

    let unverified = server.with("sslrootcert=~/first.crt").run(&["migrate"]).await;
    assert!(unverified.stderr.contains("not honoured: sslrootcert"), "{unverified:?}");
}

#[tokio::test]
async fn chains_and_a_change_of_authority_within_the_bundle_are_followed() {
    let server = Secured::start("password").await;
    let sendoff = serve(&server.url("sslmode=verify-full&sslrootcert=~/bundle.crt"), "").await;
    for name in ["first", "chain"] {
        server.restart_as(name).await;
        ready(&sendoff).await;
    }
    server.restart_as("self").await;
    super::unready(&sendoff, "TLS with the database is failing.").await;
    connects(server.with("sslmode=verify-full&sslrootcert=~/server-self.crt")).await;

    server.restart_as("middle").await;
    is_refused(server.with("sslmode=verify-full&sslrootcert=~/chain.crt"), "does not send its intermediate")
        .await;
    connects(server.with("sslrootcert=system").env("SSL_CERT_FILE", &server.path("~/chain.crt"))).await;
}

#[tokio::test]
async fn client_key_may_have_any_form_that_libpq_takes() {
    let server = Secured::start("cert").await;
    for kind in ["rsa", "ec"] {
        for form in [".key", "-traditional.key", "-der.key", "-encrypted.key&sslpassword=hunter2"] {
            let identity = format!("sslcert=~/{kind}.crt&sslkey=~/{kind}{form}");
            connects(server.with(&format!("sslmode=require&sslrootcert=~/bundle.crt&{identity}"))).await;
        }
    }
    let (certificate, key) = (server.path("~/rsa.crt"), server.path("~/rsa-traditional.key"));
    connects(server.with("").env("PGSSLCERT", &certificate).env("PGSSLKEY", &key)).await;
    for (query, cause) in [
        ("", "requires a valid client certificate"),
        ("sslcert=~/ec.crt", "not honoured: sslcert"),
        ("sslcert=~/ec.crt&sslkey=~/ec-encrypted.key", "needs another sslpassword"),
        ("sslcert=~/ec.crt&sslkey=~/ec-encrypted.key&sslpassword=hunter3", "needs another sslpassword"),
        ("sslcert=~/ec.crt&sslkey=~/absent.key", "cannot read sslkey"),
    ] {
        is_refused(server.with(&format!("sslmode=require&{query}")), cause).await;
    }
}
