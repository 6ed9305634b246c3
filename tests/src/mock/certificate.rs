//! Certificates made on the spot for the mock app.

use std::sync::Arc;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::pki_types::PrivateKeyDer;
use rustls::server::WebPkiClientVerifier;
use rustls::server::danger::ClientCertVerifier;
use rustls::{RootCertStore, ServerConfig};

#[derive(Clone)]
pub struct Certificate {
    pub(super) config: Arc<ServerConfig>,
    /// SHA-256, as lower-case hex with no separators.
    pub fingerprint: String,
}

impl Certificate {
    pub fn self_signed() -> Self {
        Self::self_signed_for(&["localhost", "127.0.0.1"], false)
    }

    /// `openssl req -x509`, the usual way to make one, marks it as an authority.
    pub fn self_signed_for(names: &[&str], is_authority: bool) -> Self {
        let key = KeyPair::generate().unwrap();
        Self::serving(&params(names, is_authority).self_signed(&key).unwrap(), &key)
    }

    /// A certificate for `name`, and the PEM of the new authority that issued it.
    pub fn issued_for(name: &str) -> (Self, String) {
        let authority =
            CertifiedIssuer::self_signed(params(&["authority"], true), KeyPair::generate().unwrap()).unwrap();
        let key = KeyPair::generate().unwrap();
        (Self::serving(&params(&[name], false).signed_by(&key, &authority).unwrap(), &key), authority.pem())
    }

    /// Self-signed, for an app that lets in only clients that show a certificate.
    pub fn wanting_one_from_clients() -> Self {
        let (key, mut roots) = (KeyPair::generate().unwrap(), RootCertStore::empty());
        let certificate = params(&["localhost"], true).self_signed(&key).unwrap();
        roots.add(certificate.der().clone()).unwrap();
        let verifier = WebPkiClientVerifier::builder_with_provider(roots.into(), provider()).build().unwrap();
        Self::verifying(&certificate, &key, verifier)
    }

    /// The fingerprint as the settings hold it.
    pub fn as_pinned(&self) -> String {
        let digits = self.fingerprint.to_uppercase();
        (0..digits.len()).step_by(2).map(|at| &digits[at..at + 2]).collect::<Vec<_>>().join(":")
    }

    fn serving(certificate: &rcgen::Certificate, key: &KeyPair) -> Self {
        Self::verifying(certificate, key, WebPkiClientVerifier::no_client_auth())
    }

    fn verifying(certificate: &rcgen::Certificate, key: &KeyPair, clients: Arc<dyn ClientCertVerifier>) -> Self {
        let config = ServerConfig::builder_with_provider(provider())
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_client_cert_verifier(clients)
            .with_single_cert(vec![certificate.der().clone()], PrivateKeyDer::Pkcs8(key.serialize_der().into()))
            .unwrap();
        let digest = ring::digest::digest(&ring::digest::SHA256, certificate.der());
        let fingerprint = digest.as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
        Self { config: Arc::new(config), fingerprint }
    }
}

#[allow(deprecated, reason = "ring is the provider that the bridge uses")]
fn provider() -> Arc<rustls::crypto::CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

fn params(names: &[&str], is_authority: bool) -> CertificateParams {
    let mut params = CertificateParams::new(names.iter().map(ToString::to_string).collect::<Vec<_>>()).unwrap();
    params.distinguished_name.push(DnType::CommonName, names[0]);
    if is_authority {
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    }
    params
}
