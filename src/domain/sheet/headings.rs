//! The words that people and other products use for headings, and the field that each suggests.

use std::sync::LazyLock;

use super::choices::{Choices, Field};
use super::words::{self, Vocabulary, key, vocabulary};
use crate::domain::place::channel;
use crate::domain::text::same_word;

/// Headings that leave no doubt. Of two columns for one field, the earlier word wins.
///
/// The words for URLs and names decide which opportunity a row is. Moving one, or adding one ahead of the others, makes
/// a sheet that was imported before give other opportunities.
const SURE: [(Field, &str); 22] = [
    (
        Field::Url,
        "url, urls, link, links, permalink, hyperlink, post url, post link, thread url, thread link, 链接, 网址, 連結, \
         網址, 帖子链接",
    ),
    (Field::Profile, "profile url, profile link, linkedin, 主页"),
    (Field::Website, "web address, website"),
    (
        Field::OtherUrl,
        "website value, web page, personal web page, homepage, company website, organization website, company \
         linkedin, organization linkedin, company domain, company domain name, 官网, 公司官网, 网站",
    ),
    (
        Field::Name,
        "name, contact name, full name, contact, contacts, person, who, nickname, handle, username, user, author, \
         lead name, lead, prospect, customer, client, url or name, name or url, link or name, name or link, 姓名, \
         名字, 联系人, 聯絡人, 聯繫人, 昵称, 暱稱, 名称, 名稱, 用户名, 用户, 客户名称, 客户, 客戶, 作者, 博主, \
         person name, contact person, customer name, client name, prospect name, 联系人姓名, 客户姓名, 客户联系人",
    ),
    (Field::FirstName, "first name, given name, forename, 名"),
    (Field::MiddleName, "middle name, additional name"),
    (Field::LastName, "last name, family name, surname, 姓, 姓氏"),
    (Field::NameSuffix, "suffix, name suffix"),
    (
        Field::Title,
        "title, post title, thread title, subject, topic, headline, 标题, 標題, 帖子标题, 主题, 主題, 话题, post, \
         thread, opportunity, profile, 帖子, deal title, deal name, lead title, opportunity name, 商机名称",
    ),
    (
        Field::Stage,
        "stage, status, lead status, lead stage, pipeline stage, funnel stage, deal stage, current status, outreach \
         status, progress, 阶段, 階段, 状态, 狀態, 跟进状态, 当前状态, 进度, 進度, 进展",
    ),
    (
        Field::DoNotContact,
        "do not contact, don't contact, dnc, do not email, unsubscribed, unsubscribe, unsubscribed from all email, \
         opt out, opted out, email opt out, email opted out, has opted out of email, opted out of email, opted out of \
         all email, unsub, unsubscription, email disabled, \
         请勿联系, 勿扰, 退订, 已退订, 是否退订",
    ),
    (
        Field::Subscription,
        "marketing status, email status, subscription status, email marketing status, subscribed to emails, 订阅状态",
    ),
    (
        Field::Channel,
        "channel, platform, source, lead source, network, site, medium, via, where, 渠道, 平台, 来源, 來源, 管道, \
         客户来源, 线索来源, 来源渠道",
    ),
    (
        Field::LastContact,
        "last contact, last contacted, last touch, last touched, last action, last activity, last message, last \
         outreach, last follow-up, contacted on, contact date, date contacted, contacted at, date sent, sent on, \
         最后联系, 最近联系, 上次联系, 最後聯繫, 最後聯絡, 上次聯絡, 最后跟进, 最近跟进, 上次跟进, 联系日期, \
         联系时间, date, when, 日期, 跟进日期, 跟进时间, 跟進日期",
    ),
    (
        Field::Followup,
        "next follow-up, follow-up, next contact, next touch, next action date, next step date, due, reminder, \
         remind, 下次跟进, 下次跟進, 下次联系, 下次聯繫, 下次聯絡, 回访日期, 提醒, \
         next activity date",
    ),
    (
        Field::Note,
        "note, notes, comment, comments, remark, remarks, memo, details, description, 备注, 備註, 说明, 笔记",
    ),
    (
        Field::Email,
        "email, emails, email address, email value, work email, personal email, secondary email, email work, email \
         home, email other, 邮箱, 电子邮箱, 电子邮件, 联系邮箱, 郵箱, additional email, additional emails, additional \
         email addresses, alternate email, alternative email, other email, other emails, home email, business email, \
         tertiary email, secondary email address, 备用邮箱",
    ),
    (
        Field::Phone,
        "phone, phone number, phone value, telephone, tel, mobile, mobile phone, mobile number, mobile phone number, \
         cell, home phone, work direct phone, phone work, phone home, phone mobile, phone other, 电话, 手机, 手机号, \
         手机号码, 联系电话, 电话号码, 電話, first phone, corporate phone, other phone",
    ),
    (
        Field::Company,
        "company, company name, organization, organization name, organisation, organisation name, employer, account \
         name, company / account, associated company, 公司, 公司名称, 企业名称, 单位, 所属公司",
    ),
    (
        Field::Id,
        "record id, contact id, person id, lead id, apollo contact id, twitter, twitter handle, twitter username, \
         github, wechat, 微信, 微信号, 客户编号, customer id, client id, 客户id, 客戶id, 联系人id, 线索id, \
         用户id",
    ),
    (
        Field::JobTitle,
        "job title, position, role, occupation, organization title, person title, contact title, 职位, 职务, 職位",
    ),
];

/// Headings that give way to the sure ones. A stage among them has to be borne out by the column's values.
const TENTATIVE: [(Field, &str); 2] = [
    (Field::Profile, "linkedin profile, personal linkedin, 领英, 个人主页"),
    (
        Field::Stage,
        "state, lifecycle stage, deal status, sales stage, 客户状态, 客户阶段, \
         跟进阶段, 销售阶段, 商机阶段, 线索状态, 跟进进度",
    ),
];

/// What may follow the heading of a column of dates: "Follow-up date", "last_action_at", "UNSUB_TIME".
const DATE_ENDINGS: [&str; 9] = ["date", "time", "due", "at", "on", "by", "日期", "时间", "時間"];
const OPTED_OUT: &str = "optedoutofemail";
const URL_ENDINGS: [&str; 4] = ["url", "link", "链接", "网址"];
/// The kinds of record that a CRM puts in front of a heading: "Person - Name", "Contact Email".
const RECORD_KINDS: [&str; 5] = ["person", "contact", "lead", "deal", "primary"];
/// The rank of a prefixed heading starts here, behind every plain one.
const PREFIXED_RANK: usize = 1000;

/// How firmly a heading names its field, the firmest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    Chosen,
    Sure,
    /// It ends in "URL" or "link".
    ByEnding,
    Tentative,
}

/// The field that a heading suggests. Of two guesses, the lesser is the better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Guess {
    pub certainty: Certainty,
    pub rank: usize,
    pub field: Field,
}

/// What a heading means, by the user's choice or else as it is commonly used.
pub fn read(text: &str, choices: &Choices) -> Option<Guess> {
    match choices.columns.iter().find(|(heading, _)| is_same(heading, text)) {
        Some((_, field)) => Some(Guess { certainty: Certainty::Chosen, rank: 0, field: *field }),
        None => common(text),
    }
}

pub fn is_same(heading: &str, other: &str) -> bool {
    same_word(without_colon(heading), without_colon(other))
}

pub fn without_colon(heading: &str) -> &str {
    heading.trim_end_matches([':', '：'])
}

pub fn common(text: &str) -> Option<Guess> {
    if text.contains("://") {
        return None;
    }
    let text = without_remark(text);
    listed(&key(text)).or_else(|| ending_in_url(text)).or_else(|| prefixed(text))
}

fn without_remark(heading: &str) -> &str {
    heading.split(['(', '（', '[']).next().unwrap_or(heading)
}

fn listed(word: &str) -> Option<Guess> {
    static SURE_WORDS: LazyLock<Vocabulary<Field>> = LazyLock::new(|| vocabulary(&SURE));
    static TENTATIVE_WORDS: LazyLock<Vocabulary<Field>> = LazyLock::new(|| vocabulary(&TENTATIVE));
    if let Some(&(field, rank)) = SURE_WORDS.get(word) {
        return Some(Guess { certainty: Certainty::Sure, rank, field });
    }
    if let Some(&(field, rank)) = TENTATIVE_WORDS.get(word) {
        return Some(Guess { certainty: Certainty::Tentative, rank, field });
    }
    // HubSpot has one such column for each kind of mail, as in "Opted out of email: Marketing Information".
    if word.starts_with(OPTED_OUT) && word != OPTED_OUT {
        return listed(OPTED_OUT);
    }
    for stem in DATE_ENDINGS.iter().filter_map(|ending| word.strip_suffix(ending)) {
        if let Some(&(field @ (Field::LastContact | Field::Followup | Field::DoNotContact), rank)) =
            SURE_WORDS.get(stem)
        {
            return Some(Guess { certainty: Certainty::Sure, rank, field });
        }
    }
    None
}

fn prefixed(text: &str) -> Option<Guess> {
    let word = key(text);
    let rest = RECORD_KINDS.iter().find_map(|kind| word.strip_prefix(kind))?;
    let guess = listed(rest)?;
    let guess = Guess { rank: PREFIXED_RANK + guess.rank, ..guess };
    if text.contains([':', '-', '–']) {
        return Some(guess);
    }
    // Without a separator the first word may be part of the meaning: "Lead date" is not a last contact.
    match guess.field {
        Field::Url | Field::Website | Field::Title | Field::Channel | Field::Note => None,
        Field::LastContact | Field::Followup => (rest.starts_with("last") || rest.starts_with("next")).then_some(guess),
        Field::Stage | Field::Profile | Field::Name => Some(Guess { certainty: Certainty::Tentative, ..guess }),
        _ => Some(guess),
    }
}

/// A short heading such as "Reddit link" or "Company Linkedin Url".
fn ending_in_url(text: &str) -> Option<Guess> {
    let word = key(text);
    let is_short = text.split_whitespace().filter(|part| *part != "-").count() <= 3;
    if !is_short || !URL_ENDINGS.iter().any(|ending| word.ends_with(ending)) {
        return None;
    }
    let mentions = |parts: &[&str]| parts.iter().any(|part| word.contains(part));
    let field = if mentions(&["photo", "avatar", "image", "picture", "logo", "头像"]) {
        return None;
    } else if mentions(&["company", "organization", "organisation", "website", "公司"]) {
        Field::Website
    } else if mentions(&["linkedin", "profile", "主页"]) && !mentions(&["post"]) {
        Field::Profile
    } else {
        Field::Url
    };
    Some(Guess { certainty: Certainty::ByEnding, rank: 0, field })
}

/// Whether a heading says "follow-up date" in Chinese, which is used for the last contact and for the next.
pub fn is_last_or_next(heading: &str) -> bool {
    ["跟进日期", "跟进时间", "跟進日期"].contains(&key(without_remark(heading)).as_str())
}

/// Whether a no under this heading means that they have left a mailing list. Under "Email status" it may mean unsent.
pub fn asks_if_subscribed(heading: &str) -> bool {
    key(heading).contains("subscribed")
}

/// The values that an import has put into a note from the columns of one field, as lines of "Heading: value".
pub fn noted(note: &str, field: Field) -> impl Iterator<Item = &str> {
    let lines = note.lines().filter_map(|line| line.split_once(": "));
    lines.filter(move |(heading, _)| common(heading).is_some_and(|guess| guess.field == field)).map(|(_, value)| value)
}

pub fn is_author(heading: &str) -> bool {
    ["author", "postauthor", "postedby", "作者", "博主"].contains(&key(without_remark(heading)).as_str())
}

/// The platform whose handles are under a heading such as "Twitter" or "Reddit username".
pub fn platform_of_handles(heading: &str) -> Option<String> {
    const FOR_A_HANDLE: [&str; 9] = ["handle", "username", "user", "name", "id", "account", "profile", "url", "link"];
    let mut words = words::split(without_remark(heading));
    words.retain(|word| !FOR_A_HANDLE.contains(&word.as_str()));
    Some(channel::canonical(&words.join(" "))).filter(|name| channel::is_platform(name))
}

/// Whether the people under a heading such as "Referred by" are others than the row's own.
pub fn is_about_others(heading: &str) -> bool {
    const STEMS: [&str; 6] = ["refer", "introduc", "recommend", "colleague", "推荐", "介绍"];
    words::split(heading).iter().any(|word| STEMS.iter().any(|stem| word.starts_with(stem)))
}

/// What a heading for names means in a table where another column gives the name.
pub fn beside_a_name(heading: &str) -> Field {
    match key(without_remark(heading)).as_str() {
        "customer" | "client" | "customername" | "clientname" | "客户名称" | "客户" | "客戶" => Field::Company,
        "handle" | "username" | "用户名" => Field::Id,
        _ => Field::Other,
    }
}

/// Whether a heading for names means the whole name even beside a first name, as "Nickname" and "Customer" don't.
pub fn is_whole_name(heading: &str) -> bool {
    let words = words::split(without_remark(heading));
    let is_whole = |word: &String| ["name", "fullname", "handle", "username", "姓名"].contains(&word.as_str());
    words.iter().any(is_whole) && beside_a_name(heading) != Field::Company
}
