//! The demo's leads, for Tallybird, an invented invoicing app. Every address is under `.example`, which is no one's.

/// What came of a lead.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Fate {
    Noted,
    Silent,
    Replied,
    Talking,
    Bought,
}

pub struct Channel {
    pub name: &'static str,
    /// What the first approach is, and says.
    pub approach: (&'static str, &'static str),
    /// How many days ago each was found, what came of it, and its title. By email, the title is a contact.
    pub leads: &'static [(i64, Fate, &'static str)],
}

use Fate::*;

/// A channel's leads take these in turn, so on a large one some people have two threads.
pub const AUTHORS: [&str; 12] = [
    "maple_and_ink",
    "quiet_ledger",
    "noor_draws",
    "tomas_edits",
    "two_desk_studio",
    "paperkite",
    "odile_writes",
    "ravi_builds",
    "late_again",
    "juniper_type",
    "harbor_agency",
    "wen_translates",
];

/// The openings that first approaches take in turn.
pub const VARIANTS: [&str; 2] = ["advice first", "question first"];

pub const CHANNELS: [Channel; 5] = [
    Channel {
        name: "reddit",
        approach: ("comment", "Answered the question, and said that we make Tallybird"),
        leads: &[
            (30, Bought, "How do you chase late invoices without sounding rude?"),
            (28, Replied, "Spreadsheet invoicing is eating my Sundays"),
            (26, Silent, "Best way to bill a client in two currencies?"),
            (24, Bought, "Client is 60 days late. What now?"),
            (22, Replied, "Do you charge late fees, and does anyone pay them?"),
            (19, Bought, "Looking for invoicing that a two-person studio can afford"),
            (17, Silent, "Retainers: invoice before or after the month?"),
            (14, Replied, "My accountant hates my invoice numbers"),
            (11, Talking, "What do you use for recurring invoices?"),
            (8, Replied, "First year freelancing, lost track of who has paid"),
            (6, Talking, "Agency owners: how do you handle deposits?"),
            (4, Replied, "Is there an invoicing tool with polite automatic reminders?"),
            (3, Replied, "Switching invoicing tools mid-year, bad idea?"),
            (1, Silent, "How long do your clients take to pay?"),
            (1, Noted, "Monthly thread: tools that saved you time"),
        ],
    },
    Channel {
        name: "x",
        approach: ("dm", "Sent a short DM about their post"),
        leads: &[
            (29, Silent, "Illustrator, posted about an unpaid invoice"),
            (28, Silent, "Thread on quitting to go freelance"),
            (27, Silent, "Copywriter asking for admin tips"),
            (25, Silent, "Poll: net 15 or net 30?"),
            (25, Silent, "Photographer who invoices by hand"),
            (23, Replied, "Studio founder, on cash flow"),
            (21, Silent, "Rant about tax season"),
            (20, Silent, "Podcast editor looking for tools"),
            (18, Silent, "Consultant's list of yearly costs"),
            (16, Silent, "Translator with clients in five countries"),
            (15, Silent, "Developer building in public"),
            (13, Silent, "Animator on scope creep"),
            (12, Silent, "Newsletter writer billing sponsors"),
            (10, Silent, "Coach asking how others take payment"),
            (7, Silent, "Type designer on licence invoices"),
            (3, Silent, "Video editor, paid three months late"),
        ],
    },
    Channel {
        name: "xiaohongshu",
        approach: ("comment", "在评论区分享了催款模板，并说明了我们是 Tallybird 团队"),
        leads: &[
            (21, Bought, "自由职业第三年，终于把报价、开票和催款这三件最头疼的事理顺了（附模板）"),
            (15, Silent, "接私单的设计师都是怎么记账的？"),
            (9, Talking, "甲方拖了四个月尾款还不回消息，姐妹们有没有既体面又有效的催款办法，在线等挺急的"),
            (5, Replied, "给海外客户开 invoice 踩过的七个坑：币种、税号、手续费，一篇讲清楚"),
            (2, Silent, "两个人的小工作室需要专门的财务软件吗，还是一张表格就够用了？"),
            (2, Noted, "数字游民的年度工具清单"),
        ],
    },
    Channel {
        name: "hackernews",
        approach: ("comment", "Described how we time payment reminders"),
        leads: &[
            (20, Replied, "Ask HN: How do solo consultants handle billing?"),
            (12, Silent, "Ask HN: What boring software do you happily pay for?"),
            (5, Silent, "Late payment is a loan you never agreed to"),
            (3, Noted, "Ask HN: E-invoicing rules for a one-person company?"),
        ],
    },
    Channel {
        name: "email",
        approach: ("email", "Wrote to offer a walk-through"),
        leads: &[
            (18, Bought, "Bookkeeper from the meetup"),
            (7, Talking, "Co-working space manager"),
            (4, Silent, "Editor of a freelancers' newsletter"),
        ],
    },
];
