//! The rules for any site: ignore only what is known not to matter.
//!
//! These rules must never change, not even by one more tracking parameter. A forgotten opportunity is kept only as a
//! hash of its identity, and `Place::general_identity` is how it is recognised after its platform gets rules.

use url::Url;

use super::address::{Address, is_among, is_code, is_number, keep_params, kept_params, respelled_path};
use super::reading::Reading;

const TRACKING_PREFIXES: [&str; 4] = ["utm_", "mtm_", "hsa_", "__hs"];

/// Names such as `ref`, `source`, `s` and `t` are left out: on some sites they choose the page.
const TRACKING: &str = "_ga _gl _hsenc _hsmi ck_subscriber_id dclid fbclid gad_campaignid gad_source gbraid gclid \
    gclsrc igsh igshid li_fat_id mc_cid mc_eid mibextid mkt_tok msclkid oly_anon_id oly_enc_id pk_campaign pk_kwd \
    pk_medium pk_source rdt_cid ref_src ref_url spm spm_id_from srsltid ttclid twclid vd_source vero_id wbraid yclid";

/// Words that, beside a number, make a fragment the anchor of a comment.
const COMMENT_WORDS: &str = "answer cid cmt entry floor id item message msg note pid post postcount postid reply \
    response review thread topic";

pub fn read(at: &Address) -> Reading {
    let mut thread = at.site() + &at.path;
    let mut query: Vec<_> = at.query.iter().collect();
    // The sort is by name only, since the order of a repeated parameter's values may matter.
    query.sort_by_key(|(name, _)| name);
    for (index, (name, value)) in query.into_iter().enumerate() {
        thread.extend([if index == 0 { "?" } else { "&" }, name, "=", value]);
    }
    match route(at.fragment) {
        Some(route) => Reading::of(&[&format!("{thread}#{}", respelled_path(route))]),
        None => Reading::of(&[&thread]).part(is_comment(at.fragment).then(|| respelled_path(at.fragment))),
    }
}

/// Whether a fragment tells one page or comment from another. A heading does not.
pub fn heeds(fragment: &str) -> bool {
    route(fragment).is_some() || is_comment(fragment)
}

pub fn drop_tracking(url: &mut Url) {
    keep_params(url, is_meaningful);
    // A single-page app has its query inside the fragment.
    if let Some((route, query)) = url.fragment().and_then(|fragment| fragment.split_once('?')) {
        let query = kept_params(query, is_meaningful);
        let fragment = if query.is_empty() { route.to_owned() } else { format!("{route}?{query}") };
        url.set_fragment(Some(&fragment));
    }
}

fn is_meaningful(param: &str) -> bool {
    let param = param.to_ascii_lowercase();
    !is_among(&param, TRACKING) && !TRACKING_PREFIXES.iter().any(|prefix| param.starts_with(prefix))
}

/// The page that a single-page app shows: `#/post/1`, `#!post`, `#inbox/1`, `#@name`.
pub fn route(fragment: &str) -> Option<&str> {
    let route = fragment.trim_start_matches(['!', '/']);
    let looks_like_route = fragment.starts_with(['!', '@']) || fragment.contains('/');
    (looks_like_route && !route.is_empty()).then_some(route)
}

/// Tells `#comment-123`, `#p55` and `#48213` from headings such as `#comments` and `#step-2`.
fn is_comment(fragment: &str) -> bool {
    let fragment = fragment.to_ascii_lowercase();
    let has_number = fragment.contains(|c: char| c.is_ascii_digit()) && !fragment.contains('%');
    let mut words = fragment.split(|c: char| !c.is_ascii_alphabetic());
    let named = has_number && words.any(|word| word.contains("comment") || is_among(word, COMMENT_WORDS));
    let numbered = is_number(fragment.trim_start_matches(['c', 'm', 'p', 'r', 't', '-', '_']));
    let long_id = fragment.split(|c: char| !c.is_ascii_hexdigit()).any(|run| {
        let digits = run.bytes().filter(u8::is_ascii_digit).count();
        digits >= 5 || (digits > 0 && run.len() >= 8)
    });
    // The ids of Lobsters' comments may have no digit.
    let lobsters = fragment.strip_prefix("c_").is_some_and(is_code);
    named || numbered || long_id || lobsters
}
