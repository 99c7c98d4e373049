//! Clients whose id is the URL of a document about them, and which addresses such a URL may lead to.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use serde_json::Value;
use url::Url;

use super::Refusal;
use super::client::Client;

/// IANA's special-purpose blocks, with multicast and the reserved rest, as (first address, prefix length).
const SPECIAL_V4: [([u8; 4], u32); 14] = [
    ([0, 0, 0, 0], 8),
    ([10, 0, 0, 0], 8),
    ([100, 64, 0, 0], 10),
    ([127, 0, 0, 0], 8),
    ([169, 254, 0, 0], 16),
    ([172, 16, 0, 0], 12),
    ([192, 0, 0, 0], 24),
    ([192, 0, 2, 0], 24),
    ([192, 88, 99, 0], 24),
    ([192, 168, 0, 0], 16),
    ([198, 18, 0, 0], 15),
    ([198, 51, 100, 0], 24),
    ([203, 0, 113, 0], 24),
    ([224, 0, 0, 0], 3),
];

/// Whether the id is meant as a URL, however badly.
pub fn is_url(client_id: &str) -> bool {
    client_id.contains(':')
}

/// It must name its host, and be written as a parser would write it, so that what is fetched is what was said.
pub fn address(client_id: &str) -> Result<Url, Refusal> {
    let is_plain = |url: &Url| {
        let has_extras = url.authority().contains('@') || url.fragment().is_some();
        url.as_str() == client_id
            && url.scheme() == "https"
            && url.domain().is_some()
            && url.path() != "/"
            && !has_extras
    };
    let rule =
        "As a URL, `client_id` must be https with a host name and a path, like https://app.example.com/client.json.";
    Url::parse(client_id).ok().filter(is_plain).ok_or_else(|| Refusal::invalid_client(rule))
}

/// The client in the document that was fetched from `url`.
pub fn client(url: &Url, body: &[u8]) -> Result<Client, Refusal> {
    let metadata: Value =
        serde_json::from_slice(body).map_err(|_| Refusal::invalid_client("The app's document is not JSON."))?;
    if metadata["client_id"] != url.as_str() {
        return Err(Refusal::invalid_client("The `client_id` in the app's document is not the document's own URL."));
    }
    Client::described(url.to_string(), &metadata)
}

/// Whether it is on the open internet, and so can't be this machine, its network or its cloud's metadata service.
pub fn is_public(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => is_public_v4(address),
        IpAddr::V6(address) => is_public_v6(address),
    }
}

fn is_public_v4(address: Ipv4Addr) -> bool {
    !SPECIAL_V4.iter().any(|&(first, length)| (address.to_bits() ^ u32::from_be_bytes(first)).leading_zeros() >= length)
}

fn is_public_v6(address: Ipv6Addr) -> bool {
    match address.segments() {
        // NAT64, by which a network with only IPv6 reaches the IPv4 address at the end.
        [0x64, 0xff9b, 0, 0, 0, 0, ..] => is_public_v4(Ipv4Addr::from_bits(address.to_bits() as u32)),
        // Protocols such as Teredo, documentation, and 6to4.
        [0x2001, ..0x200 | 0xdb8, ..] | [0x2002, ..] | [0x3fff, ..0x1000, ..] => false,
        [first, ..] => (0x2000..0x4000).contains(&first),
    }
}
