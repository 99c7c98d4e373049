//! Rewriting XML as sites send it into XML that the parser takes. The parser gives up at the first slip, and passes
//! over the elements of older formats in silence.

const ROOTS: [&str; 4] = ["rss", "RDF", "feed", "entry"];
/// The parser cuts what looks like an e-mail address out of these. That ruins `@ann@toot.example`, and it panics if
/// the next character is not ASCII. So it gets a [`MASKED_AT`] for each `@`.
const NAMES_OF_PEOPLE: [&str; 5] = ["author", "creator", "managingEditor", "name", "webMaster"];
pub const MASKED_AT: &str = "＠";
/// Atom 0.3's spellings, and those of Atom 1.0.
const OLD_ATOM: [(&str, &str); 4] = [
    ("issued>", "published>"),
    ("modified>", "updated>"),
    ("\"text/plain\"", "\"text\""),
    ("\"application/xhtml+xml\"", "\"xhtml\""),
];
const CDATA: &str = "<![CDATA[";

#[derive(Default)]
pub struct Mended {
    /// The document from its root element on. It has no declaration, which would make the parser decode it again.
    pub xml: String,
    pub has_entries: bool,
    /// Whether the root's end tag came.
    pub is_whole: bool,
}

/// `None` if the root is not that of a feed.
pub fn mend(text: &str) -> Option<Mended> {
    let mut pieces = pieces(text);
    let mut mended = Mended::default();
    let Some(root) = pieces.find(|piece| opened(piece).is_some()) else {
        return text.trim_start().starts_with("<?xml").then_some(mended);
    };
    if !root.ends_with('>') {
        return Some(mended);
    }
    let format = opened(root).filter(|name| ROOTS.contains(name))?;
    push_escaped(&mut mended.xml, &as_known_root(root));

    let is_old_atom = root.contains("purl.org/atom/ns");
    let mut is_in_name = false;
    for piece in pieces.filter(|piece| !piece.starts_with("<?") && !piece.starts_with("<!--")) {
        let is_tag = piece.starts_with("</") || opened(piece).is_some();
        let mut piece = piece.to_owned();
        if is_tag {
            is_in_name = opened(&piece).is_some_and(|name| NAMES_OF_PEOPLE.contains(&name));
            mended.has_entries |= matches!(opened(&piece), Some("item" | "entry"));
            mended.is_whole |= piece.strip_prefix("</").map(local_name) == Some(format);
            if is_old_atom {
                piece = OLD_ATOM.iter().fold(piece, |tag, (old, new)| tag.replace(old, new));
            }
        } else if is_in_name {
            piece = piece.replace('@', MASKED_AT);
        }
        match piece.as_str() {
            "<" => mended.xml.push_str("&lt;"),
            data if data.starts_with(CDATA) => mended.xml.push_str(data),
            other => push_escaped(&mut mended.xml, other),
        }
    }
    Some(mended)
}

/// Tags, comments, CDATA sections and the text between them. A `<` that opens none of these is a piece of its own.
fn pieces(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let through = |end: &str| rest.find(end).map_or(rest.len(), |at| at + end.len());
        let length = match rest.as_bytes() {
            [] => return None,
            _ if rest.starts_with(CDATA) => through("]]>"),
            _ if rest.starts_with("<!--") => through("-->"),
            [b'<', b'/' | b'!' | b'?', ..] => through(">"),
            [b'<', ..] if opened(rest).is_some() => through(">"),
            [b'<', ..] => 1,
            _ => rest.find('<').unwrap_or(rest.len()),
        };
        let (piece, after) = rest.split_at(length);
        rest = after;
        Some(piece)
    })
}

/// The name of the element whose start tag `text` begins with.
fn opened(text: &str) -> Option<&str> {
    text.strip_prefix('<').filter(|tag| tag.starts_with(|c: char| c.is_alphabetic() || c == '_')).map(local_name)
}

fn local_name(tag: &str) -> &str {
    let name = tag.split(|c: char| c.is_whitespace() || matches!(c, '/' | '>')).next().unwrap_or(tag);
    name.rsplit(':').next().unwrap_or(name)
}

/// With no default namespace the parser assumes the one that it knows. All versions of `<rss>` can be read as 2.0.
fn as_known_root(tag: &str) -> String {
    let tag = tag.replace("xmlns=", "xmlns:given=");
    match tag.strip_prefix("<rss") {
        Some(rest) => format!("<rss version=\"2.0\"{}", rest.replace("version=", "given=")),
        None => tag,
    }
}

/// Escapes each `&` that starts no entity, and mends references to numbers that are no characters.
fn push_escaped(xml: &mut String, text: &str) {
    let mut parts = text.split('&').peekable();
    xml.push_str(parts.next().unwrap_or_default());
    while let Some(part) = parts.next() {
        let Some((mut code, mut rest)) = numbered(part) else {
            xml.push_str(if starts_with_entity(part) { "&" } else { "&amp;" });
            xml.push_str(part);
            continue;
        };
        // Some programs write an emoji as its two halves in UTF-16.
        if let (0xD800..0xDC00, "") = (code, rest)
            && let Some((low @ 0xDC00..0xE000, after)) = parts.peek().copied().and_then(numbered)
        {
            (code, rest) = (0x10000 + ((code - 0xD800) << 10) + (low - 0xDC00), after);
            parts.next();
        }
        let character = char::from_u32(code).filter(|c| *c != '\0').unwrap_or(char::REPLACEMENT_CHARACTER);
        xml.push_str(&format!("&#{};{rest}", u32::from(character)));
    }
}

/// The number in a leading `#233;` or `#xE9;`, and the text after it.
fn numbered(text: &str) -> Option<(u32, &str)> {
    let (digits, rest) = text.strip_prefix('#')?.split_once(';')?;
    let code = digits.strip_prefix(['x', 'X']).map_or_else(|| digits.parse(), |hex| u32::from_str_radix(hex, 16));
    Some((code.ok()?, rest))
}

fn starts_with_entity(text: &str) -> bool {
    text.split_once(';').is_some_and(|(name, _)| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric()))
}
