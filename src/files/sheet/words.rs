//! The words that people use for headings, for stages and for "nothing here".

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::domain::opportunity::stage::Stage;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Field {
    Url,
    Name,
    Title,
    Stage,
    Channel,
    LastContact,
    Followup,
    Note,
}

/// Each field's headings, the surest first: of two columns for one field, the earlier word wins.
const HEADINGS: [(Field, &str); 8] = [
    (
        Field::Url,
        "url, urls, link, links, permalink, hyperlink, post url, post link, thread url, thread link, 链接, 网址, 連結, \
         網址, 帖子链接, profile url, profile link, web address, website, linkedin, 主页",
    ),
    (
        Field::Name,
        "name, contact name, full name, contact, contacts, person, who, nickname, handle, username, user, author, \
         lead name, lead, prospect, customer, client, url or name, name or url, link or name, name or link, 姓名, \
         名字, 联系人, 聯絡人, 聯繫人, 昵称, 暱稱, 名称, 名稱, 用户名, 用户, 客户名称, 客户, 客戶, 作者, 博主",
    ),
    (
        Field::Title,
        "title, post title, thread title, subject, topic, headline, 标题, 標題, 帖子标题, 主题, 主題, 话题, post, \
         thread, opportunity, profile, 帖子",
    ),
    (
        Field::Stage,
        "stage, status, lead status, lead stage, pipeline stage, funnel stage, deal stage, current status, outreach \
         status, progress, state, 阶段, 階段, 状态, 狀態, 跟进状态, 当前状态, 进度, 進度, 进展",
    ),
    (
        Field::Channel,
        "channel, platform, source, lead source, network, site, medium, via, where, 渠道, 平台, 来源, 來源, 管道",
    ),
    (
        Field::LastContact,
        "last contact, last contacted, last touch, last touched, last action, last activity, last message, last \
         outreach, last follow-up, contacted on, contact date, date contacted, contacted at, date sent, sent on, \
         最后联系, 最近联系, 上次联系, 最後聯繫, 最後聯絡, 上次聯絡, 最后跟进, 最近跟进, 上次跟进, 联系日期, \
         联系时间, date, when, 日期",
    ),
    (
        Field::Followup,
        "next follow-up, follow-up, next contact, next touch, next action date, next step date, due, reminder, \
         remind, 下次跟进, 下次跟進, 下次联系, 下次聯繫, 下次聯絡, 跟进日期, 跟进时间, 跟進日期, 回访日期, 提醒",
    ),
    (
        Field::Note,
        "note, notes, comment, comments, remark, remarks, memo, details, description, 备注, 備註, 说明, 笔记",
    ),
];

/// What may follow the heading of a column of dates: "Follow-up date", "last_action_at".
const DATE_ENDINGS: [&str; 9] = ["date", "time", "due", "at", "on", "by", "日期", "时间", "時間"];
const URL_ENDINGS: [&str; 4] = ["url", "link", "链接", "网址"];

const STAGES: [(Stage, &str); 6] = [
    (
        Stage::Discovered,
        "discovered, new, found, lead, new lead, prospect, identified, to do, to contact, not contacted, not contacted \
         yet, not started, backlog, 已发现, 发现, 已發現, 新, 新线索, 线索, 待联系, 未联系, 待聯繫, 未聯繫",
    ),
    (
        Stage::Contacted,
        "contacted, sent, messaged, message sent, emailed, email sent, dm sent, dmed, dm'd, commented, reached out, \
         pitched, followed up, waiting, awaiting reply, waiting for reply, no reply, no reply yet, no response, \
         已联系, 已聯繫, 已聯絡, 已发送, 已私信, 已评论, 已触达, 待回复, 未回复, 等待回复",
    ),
    (
        Stage::Replied,
        "replied, responded, answered, reply, got reply, reply received, in conversation, 已回复, 已回覆, 有回复, \
         回复了, 沟通中",
    ),
    (
        Stage::WillingToTalk,
        "willing to talk, interested, wants to talk, open to talk, qualified, call booked, call scheduled, meeting, \
         meeting booked, meeting scheduled, demo, demo booked, demo scheduled, 愿意聊, 愿意沟通, 愿意交流, 願意聊, \
         有意向, 有兴趣, 有興趣, 感兴趣, 已约, 已预约",
    ),
    (
        Stage::Converted,
        "converted, won, closed won, customer, paid, paying, signed, signed up, subscribed, 已转化, 已轉化, 转化, \
         已成交, 成交, 已付费, 已注册, 已签约",
    ),
    (
        Stage::Dropped,
        "dropped, lost, closed lost, dead, not interested, declined, rejected, ghosted, gave up, abandoned, not a fit, \
         no fit, disqualified, unqualified, do not contact, 已放弃, 放弃, 已放棄, 不感兴趣, 没兴趣, 无意向, 已拒绝, \
         拒绝, 已流失, 流失",
    ),
];

/// Each word's meaning and its place in its list.
type Vocabulary<T> = HashMap<String, (T, usize)>;

fn vocabulary<T: Copy>(lists: &[(T, &str)]) -> Vocabulary<T> {
    let mut words = HashMap::new();
    for (meaning, list) in lists {
        words.extend(list.split(',').enumerate().map(|(rank, word)| (key(word), (*meaning, rank))));
    }
    words
}

/// Only the letters, in lower case, so that "2. Follow-Up:" and "followup" are one word.
fn key(text: &str) -> String {
    text.chars().map(narrow).filter(|c| c.is_alphabetic()).flat_map(char::to_lowercase).collect()
}

/// The ASCII form of the full-width letters, digits and signs that Chinese keyboards type.
pub fn narrow(c: char) -> char {
    if ('！'..='～').contains(&c) { char::from_u32(c as u32 - 0xFEE0).unwrap_or(c) } else { c }
}

/// The field that a heading names, and how surely: 0 is the surest.
pub fn heading(text: &str) -> Option<(Field, usize)> {
    static WORDS: LazyLock<Vocabulary<Field>> = LazyLock::new(|| vocabulary(&HEADINGS));
    if text.contains("://") {
        return None;
    }
    let word = key(text.split(['(', '（', '[']).next()?);
    let dated = || {
        let mut stems = DATE_ENDINGS.iter().filter_map(|ending| WORDS.get(word.strip_suffix(ending)?));
        stems.find(|(field, _)| matches!(field, Field::LastContact | Field::Followup)).copied()
    };
    let linked = || {
        let is_short = text.split_whitespace().count() <= 3;
        (is_short && URL_ENDINGS.iter().any(|ending| word.ends_with(ending))).then_some((Field::Url, usize::MAX))
    };
    WORDS.get(&word).copied().or_else(dated).or_else(linked)
}

pub fn stage(text: &str) -> Option<Stage> {
    static WORDS: LazyLock<Vocabulary<Stage>> = LazyLock::new(|| vocabulary(&STAGES));
    WORDS.get(&key(text)).map(|(stage, _)| *stage)
}

/// Whether a cell says nothing, in any column.
pub fn is_blank(text: &str) -> bool {
    text.chars().all(|c| matches!(c, '-' | '–' | '—' | '－' | '/' | '?' | '？' | '`'))
        || ["n/a", "#n/a", "n.a."].iter().any(|word| text.eq_ignore_ascii_case(word))
}

/// Whether a cell says that it has no value, in a word that could be meant as a name or a note.
pub fn is_none(text: &str) -> bool {
    ["na", "nan", "nat", "null", "none", "tbd", "tba", "unknown", "never", "not yet", "无", "無", "暂无", "待定"]
        .iter()
        .any(|word| text.eq_ignore_ascii_case(word))
}

pub fn is_total(text: &str) -> bool {
    ["total", "totals", "subtotal", "grandtotal", "合计", "总计", "合計", "總計"].contains(&key(text).as_str())
}
