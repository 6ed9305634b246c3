//! Certificates made on the spot for the mock app.

use std::sync::Arc;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::ServerConfig;
use rustls::pki_types::PrivateKeyDer;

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

    #[allow(deprecated, reason = "ring is the provider that the bridge uses")]
    fn serving(certificate: &rcgen::Certificate, key: &KeyPair) -> Self {
        let config = ServerConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()))
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_no_client_auth()
            .with_single_cert(vec![certificate.der().clone()], PrivateKeyDer::Pkcs8(key.serialize_der().into()))
            .unwrap();
        let digest = ring::digest::digest(&ring::digest::SHA256, certificate.der());
        let fingerprint = digest.as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
        Self { config: Arc::new(config), fingerprint }
    }
}

fn params(names: &[&str], is_authority: bool) -> CertificateParams {
    let mut params = CertificateParams::new(names.iter().map(ToString::to_string).collect::<Vec<_>>()).unwrap();
    params.distinguished_name.push(DnType::CommonName, names[0]);
    if is_authority {
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    }
    params
}
