//! The words that people and other products use for stages, and for yes and no.

use std::sync::LazyLock;

use super::words::{Vocabulary, key, narrow, vocabulary, without_full_stop};
use super::{Choices, Status};
use crate::domain::opportunity::stage::Stage;
use crate::domain::text::same_word;

/// "Done", "Closed" and "Active" are left out on purpose: each means success in one sheet and failure in another.
/// So is "Contact in future", which is said both of someone untouched and of someone who answered "not now".
const STATUSES: [(Status, &str); 8] = [
    (
        Status::Stage(Stage::Discovered),
        "discovered, new, found, lead, new lead, prospect, identified, to do, to contact, not contacted, not contacted \
         yet, not started, backlog, open, open - not contacted, cold, cold lead, lead in, prospecting, subscriber, \
         marketing qualified lead, mql, pre-qualified, changed job, 已发现, 发现, 已發現, 新, 新线索, 线索, 待联系, 未联系, 待聯繫, \
         未聯繫, 未开始, 待跟进, 未跟进, 潜在, 潜在客户, 新客户",
    ),
    (
        Status::Stage(Stage::Contacted),
        "contacted, sent, messaged, message sent, emailed, email sent, dm sent, dmed, dm'd, commented, reached out, \
         pitched, followed up, waiting, awaiting reply, waiting for reply, no reply, no reply yet, no response, in \
         progress, attempted to contact, attempting, attempted, approaching, unresponsive, working, working - \
         contacted, nurturing, contact made, 已联系, 已聯繫, 已聯絡, 已发送, 已私信, 已评论, 已触达, 待回复, 未回复, \
         等待回复, 进行中, 跟进中, 已跟进, 初步接触",
    ),
    (
        Status::Stage(Stage::Replied),
        "replied, responded, answered, reply, got reply, reply received, in conversation, connected, 已回复, 已回覆, \
         有回复, 回复了, 沟通中, 初步沟通",
    ),
    (
        Status::Stage(Stage::WillingToTalk),
        "willing to talk, interested, wants to talk, open to talk, qualified, call booked, call scheduled, meeting, \
         meeting booked, meeting scheduled, demo, demo booked, demo scheduled, open deal, opportunity, sales qualified \
         lead, sql, appointment scheduled, qualified to buy, presentation scheduled, decision maker bought-in, \
         contract sent, qualification, needs analysis, needs defined, proposal, proposal made, proposal sent, \
         proposal/price quote, negotiation, negotiations, negotiating, negotiations started, negotiation/review, \
         愿意聊, 愿意沟通, 愿意交流, 願意聊, 有意向, 有兴趣, 有興趣, 感兴趣, 已约, 已预约, 意向客户, 需求确认, \
         方案报价, 已报价, 商务谈判",
    ),
    (
        Status::Stage(Stage::Converted),
        "converted, won, closed won, customer, paid, paying, signed, signed up, subscribed, closed - converted, \
         evangelist, 已转化, 已轉化, 转化, 已成交, 成交, 已付费, 已注册, 已签约, 赢单, 成交客户",
    ),
    (
        Status::Stage(Stage::Dropped),
        "dropped, lost, closed lost, dead, not interested, declined, rejected, ghosted, gave up, abandoned, not a fit, \
         no fit, disqualified, unqualified, bad timing, bad data, closed - not converted, junk lead, lost lead, not \
         qualified, bounced, cleaned, 已放弃, 放弃, 已放棄, 不感兴趣, 没兴趣, 无意向, 已拒绝, 拒绝, 已流失, 流失, \
         输单, 丢单, 无效",
    ),
    (
        Status::DoNotContact,
        "do not contact, don't contact, dnc, do not email, unsubscribed, unsubscribe, opted out, opt out, complained, \
         spam complaint, marked as spam, 请勿联系, 勿扰, 不再联系, 已退订, 退订",
    ),
    (Status::NoStage, "other"),
];

const YES: [&str; 15] =
    ["yes", "y", "true", "t", "1", "1.0", "x", "checked", "✓", "✔", "✔\u{FE0F}", "✅", "☑", "是", "已勾选"];
const NO: [&str; 12] = ["no", "n", "false", "f", "0", "0.0", "unchecked", "☐", "subscribed", "否", "不", "未勾选"];

/// What a word means, by the user's choice or else as it is commonly used.
pub fn read(text: &str, choices: &Choices) -> Option<Status> {
    match choices.stages.iter().find(|(word, _)| same_word(word, text)) {
        Some((_, status)) => Some(*status),
        None => common(text),
    }
}

pub fn common(text: &str) -> Option<Status> {
    static WORDS: LazyLock<Vocabulary<Status>> = LazyLock::new(|| vocabulary(&STATUSES));
    WORDS.get(&key(text)).map(|(status, _)| *status)
}

/// Whether a word commonly says how far someone has come.
pub fn is_stage(text: &str) -> bool {
    common(text).is_some_and(|status| status != Status::NoStage)
}

/// `None` if the text is neither a yes nor a no.
pub fn is_yes(text: &str) -> Option<bool> {
    let text: String = without_full_stop(text).chars().map(narrow).flat_map(char::to_lowercase).collect();
    if YES.contains(&text.as_str()) {
        return Some(true);
    }
    NO.contains(&text.as_str()).then_some(false)
}

/// Whether a value can only mean that they have left a mailing list, whatever its column is called.
pub fn is_unsubscribed(text: &str) -> bool {
    ["unsubscribed", "opted out", "已退订"].iter().any(|word| text.eq_ignore_ascii_case(word))
}

/// Whether the text is a plain no. "Subscribed" is one only to the question whether they have opted out.
pub fn is_no(text: &str) -> bool {
    is_yes(text) == Some(false) && key(text) != "subscribed"
}
