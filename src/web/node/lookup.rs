//! `dns.lookup`. With the network off it knows `localhost` and plain addresses alone.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, ToSocketAddrs};
use std::sync::atomic::Ordering;

use super::coded;
use super::requests::request;
use crate::event_loop::Cost;
use crate::web::bindings::{Interface, ToJs};
use crate::web::engine::Result;
use crate::web::loading::Loader;

fn addresses(host: &str, allows_network: bool) -> Vec<IpAddr> {
    match host.parse() {
        Ok(address) => vec![address],
        Err(_) if host.eq_ignore_ascii_case("localhost") => {
            vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()]
        }
        Err(_) if allows_network => {
            (host, 0).to_socket_addrs().into_iter().flatten().map(|address| address.ip()).collect()
        }
        Err(_) => Vec::new(),
    }
}

/// The arguments are the name, the family or 0 for any, and a callback.
pub fn install(binding: &Interface) -> Result<()> {
    binding.method("lookup", 3, |call| {
        let (host, family) = (call.string(0)?, call.long(1)?);
        let allows_network =
            call.shared.get::<Loader>().site.get().is_some_and(|site| site.network.load(Ordering::Relaxed));
        let advice = if allows_network { "" } else { " (the network is off; start loopscope with --allow-net)" };
        let (name, failure) = (format!("look up {host}"), format!("getaddrinfo ENOTFOUND {host}{advice}"));
        request(
            call,
            (&name, Cost::Io),
            call.optional(2),
            move || addresses(&host, allows_network),
            move |realm, mut found| {
                found.retain(|address| family == 0 || address.is_ipv6() == (family == 6));
                match found.is_empty() {
                    true => Err(coded(realm, "Error", "ENOTFOUND", &failure)),
                    false => found.iter().map(IpAddr::to_string).collect::<Vec<_>>().to_js(realm),
                }
            },
        )
    })?;
    Ok(())
}
