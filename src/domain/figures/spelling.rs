//! Which spellings of an outcome's type, or of a unit, mean the same.
//!
//! Counters keep the spelling that was logged, and are grouped when they are read.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use unicode_normalization::UnicodeNormalization;

/// Other names of currencies. A sign that several share, such as `¥` or `kr`, stays a unit of its own.
#[rustfmt::skip]
const CURRENCIES: &[(&str, &[&str])] = &[
    ("cny", &["rmb", "元", "人民币", "人民幣", "块", "块钱", "yuan", "renminbi", "cn¥"]),
    ("usd", &["$", "us$", "dollar", "usdollar", "美元", "美金"]),
    ("eur", &["€", "euro", "欧元", "歐元"]),
    ("gbp", &["£", "poundsterling", "英镑", "英鎊"]),
    ("jpy", &["yen", "円", "日元", "日圓", "jp¥"]),
    ("inr", &["₹"]),
    ("krw", &["₩", "원", "韩元"]),
    ("hkd", &["hk$", "港币", "港幣", "港元"]),
    ("twd", &["nt$", "ntd", "新台币", "新台幣"]),
    ("cad", &["c$", "ca$"]),
    ("aud", &["a$", "au$"]),
    ("brl", &["r$"]),
];

/// The same text for `signup`, `Sign-up`, `sign_ups` and `SignUps`. It is for comparing, and is not a word.
pub fn type_key(kind: &str) -> String {
    let lower = kind.nfkc().collect::<String>().to_lowercase();
    let words = lower.split(|c: char| c.is_whitespace() || matches!(c, '-' | '_'));
    let joined: String = words.map(singular).collect();
    // `checkouts` and `check outs` must agree, also where the last word alone is too short to lose its `s`.
    singular(&joined)
}

/// The same text for `cny`, `RMB` and `元`, and for `seat` and `Seats`.
pub fn unit_key(unit: &str) -> String {
    currency(unit).map_or_else(|| type_key(unit), str::to_owned)
}

/// The code of a currency that has other names, given any of them.
pub fn currency(unit: &str) -> Option<&'static str> {
    let key = type_key(unit);
    let is_it = |(code, names): &&(&str, &[&str])| *code == key || names.iter().any(|name| type_key(name) == key);
    CURRENCIES.iter().find(is_it).map(|(code, _)| *code)
}

/// An English word and its plural, cut to the same stem: `reply` and `replies` to `repli`.
fn singular(word: &str) -> String {
    // Short words are codes more often than plurals: `ars` and `kes` are currencies.
    if word.len() <= 3 || !word.is_ascii() {
        return word.to_owned();
    }
    let mut stem = word;
    if !stem.ends_with("ss") && !stem.ends_with("us") {
        stem = stem.strip_suffix('s').unwrap_or(stem);
    }
    if let Some(rest) = stem.strip_suffix('y').or_else(|| stem.strip_suffix("ie")) {
        return format!("{rest}i");
    }
    // `es` after these endings may be the plural's (`launches`) or the word's own (`niches`).
    let drops_e = ["che", "she", "sse", "use", "xe"].iter().any(|ending| stem.ends_with(ending));
    if drops_e { stem[..stem.len() - 1].to_owned() } else { stem.to_owned() }
}

/// For each spelling, the one that its group is shown under: the most used, and among equals the shortest.
pub fn most_used<'a>(
    uses: impl Iterator<Item = (&'a str, u64)>,
    key: fn(&str) -> String,
) -> BTreeMap<&'a str, &'a str> {
    let mut groups: BTreeMap<String, BTreeMap<&str, u64>> = BTreeMap::new();
    for (spelling, count) in uses {
        *groups.entry(key(spelling)).or_default().entry(spelling).or_default() += count;
    }
    let mut shown = BTreeMap::new();
    for spellings in groups.into_values() {
        let best = spellings.iter().min_by_key(|(spelling, count)| (Reverse(**count), spelling.len()));
        if let Some((best, _)) = best {
            shown.extend(spellings.keys().map(|spelling| (*spelling, *best)));
        }
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_a_type_share_a_key_that_no_other_type_has() {
        let groups: &[&[&str]] = &[
            &["signup", "Sign-up", "sign_up", "signups", "Sign Ups", "SignUps", "ｓｉｇｎｕｐ"],
            &["demo_booked", "Demos booked", "demobooked"],
            &["inquiry", "inquiries"],
            &["cookie", "cookies"],
            &["purchase", "purchases"],
            &["launch", "launches"],
            &["bonus", "bonuses"],
            &["pass", "passes"],
            &["sale", "sales"],
            &["plan", "plans"],
            &["plane"],
            &["注册"],
        ];
        let keys: Vec<_> = groups.iter().map(|group| type_key(group[0])).collect();
        for (group, key) in groups.iter().zip(&keys) {
            assert!(group.iter().all(|spelling| type_key(spelling) == *key), "{group:?}");
            assert_eq!(keys.iter().filter(|other| *other == key).count(), 1, "{group:?}");
        }
    }

    #[test]
    fn names_of_a_currency_are_its_code_and_a_shared_sign_is_not_guessed() {
        for (unit, key) in [("RMB", "cny"), ("元", "cny"), ("Euros", "eur"), ("$", "usd"), ("¥", "¥"), ("ARS", "ars")]
        {
            assert_eq!(unit_key(unit), key);
        }
    }
}
