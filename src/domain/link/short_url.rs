//! Reading a short link as a reader's browser requests it.

use url::{Url, form_urlencoded};

/// The code in what follows `/l/`. Forums and chat apps often take the punctuation after a link for part of it.
pub fn code_in(rest_of_path: &str) -> &str {
    rest_of_path.split(|c: char| !c.is_ascii_alphanumeric()).next().unwrap_or_default()
}

/// The target with the `utm_*` parameters of the short link's `query`, which replace its own of the same name.
/// `utm_content` is never passed on, because the target's carries the link's code.
pub fn with_campaign(target: &str, query: &str) -> String {
    let mut campaign: Vec<(String, String)> = Vec::new();
    for (name, value) in form_urlencoded::parse(query.as_bytes()) {
        let name = name.to_ascii_lowercase();
        if is_passed_on(&name) && !value.is_empty() {
            campaign.retain(|(earlier, _)| *earlier != name);
            campaign.push((name, value.into_owned()));
        }
    }
    if campaign.is_empty() {
        return target.to_owned();
    }
    let Ok(mut url) = Url::parse(target) else { return target.to_owned() };

    // The other parameters keep their exact spelling, which a signed address depends on.
    let is_replaced = |pair: &str| campaign.iter().any(|(name, _)| pair.split('=').next() == Some(name));
    let kept: Vec<_> = url.query().unwrap_or_default().split('&').filter(|pair| !is_replaced(pair)).collect();
    let kept = kept.join("&");
    url.set_query(Some(&kept));
    url.query_pairs_mut().extend_pairs(campaign);
    url.into()
}

/// Only plain names pass, since some servers read a name like `utm_content[]` as `utm_content`.
fn is_passed_on(name: &str) -> bool {
    let is_plain = name.chars().all(|c| c.is_ascii_lowercase() || c == '_');
    is_plain && name.starts_with("utm_") && name != "utm_content"
}
