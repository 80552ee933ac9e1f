//! Real handshakes, in memory, with certificates made by the `openssl` command.
#![cfg(test)]

use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use askgate_outbound::{TlsError, explain_tls_failure, tls_config};
use rustls::pki_types::{CertificateDer, PrivateKeyDer, UnixTime, pem::PemObject};
use rustls::{ClientConnection, Connection, ServerConfig, ServerConnection};

struct Identity {
    certificate: String,
    key: String,
}

/// A two-day certificate for `db.test`, self-signed and marked as a CA unless it has an issuer.
fn identity(subject: &str, issuer: Option<&Identity>) -> Identity {
    let folder = tempfile::tempdir().unwrap();
    let mut arguments = format!(
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -keyout key -out certificate \
         -subj /CN={subject} -addext subjectAltName=DNS:db.test"
    );
    if let Some(issuer) = issuer {
        std::fs::write(folder.path().join("ca"), format!("{}{}", issuer.certificate, issuer.key)).unwrap();
        arguments += " -CA ca -CAkey ca -addext basicConstraints=CA:FALSE";
    }
    let made = Command::new("openssl").args(arguments.split(' ')).current_dir(&folder).output().unwrap();
    assert!(made.status.success(), "{made:?}");
    let read = |name| std::fs::read_to_string(folder.path().join(name)).unwrap();
    Identity { certificate: read("certificate"), key: read("key") }
}

#[derive(Debug)]
struct DaysAhead(u64);

impl rustls::time_provider::TimeProvider for DaysAhead {
    fn current_time(&self) -> Option<UnixTime> {
        Some(UnixTime::since_unix_epoch(Duration::from_secs(UnixTime::now().as_secs() + self.0 * 86_400)))
    }
}

fn handshake(server: &Identity, ca: Option<&str>, host: &'static str, days_ahead: u64) -> Result<(), String> {
    let mut config = (*tls_config(ca).unwrap()).clone();
    config.time_provider = Arc::new(DaysAhead(days_ahead));
    let chain = vec![CertificateDer::from_pem_slice(server.certificate.as_bytes()).unwrap()];
    let key = PrivateKeyDer::from_pem_slice(server.key.as_bytes()).unwrap();
    let builder = ServerConfig::builder_with_provider(config.crypto_provider().clone());
    let builder = builder.with_safe_default_protocol_versions().unwrap();
    let server = builder.with_no_client_auth().with_single_cert(chain, key).unwrap();
    let mut sender: Connection = ClientConnection::new(config.into(), host.try_into().unwrap()).unwrap().into();
    let mut receiver: Connection = ServerConnection::new(server.into()).unwrap().into();
    while sender.is_handshaking() || receiver.is_handshaking() {
        let mut bytes = Vec::new();
        sender.write_tls(&mut bytes).unwrap();
        receiver.read_tls(&mut bytes.as_slice()).unwrap();
        receiver.process_new_packets().map_err(|error| explain_tls_failure(&error))?;
        std::mem::swap(&mut sender, &mut receiver);
    }
    Ok(())
}

#[test]
fn the_issuer_the_name_and_the_dates_are_all_verified() {
    let (ca, stranger) = (identity("ca", None), identity("stranger", None));
    let self_signed = identity("db.test", None);
    for (server, trusted) in [(&identity("db.test", Some(&ca)), &ca), (&self_signed, &self_signed)] {
        let trusted = Some(trusted.certificate.as_str());
        assert_eq!(handshake(server, trusted, "db.test", 0), Ok(()));
        assert!(handshake(server, trusted, "other.test", 0).unwrap_err().contains("not for this host"));
        assert!(handshake(server, trusted, "db.test", 3).unwrap_err().contains("expired"));
        for other in [None, Some(stranger.certificate.as_str())] {
            let message = handshake(server, other, "db.test", 0).unwrap_err();
            assert!(message.contains("untrusted") && message.contains("ca_certificate"), "{message}");
        }
    }
}

#[test]
fn a_ca_is_read_however_it_was_pasted() {
    let ca = identity("ca", None);
    let (server, pem) = (identity("db.test", Some(&ca)), &ca.certificate);
    for pasted in [
        format!("\u{feff}{}", pem.replace('\n', "\r\n")),
        pem.replace('\n', "\n    "),
        pem.replace('\n', " "),
        format!("\"{}\"", pem.replace('\n', "\\r\\n")),
        format!("# A bundle\n{}subject=ca\n{pem}", identity("other", None).certificate),
    ] {
        assert_eq!(handshake(&server, Some(&pasted), "db.test", 0), Ok(()), "{pasted}");
    }
}

#[test]
fn what_is_not_a_ca_is_refused_by_cause() {
    let Identity { certificate, key } = identity("ca", None);
    let refusal = |text: &str| tls_config(Some(text)).unwrap_err();
    assert_eq!(refusal(&format!("{certificate}{key}")), TlsError::PrivateKey);
    assert_eq!(refusal("./ca.pem"), TlsError::NotACertificate);
    assert_eq!(refusal(&format!("{certificate}{}", &certificate[..200])), TlsError::Damaged(2));
    assert_eq!(refusal("-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----"), TlsError::Damaged(1));
}
