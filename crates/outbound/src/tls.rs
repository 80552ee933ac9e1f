//! Whom to trust on a TLS connection, and what to tell an admin when the handshake fails.

use std::sync::{Arc, LazyLock};

use rustls::crypto::{CryptoProvider, aws_lc_rs};
use rustls::pki_types::{CertificateDer, pem::PemObject};
use rustls::{CertificateError, ClientConfig, RootCertStore};

use crate::verifier::{Verifier, is_ca_used_as_server};

const BEGIN: &str = "-----BEGIN CERTIFICATE-----";
const END: &str = "-----END CERTIFICATE-----";

static SYSTEM_TRUST: LazyLock<Result<Arc<ClientConfig>, TlsError>> = LazyLock::new(|| {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    config(roots, Vec::new())
});

/// Worded for an admin; never quotes what was pasted.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum TlsError {
    #[error("`ca_certificate` holds a private key. Keep that secret, and send only the CA's certificate.")]
    PrivateKey,
    #[error("`ca_certificate` is not a certificate. Send the text of the CA's PEM file, from `{BEGIN}` to `{END}`.")]
    NotACertificate,
    #[error("Certificate {0} in `ca_certificate` is cut short or damaged. Copy the whole PEM file again.")]
    Damaged(usize),
    #[error("TLS could not be set up: {0}.")]
    Setup(#[from] rustls::Error),
}

/// A configuration that verifies the chain and the name: against the given CA or bundle alone, or else against the
/// system's roots.
pub fn tls_config(ca_pem: Option<&str>) -> Result<Arc<ClientConfig>, TlsError> {
    let Some(pasted) = ca_pem.filter(|text| !text.trim().is_empty()) else {
        return SYSTEM_TRUST.clone();
    };
    let certificates = read_certificates(pasted)?;
    let mut roots = RootCertStore::empty();
    for (certificate, number) in certificates.iter().zip(1..) {
        roots.add(certificate.clone()).map_err(|_| TlsError::Damaged(number))?;
    }
    config(roots, certificates)
}

fn config(roots: RootCertStore, pasted: Vec<CertificateDer<'static>>) -> Result<Arc<ClientConfig>, TlsError> {
    let provider: CryptoProvider = aws_lc_rs::default_provider();
    let verifier = Verifier { roots, pasted, algorithms: provider.signature_verification_algorithms };
    let builder = ClientConfig::builder_with_provider(Arc::new(provider)).with_safe_default_protocol_versions()?;
    Ok(Arc::new(builder.dangerous().with_custom_certificate_verifier(Arc::new(verifier)).with_no_client_auth()))
}

/// Pasting indents, joins and escapes lines, so each block is laid out afresh for the PEM reader.
fn read_certificates(pasted: &str) -> Result<Vec<CertificateDer<'static>>, TlsError> {
    if pasted.contains("PRIVATE KEY-----") {
        return Err(TlsError::PrivateKey);
    }
    if !pasted.contains(BEGIN) {
        return Err(TlsError::NotACertificate);
    }
    let read_block = |block: &str| {
        let body: String = block.split_once(END)?.0.split_whitespace().collect();
        let body = body.replace("\\r", "").replace("\\n", "");
        CertificateDer::from_pem_slice(format!("{BEGIN}\n{body}\n{END}\n").as_bytes()).ok()
    };
    let blocks = pasted.split(BEGIN).skip(1);
    blocks.zip(1..).map(|(block, number)| read_block(block).ok_or(TlsError::Damaged(number))).collect()
}

/// Says why a handshake failed and what to do, without anything the server chose to send.
pub fn explain_tls_failure(error: &rustls::Error) -> String {
    use CertificateError::*;
    const UNTRUSTED: &str = "The server's TLS certificate is untrusted: it is not signed by a CA that this connection \
        knows. Send the PEM text of the CA that signed it as `ca_certificate`; the database's provider offers it for \
        download.";
    let sentence = match error {
        _ if is_ca_used_as_server(error) => UNTRUSTED,
        rustls::Error::InvalidCertificate(cause) => match cause {
            UnknownIssuer | BadSignature => UNTRUSTED,
            NotValidForName | NotValidForNameContext { .. } => {
                "The server's TLS certificate is not for this host name. Use the host that the certificate lists as \
                 a subject alternative name, or reissue it for this one."
            }
            Expired | ExpiredContext { .. } => "The server's TLS certificate has expired. Renew it on the server.",
            NotValidYet | NotValidYetContext { .. } => {
                "The server's TLS certificate is not valid yet. Check its start date and both machines' clocks."
            }
            _ => {
                "The server's TLS certificate cannot be verified. It must be an X.509 version 3 server certificate \
                 that lists the host as a subject alternative name, with its CA sent as `ca_certificate`."
            }
        },
        rustls::Error::AlertReceived(rustls::AlertDescription::CertificateRequired) => {
            "The server demands a TLS client certificate, which Askgate cannot send. Let this login use a password."
        }
        _ => "The TLS handshake failed. Check that the port is the database's and that it offers TLS 1.2 or newer.",
    };
    sentence.to_owned()
}
