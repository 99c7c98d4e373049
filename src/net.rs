//! What every HTTP client shares: its set-up, and the reading of its errors.

use std::sync::Arc;
use std::time::Duration;

use rustls::pki_types::{CertificateDer, pem::PemObject};
use rustls::{ClientConfig, RootCertStore};

/// Lambda drops idle connections, and so does DynamoDB after about a minute. A request that is written to a dropped
/// one has an unknown outcome, so the pool lets go of them well before.
const IDLE_TIMEOUT: Duration = Duration::from_secs(20);

/// A client that follows no redirect and trusts the compiled-in roots, since parsing the system's would double a
/// cold start. `SSL_CERT_FILE` names a PEM file of further roots.
pub fn client() -> reqwest::ClientBuilder {
    let mut roots = RootCertStore { roots: webpki_roots::TLS_SERVER_ROOTS.to_vec() };
    if let Some(Ok(extra)) = std::env::var_os("SSL_CERT_FILE").map(CertificateDer::pem_file_iter) {
        roots.add_parsable_certificates(extra.flatten());
    }
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but it starts sooner than aws-lc")]
    let tls = ClientConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()))
        .with_safe_default_protocol_versions()
        .expect("ring supports the default TLS versions")
        .with_root_certificates(roots)
        .with_no_client_auth();
    reqwest::Client::builder()
        .tls_backend_preconfigured(tls)
        .pool_idle_timeout(IDLE_TIMEOUT)
        .redirect(reqwest::redirect::Policy::none())
        .user_agent(concat!("growthlog/", env!("CARGO_PKG_VERSION")))
}

/// The innermost error, which is the one that says what happened: "Connection refused".
pub fn root_cause(mut error: &dyn std::error::Error) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    error.to_string()
}
