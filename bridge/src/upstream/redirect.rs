//! Where a redirect, or an `endpoint` event, may lead: to the same app and nowhere else.

use url::Url;

use crate::connection::address::{ip_of, is_loopback};

/// The address under the origin that the user chose, if `named` means the app at `own`. An app behind a proxy often
/// takes itself for plain HTTP, and many name themselves by the address that they listen on.
pub fn within_origin(own: &Url, named: &Url) -> Option<Url> {
    let is_same_port = named.port_or_known_default() == own.port_or_known_default();
    let is_same_host = named.host() == own.host();
    let name = named.host_str().unwrap_or_default().trim_end_matches('.');
    let names_itself = is_loopback(named) || name == "localhost" || name.ends_with(".localhost");
    let is_same_app = match (own.scheme(), named.scheme()) {
        (_, "http" | "https") if ip_of(named).is_some_and(|ip| ip.is_unspecified()) => true,
        ("https", "http") if is_same_host => true,
        ("https", "http" | "https") | ("http", "http") => is_same_port && (is_same_host || names_itself),
        _ => false,
    };
    let mut url = is_same_app.then(|| own.clone())?;
    url.set_path(named.path());
    url.set_query(named.query());
    let _ = (url.set_username(""), url.set_password(None));
    Some(url)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_app_may_name_itself_in_many_ways_but_the_origin_never_changes() {
        for (own, named, expected) in [
            ("http://ada:pw@nas:81/mcp", "http://nas:81/b?c", Some("http://nas:81/b?c")),
            ("http://nas:81/sse", "http://0.0.0.0:8000/m", Some("http://nas:81/m")),
            ("http://nas:81/sse", "http://[::]:81/m", Some("http://nas:81/m")),
            ("http://127.0.0.1:81/sse", "http://localhost:81/m", Some("http://127.0.0.1:81/m")),
            ("http://127.0.0.1:81/sse", "http://app.localhost.:81/m", Some("http://127.0.0.1:81/m")),
            ("https://nas:8443/mcp", "http://nas:8443/mcp/", Some("https://nas:8443/mcp/")),
            ("https://nas/mcp", "http://nas/mcp/", Some("https://nas/mcp/")),
            ("http://127.0.0.1:81/sse", "http://127.0.0.1:82/m", None),
            ("http://nas/mcp", "https://nas/mcp", None),
            ("https://nas/mcp", "https://nas:8443/mcp", None),
            ("https://nas/mcp", "http://other/mcp", None),
            ("http://nas/mcp", "ftp://nas:80/mcp", None),
        ] {
            let url = within_origin(&own.parse().unwrap(), &named.parse().unwrap());
            assert_eq!(url.as_ref().map(Url::as_str), expected, "{own} to {named}");
        }
    }
}
