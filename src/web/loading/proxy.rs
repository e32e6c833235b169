//! Selects a request's proxy from the environment. ureq would use the first variable that is set, for every URL.

use std::net::IpAddr;

use ureq::{Proxy, ProxyProtocol};
use url::{Host, Url};

/// The proxy for `url`, if any. `get_variable` reads an environment variable.
pub fn select_proxy(url: &Url, get_variable: impl Fn(&str) -> Option<String>) -> Result<Option<Proxy>, String> {
    let find_variable = |name: &str| {
        let spellings = [name.to_ascii_lowercase(), name.to_ascii_uppercase()];
        spellings.into_iter().find_map(|name| Some((get_variable(&name).filter(|value| !value.is_empty())?, name)))
    };
    let (bypass_list, _) = find_variable("no_proxy").unwrap_or_default();
    if is_loopback(url) || bypass_list.split([',', ' ']).any(|rule| matches_bypass_rule(url, rule)) {
        return Ok(None);
    }
    let variable = find_variable(&format!("{}_proxy", url.scheme())).or_else(|| find_variable("all_proxy"));
    let Some((address, name)) = variable else { return Ok(None) };
    match Proxy::new(&address) {
        Ok(proxy) if matches!(proxy.protocol(), ProxyProtocol::Http | ProxyProtocol::Https) => Ok(Some(proxy)),
        // The address may contain a password, so the message omits it.
        _ => Err(format!("the environment variable {name} is not the URL of an HTTP or HTTPS proxy.")),
    }
}

fn get_ip_address(url: &Url) -> Option<IpAddr> {
    match url.host()? {
        Host::Ipv4(address) => Some(address.into()),
        Host::Ipv6(address) => Some(address.to_canonical()),
        Host::Domain(_) => None,
    }
}

fn is_loopback(url: &Url) -> bool {
    get_ip_address(url).is_some_and(|address| address.is_loopback()) || is_in_domain(url, "localhost")
}

fn is_in_domain(url: &Url, domain: &str) -> bool {
    let prefix = url.domain().and_then(|host| host.trim_end_matches('.').strip_suffix(domain));
    prefix.is_some_and(|prefix| prefix.is_empty() || prefix.ends_with('.'))
}

/// `rule` is `*`, a CIDR block, or a domain or IP address with an optional port.
fn matches_bypass_rule(url: &Url, rule: &str) -> bool {
    if rule == "*" {
        return true;
    }
    if let Some((network, prefix_length)) = rule.split_once('/') {
        return is_in_network(url, network, prefix_length).unwrap_or(false);
    }
    let host = match rule.rsplit_once(':').filter(|_| rule.parse::<IpAddr>().is_err() && !rule.ends_with(']')) {
        Some((_, port)) if port.parse().ok() != url.port_or_known_default() => return false,
        Some((host, _)) => host,
        None => rule,
    };
    match host.trim_matches(['[', ']']).parse() {
        Ok(address) => get_ip_address(url) == Some(address),
        Err(_) => is_in_domain(url, &host.trim_matches(['*', '.']).to_ascii_lowercase()),
    }
}

fn is_in_network(url: &Url, network: &str, prefix_length: &str) -> Option<bool> {
    let common_prefix_length = match (get_ip_address(url)?, network.parse().ok()?) {
        (IpAddr::V4(address), IpAddr::V4(network)) => (address.to_bits() ^ network.to_bits()).leading_zeros(),
        (IpAddr::V6(address), IpAddr::V6(network)) => (address.to_bits() ^ network.to_bits()).leading_zeros(),
        _ => return None,
    };
    Some(common_prefix_length >= prefix_length.parse().ok()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn get_proxy_host(url: &str, variables: &[(&str, &str)]) -> Result<Option<String>, String> {
        let get_variable =
            |name: &str| variables.iter().find(|(key, _)| *key == name).map(|(_, value)| (*value).into());
        Ok(select_proxy(&url.parse().unwrap(), get_variable)?.map(|proxy| proxy.host().into()))
    }

    #[test]
    fn the_scheme_selects_the_variable() {
        let variables = [("HTTPS_PROXY", "http://secure.test"), ("http_proxy", "plain.test:3128")];
        assert_eq!(get_proxy_host("https://a.test/", &variables), Ok(Some("secure.test".into())));
        assert_eq!(get_proxy_host("http://a.test/", &variables), Ok(Some("plain.test".into())));
        assert_eq!(get_proxy_host("http://a.test/", &variables[..1]), Ok(None));
        assert_eq!(get_proxy_host("http://a.test/", &[("ALL_PROXY", "all.test")]), Ok(Some("all.test".into())));
        assert!(get_proxy_host("http://a.test/", &[("ALL_PROXY", "socks5://all.test")]).is_err());
    }

    #[test]
    fn loopback_and_no_proxy_hosts_are_direct() {
        let variables = [
            ("ALL_PROXY", "proxy.test"),
            ("NO_PROXY", "A.test, .b.test,c.test:8080,192.0.2.0/25,2001:db8::1,[2001:db8::2]:81"),
        ];
        let direct_hosts = "localhost app.localhost 127.9.9.9 [::1] a.test www.a.test www.b.test c.test:8080 \
                            192.0.2.127 [2001:db8::1] [2001:db8::2]:81";
        for host in direct_hosts.split(' ') {
            assert_eq!(get_proxy_host(&format!("http://{host}/"), &variables), Ok(None), "{host}");
        }
        for host in ["notlocalhost", "data.test", "c.test", "192.0.2.128", "[2001:db8::2]"] {
            assert_eq!(get_proxy_host(&format!("http://{host}/"), &variables), Ok(Some("proxy.test".into())), "{host}");
        }
        assert_eq!(get_proxy_host("http://a.test/", &[variables[0], ("no_proxy", "*")]), Ok(None));
    }
}
