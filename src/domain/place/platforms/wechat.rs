//! WeChat: the articles, albums and profiles of official accounts.

use crate::domain::place::address::Address;
use crate::domain::place::platform::{Platform, Reading};

pub const PLATFORM: Platform = Platform {
    aliases: &["微信", "weixin", "wx", "公众号", "微信公众号"],
    domains: &["weixin.qq.com", "wechat.com"],
    shorteners: &["wxaurl.cn"],
    params: &["__biz", "mid", "idx", "sn", "appmsgid", "itemidx", "sign", "action", "album_id"],
    ..Platform::new("wechat", 1, read)
};

fn read(at: &Address) -> Option<Reading> {
    if at.host != "mp.weixin.qq.com" {
        return None;
    }
    // The account is in base 64, and its padding is often lost.
    let account = at.param("__biz").map(|account| account.trim_end_matches("%3D"));
    Some(match at.segments()[..] {
        // Nothing in the short form tells which long form it stands for.
        ["s", code] => Reading::of(&["wechat", "s", code]),
        ["s"] | ["mp", "appmsg", "show"] => {
            // Each parameter also has an older name.
            let message = at.first_param(&["mid", "appmsgid"])?;
            let position = at.first_param(&["idx", "itemidx"]).unwrap_or("1");
            let signature = at.first_param(&["sn", "sign"]).unwrap_or("");
            let author_url =
                format!("https://mp.weixin.qq.com/mp/profile_ext?action=home&__biz={}", at.param("__biz")?);
            Reading::of(&["wechat", "article", account?, message, position, signature]).by(author_url)
        }
        ["mp", "profile_ext"] => Reading::profile(&["wechat", "account", account?]),
        ["mp", "appmsgalbum"] => Reading::of(&["wechat", "album", at.param("album_id")?]),
        _ => return None,
    })
}
