//! Reaching the server: the checked dial, TLS, and cancel requests. Holds no credential.

use std::io;

use askgate_domain::{Problem, Result};
use askgate_outbound::{AddressRules, explain_tls_failure, tls_config};
use bytes::BytesMut;
use postgres_protocol::message::frontend;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio_postgres::tls::{ChannelBinding, MakeTlsConnect, TlsConnect, TlsStream};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::login_failure::{NOT_POSTGRES, connection_failed};
use super::wire::Socket;
use crate::target::TlsRequest;
use crate::{DialOptions, Target};

const DEFAULT_PORT: u16 = 5432;

pub(super) struct Transport {
    rules: AddressRules,
    host: String,
    port: u16,
    tls: Option<MakeRustlsConnect>,
}

impl Transport {
    pub fn new(rules: &AddressRules, target: &Target, options: &DialOptions) -> Result<Self> {
        let tls = match target.tls {
            TlsRequest::Disable => None,
            TlsRequest::Verify => {
                let config = tls_config(options.ca_certificate.as_deref());
                let config = config.map_err(|error| connection_failed(error.to_string()))?;
                Some(MakeRustlsConnect::new((*config).clone()))
            }
        };
        Ok(Self { rules: rules.clone(), host: target.host.clone(), port: target.port.unwrap_or(DEFAULT_PORT), tls })
    }

    pub fn verifies_tls(&self) -> bool {
        self.tls.is_some()
    }

    pub async fn open(&self) -> Result<(Box<dyn Socket>, ChannelBinding)> {
        let dialled = self.rules.dial(&self.host, self.port, self.tls.is_none()).await;
        let mut socket = dialled.map_err(|error| connection_failed(error.to_string()))?;
        let Some(mut tls) = self.tls.clone() else { return Ok((Box::new(socket), ChannelBinding::none())) };
        match ask_for_tls(&mut socket).await {
            Ok(b'S') => {}
            Ok(b'N') => {
                return Err(connection_failed(
                    "The server does not offer TLS, and Askgate never falls back to plain text. Turn TLS on at the \
                     server. For a database on a network that the operator has allowed with --allow-network, you \
                     can instead add sslmode=disable to the connection string.",
                ));
            }
            _ => return Err(connection_failed(NOT_POSTGRES)),
        }
        let Ok(handshake) = MakeTlsConnect::<TcpStream>::make_tls_connect(&mut tls, &self.host);
        let socket = handshake.connect(socket).await.map_err(|error| handshake_failure(&error))?;
        let binding = socket.channel_binding();
        Ok((Box::new(socket), binding))
    }

    /// Asks the server to stop what one of its sessions is doing. The protocol gives no answer.
    pub async fn cancel(&self, (process_id, secret): (i32, i32)) {
        let Ok((mut socket, _)) = self.open().await else { return };
        let mut request = BytesMut::new();
        frontend::cancel_request(process_id, secret, &mut request);
        if socket.write_all(&request).await.and(socket.flush().await).is_ok() {
            // A pooler may drop the request if we hang up before it does.
            let _ = socket.read_u8().await;
        }
    }
}

async fn ask_for_tls(socket: &mut TcpStream) -> io::Result<u8> {
    let mut request = BytesMut::new();
    frontend::ssl_request(&mut request);
    socket.write_all(&request).await?;
    socket.read_u8().await
}

fn handshake_failure(error: &io::Error) -> Problem {
    match error.get_ref().and_then(|cause| cause.downcast_ref()) {
        Some(cause) => connection_failed(explain_tls_failure(cause)),
        None => connection_failed("The TLS handshake broke off. Check the host and port, and the server's TLS set-up."),
    }
}
