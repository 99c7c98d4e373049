//! Noticing an email address or a phone number in free text.

use crate::domain::place::is_domain;

/// How phone numbers are written without a `+`: `d` is a digit, `m` is 3 to 9, `n` is 2 to 9, `_` is a space, `-` or `.`.
#[rustfmt::skip]
const PHONE_SHAPES: &[&str] = &[
    // China: mobiles, then landlines
    "1mddddddddd", "1md_dddd_dddd", "861mddddddddd", "86_1mddddddddd", "86_1md_dddd_dddd", "00861mddddddddd",
    "0dd-dddddddd", "0ddd-ddddddd", "0ddd-dddddddd",
    // North America
    "ddd-ddd-dddd", "ndd_ddd_dddd", "1_ndd_ddd_dddd", "(ddd)_ddd_dddd", "(ddd)ddd_dddd",
    // Elsewhere, with the trunk prefix
    "0dd_dddd_dddd", "0dddd dddddd", "0ddd ddd ddd",
];

/// After one of these, bare digits are a phone number and not an id.
const PHONE_WORDS: &[&str] =
    &["call", "cell", "mobile", "phone", "sms", "tel", "whatsapp", "vx", "wx", "电话", "手机", "手机号"];

/// A guess, good enough for a hint. Takes linear time.
pub fn seems_personal(text: &str) -> bool {
    let text = without_urls(&text.chars().map(plain).collect::<String>());
    has_email(&text) || text.char_indices().any(|(at, _)| starts_phone(&text[..at], &text[at..]))
}

/// Lower case, with ASCII for the full-width forms of a Chinese keyboard and for typographic dashes and spaces.
fn plain(c: char) -> char {
    match c {
        '！'..='～' => char::from_u32(u32::from(c) - 0xfee0).unwrap_or(c),
        '\u{2010}'..='\u{2013}' => '-',
        '\u{a0}' | '\u{202f}' | '\u{3000}' => ' ',
        _ => c,
    }
    .to_ascii_lowercase()
}

/// Chinese has no spaces, so a URL ends with its ASCII, unless it goes on after a Chinese word in its path.
fn without_urls(text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    let mut in_url = false;
    for piece in text.split_inclusive(|c: char| !c.is_ascii_graphic() || matches!(c, ',' | ';')) {
        if piece.starts_with(|c: char| c.is_ascii_graphic()) {
            in_url = is_url(piece) || (in_url && piece.starts_with(['/', '?', '&', '#', '-', '_']));
        }
        kept.push_str(if in_url { piece.trim_start_matches(|c: char| c.is_ascii_graphic()) } else { piece });
        if in_url {
            kept.push('|');
        }
        in_url &= !piece.ends_with(char::is_whitespace);
    }
    kept
}

fn is_url(word: &str) -> bool {
    let host = word.split_once(['/', '?']).map(|(host, _)| host);
    word.contains("://") || host.is_some_and(|host| !host.contains('@') && is_domain(host))
}

fn has_email(text: &str) -> bool {
    text.split(|c: char| !c.is_ascii_alphanumeric() && !"@._%+-".contains(c)).any(|word| {
        // `@name@host` is a handle on Mastodon, and `git@host` is a repository.
        word.split_once('@').is_some_and(|(name, host)| {
            !matches!(name, "" | "git") && is_domain(host.trim_end_matches(['.', '-', '_']))
        })
    })
}

fn starts_phone(before: &str, rest: &str) -> bool {
    if !rest.starts_with(|c: char| c.is_ascii_digit() || matches!(c, '+' | '(')) {
        return false;
    }
    let digits = rest.bytes().take(16).take_while(u8::is_ascii_digit).count();
    let announced = (7..=15).contains(&digits) && ends_number(&rest[digits..]) && follows_phone_word(before);
    announced
        || (starts_number(before) && (is_international(rest) || PHONE_SHAPES.iter().any(|shape| fits(shape, rest))))
}

fn follows_phone_word(before: &str) -> bool {
    ["", " ", ":", ": ", " is ", " at ", " me at ", " number ", " number: ", " number is ", "是"].iter().any(|link| {
        let mut heads = PHONE_WORDS.iter().filter_map(|word| before.strip_suffix(link)?.strip_suffix(word));
        heads.any(|head| !head.ends_with(|c: char| c.is_ascii_alphabetic()))
    })
}

/// Not the tail of an id, a version, a handle or a price.
fn starts_number(before: &str) -> bool {
    let before = before.strip_suffix(['-', '.']).unwrap_or(before);
    !before.ends_with(|c: char| c.is_ascii_alphanumeric() || "_#@=$€£¥￥".contains(c))
}

fn ends_number(after: &str) -> bool {
    match after.as_bytes() {
        [b'-' | b'.', next, ..] => !next.is_ascii_digit(),
        [next, ..] => !next.is_ascii_alphanumeric() && *next != b'_',
        [] => true,
    }
}

fn fits(shape: &str, text: &str) -> bool {
    let agrees = |(wanted, byte): (u8, u8)| match wanted {
        b'd' => byte.is_ascii_digit(),
        b'm' => matches!(byte, b'3'..=b'9'),
        b'n' => matches!(byte, b'2'..=b'9'),
        b'_' => matches!(byte, b' ' | b'-' | b'.'),
        literal => byte == literal,
    };
    shape.bytes().zip(text.bytes()).all(agrees) && text.get(shape.len()..).is_some_and(ends_number)
}

/// A `+`, a country code and up to 15 digits in all, in any grouping.
fn is_international(text: &str) -> bool {
    let Some(text) = text.strip_prefix('+') else { return false };
    let lengths = match text.as_bytes() {
        [b'1' | b'7', ..] => 11..=11,
        [b'2'..=b'9', ..] => 10..=15,
        _ => return false,
    };
    let span = text.bytes().take(24).take_while(|byte| byte.is_ascii_digit() || b" -.()".contains(byte)).count();
    (1..=span).any(|end| {
        let (number, after) = text.split_at(end);
        let is_amount = number.rsplit_once('.').is_some_and(|(whole, cents)| cents.len() <= 2 && !whole.contains('.'));
        lengths.contains(&number.bytes().filter(u8::is_ascii_digit).count()) && ends_number(after) && !is_amount
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn email_addresses_and_phone_numbers_are_noticed() {
        for text in [
            "Write to Ada.L+crm@mail.example.co.uk.",
            "<ada@acme.example>",
            "邮箱是12345@qq.com谢谢",
            "ada＠example.com",
            "see https://example.com/a, or ada@example.com",
            "+1 (415) 555-0132",
            "on +14155550132.",
            "+44 20 7946 0958 after 5",
            "+33.6.12.34.56.78",
            "+65 6123 4567",
            "(415) 555-0132",
            "415.555.0132",
            "1-800-555-0132",
            "Phone: 4155550132",
            "07700 900123",
            "他的号码13812345678请联系",
            "加vx13812345678",
            "138 1234 5678",
            "+86-138-1234-5678",
            "１３８１２３４５６７８",
            "010-12345678",
            "见https://example.com/a，电话13812345678",
        ] {
            assert!(seems_personal(text), "{text}");
        }
    }

    #[test]
    fn other_numbers_and_handles_are_not() {
        for text in [
            "",
            "Call on 2026-10-19 09:30, or 10/19/2026, or 2026-10-19T09:30:00.000+08:00",
            "post 2918374650192837465, item 93417286, comment 9281736450, at 1790412233000",
            "order #13812345678, act_13812345678, 550e8400-e29b-41d4-a716-446655440000",
            "$1,299.00, ¥13812345678, +2345678901.50, +10 000 000 views, +25%",
            "v1.138.1234, 1.0.0+20261019093000, react@18.2.0, logo@2x.png",
            "192.168.100.200 and 203.113.255.1:8080",
            "@ada, @ada.bsky.social, @ada@mastodon.social, git@github.com:a/b.git, meet @ 5.pm",
            "https://example.com/13812345678?tel=415-555-0132 and medium.com/@ada.io",
            "看weibo.com/u/13812345678和https://example.com/客户/13812345678",
            "the hotel 12345678",
        ] {
            assert!(!seems_personal(text), "{text}");
        }
    }
}
