//! From a connection to the address and token of this moment.

use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpStream};
use std::time::Duration;

use url::Url;

use super::address::{is_local, is_loopback, masked, parse_address};
use super::discovery::Published;
use super::{Connection, Finder, Source, TokenSource};
use crate::problem::Problem;
use crate::system::environment::Platform;

const PROBE_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Clone, Debug, PartialEq)]
pub struct Location {
    pub url: Url,
    pub token: TokenSource,
    /// What the discovery file said, if one was read.
    pub published: Option<Published>,
}

impl Connection {
    /// Reads the discovery file, if there is one. Touches neither the network nor the keychain.
    pub fn locate(&self) -> Result<Location, Problem> {
        let (finder, source) =
            self.finder.as_ref().ok_or_else(|| Problem::no_address(self.name().unwrap_or("the app")))?;
        let path = match finder {
            Finder::Address(typed) => {
                return Ok(Location {
                    url: self.url.clone().map_or_else(|| parse_address(typed, self.preset), Ok)?,
                    token: self.token(None)?,
                    published: None,
                });
            }
            Finder::DiscoveryFile(path) => path,
        };
        // A file the user chose may come from another system, with its own pids and addresses.
        let is_chosen = *source != Source::Default;
        let published = Published::read(path)
            .map_err(|error| Problem::discovery_file_unreadable(self.title(), path, error))?
            .filter(|published| is_chosen || !published.is_stale())
            .ok_or_else(|| {
                let mut problem = Problem::not_running(self, None);
                if is_chosen {
                    problem.sentence += &format!(" There is no discovery file at {}.", path.display());
                }
                problem
            })?;
        let token = self.token(Some(&published))?;
        if token != TokenSource::None && !is_chosen && !is_loopback(&published.url) {
            return Err(Problem::token_not_local(self.title(), path, &masked(&published.url)));
        }
        Ok(Location { url: published.url.clone(), token, published: Some(published) })
    }

    /// Whether anything listens where the app should be: one TCP connection, no request and no session. Blocks.
    pub fn probe(&self) -> Result<Location, Problem> {
        let location = self.locate()?;
        let port = location.url.port_or_known_default().unwrap_or_default();
        let sockets = match location.url.host_str() {
            Some("localhost") => Ok(localhost(port).to_vec()),
            _ => location.url.socket_addrs(|| None),
        };
        let mut failure = io::Error::other("its name was not found");
        for socket in sockets.unwrap_or_default() {
            match TcpStream::connect_timeout(&socket, PROBE_TIMEOUT) {
                Ok(_) => return Ok(location),
                Err(error) if failure.kind() != io::ErrorKind::ConnectionRefused => failure = error,
                Err(_) => {}
            }
        }
        Err(self.not_reached(&location.url, failure.kind(), Platform::CURRENT))
    }

    /// The words for a connection that could not be opened.
    pub(crate) fn not_reached(&self, url: &Url, why: io::ErrorKind, platform: Platform) -> Problem {
        use io::ErrorKind::{ConnectionRefused, HostUnreachable, NetworkUnreachable, PermissionDenied, TimedOut};
        let address = masked(url);
        match why {
            _ if is_loopback(url) => Problem::not_running(self, Some(&address)),
            ConnectionRefused => Problem::not_running(self, Some(&address)),
            // This is how macOS refuses a program that lacks the Local Network permission.
            HostUnreachable | PermissionDenied if platform == Platform::MacOs && is_local(url) => {
                Problem::local_network_denied(self, &address)
            }
            HostUnreachable | NetworkUnreachable => Problem::unreachable(self, &address, "there is no route to it"),
            TimedOut => Problem::unreachable(self, &address, "its computer does not answer"),
            _ => Problem::unreachable(self, &address, "its name was not found, or the network is down"),
        }
    }

    /// Whether a flag or variable leads away from the saved address, which is the one that a saved token belongs to.
    pub(super) fn is_diverted(&self) -> bool {
        let origin = |typed: &str| parse_address(typed, self.preset).ok().map(|url| url.origin());
        match (&self.saved.endpoint, &self.finder) {
            (Some(saved), Some((Finder::Address(typed), Source::Flag | Source::Environment))) => {
                origin(saved) != origin(typed)
            }
            (Some(_), Some((_, Source::Flag | Source::Environment))) => true,
            (None, Some((Finder::Address(_), Source::Flag | Source::Environment))) => {
                self.saved.discovery_file.is_some() || self.saved.published_in.is_some()
            }
            _ => false,
        }
    }

    fn token(&self, published: Option<&Published>) -> Result<TokenSource, Problem> {
        if let Some((variable, token)) = &self.token_variable {
            let named = |problem: Problem| Problem { sentence: format!("{variable}: {}", problem.sentence), ..problem };
            return token.clone().map(TokenSource::Environment).map_err(named);
        }
        if let Some((name, saved_at)) = self.name.clone().zip(self.saved.token_saved_at)
            && !self.is_diverted()
        {
            return Ok(TokenSource::Keychain { name, saved_at });
        }
        Ok(published.and_then(|published| published.token.clone()).map_or(TokenSource::None, TokenSource::Published))
    }
}

/// Apps listen on one or the other, whatever the hosts file says.
pub(crate) fn localhost(port: u16) -> [SocketAddr; 2] {
    [(Ipv4Addr::LOCALHOST, port).into(), (Ipv6Addr::LOCALHOST, port).into()]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::connection::Overrides;
    use crate::connection::settings::Settings;
    use crate::problem::ProblemKind;
    use crate::system::environment::Environment;

    #[test]
    fn a_saved_token_does_not_follow_a_flag_to_another_origin() {
        let mut settings = Settings::default();
        let saved = settings.connection_mut("indigo").unwrap();
        (saved.endpoint, saved.token_saved_at) = (Some("mini.local".into()), Some(1));
        let token = |endpoint: &str| {
            let flags = Overrides { endpoint: Some(endpoint.into()), discovery_file: None };
            let environment = Environment::new(Platform::Linux, "/home/ada", &[]);
            Connection::resolve(Some("indigo"), &flags, &settings, &environment).unwrap().locate().unwrap().token
        };
        assert_eq!(token("http://mini.local:8176/other"), TokenSource::Keychain { name: "indigo".into(), saved_at: 1 });
        assert_eq!(token("http://mini.local:9000"), TokenSource::None);
    }

    #[test]
    fn the_local_network_permission_is_named_only_on_macos_and_only_for_the_local_network() {
        let kind = |address: &str, platform| {
            let url = Url::parse(address).unwrap();
            Connection::unresolved(None).not_reached(&url, io::ErrorKind::HostUnreachable, platform).kind
        };
        assert_eq!(kind("http://mini.local", Platform::MacOs), ProblemKind::LocalNetworkDenied);
        assert_eq!(kind("http://mini.local", Platform::Linux), ProblemKind::NotRunning);
        assert_eq!(kind("http://example.com", Platform::MacOs), ProblemKind::NotRunning);
    }
}
