//! What happens in the demo's month, as calls in the order of their times.

use chrono::{NaiveDate, TimeDelta};
use serde_json::{Value, json};

use super::cast::{AUTHORS, CHANNELS, Channel, Fate, VARIANTS};

const AGENT: &str = "outreach agent";
const FOUNDER: &str = "founder";
const SITE: &str = "website";

pub struct Step {
    pub days_ago: i64,
    /// After 09:00.
    pub minutes: i64,
    pub act: Act,
}

pub enum Act {
    /// `keep` names a part of the result. An argument that is such a name stands for that part.
    Call {
        by: &'static str,
        tool: &'static str,
        arguments: Value,
        keep: Option<(String, &'static str)>,
    },
    Clicks {
        link: &'static str,
        people: i64,
        bots: i64,
    },
}

struct Story {
    today: NaiveDate,
    steps: Vec<Step>,
}

pub fn steps(today: NaiveDate) -> Vec<Step> {
    let mut story = Story { today, steps: Vec::new() };
    story.playbook();
    story.experiments();
    for channel in &CHANNELS {
        (0..channel.leads.len()).for_each(|number| story.lead(channel, number));
    }
    story.links();
    story.mistakes();
    story.refusals();
    story.steps.sort_by_key(|step| (-step.days_ago, step.minutes));
    story.steps
}

impl Story {
    fn playbook(&mut self) {
        for (days_ago, by, topic, text) in [
            (30, FOUNDER, "What we sell", "Tallybird: invoicing with polite, automatic reminders. 15 USD a month."),
            (30, FOUNDER, "Whom we want", "Freelancers and studios of up to five people, who chase invoices by hand."),
            (30, FOUNDER, "Tone", "Answer the question first. Always say that we make Tallybird."),
            (12, AGENT, "Tone", "Answer the question first. Always say that we make Tallybird. Link only when asked."),
        ] {
            self.call(days_ago, by, "remember", json!({ "topic": topic, "text": text }));
        }
        let rules = "Rule 4: name your own product only when it answers the question, and say that it is yours.";
        self.call(29, AGENT, "remember", json!({ "community": "reddit.example", "text": rules, "max_per_week": 6 }));
        let ban = "Its moderators remove any post by a vendor.";
        self.call(
            17,
            FOUNDER,
            "remember",
            json!({ "community": "designers.example", "text": ban, "off_limits": true }),
        );
    }

    fn experiments(&mut self) {
        for (name, days_ago, days, title, metric, target) in [
            ("$reddit", 30, 27, "Answer invoicing threads on Reddit", "replied", 5),
            ("$x", 16, 21, "Cold DMs on X", "replied", 6),
            ("$template", 10, 21, "Give away the reminder template", "signup", 12),
        ] {
            let start =
                json!({ "type": "experiment", "name": title, "metric": metric, "target": target, "days": days });
            self.keep(days_ago, FOUNDER, "track", start, name, "/experiment/id");
        }
    }

    fn lead(&mut self, channel: &Channel, number: usize) {
        let (found, fate, title) = channel.leads[number];
        let (name, (kind, approach)) = (format!("${}{number}", channel.name), channel.approach);
        let mut lead = json!({ "type": "opportunity", "channel": channel.name });
        if channel.name == "email" {
            lead["contact"] = title.into();
        } else {
            lead["url"] = format!("https://{}.example/posts/{}", channel.name, 4100 + 37 * number).into();
            lead["title"] = title.into();
            lead["author"] = AUTHORS[number % AUTHORS.len()].into();
        }
        if matches!((channel.name, found), ("reddit", 4..) | ("x", ..=16)) {
            lead["experiment_id"] = format!("${}", channel.name).into();
        }
        self.keep(found, AGENT, "track", lead, &name, "/opportunity/id");

        let call_in_days = self.today + TimeDelta::days(found % 4);
        let mut log = |after: i64, by, (kind, direction): (&str, &str), summary: &str, mut rest: Value| {
            rest["opportunity_id"] = name.as_str().into();
            rest["action"] = json!({ "kind": kind, "direction": direction, "summary": summary });
            self.call(found - after, by, "log_action", rest);
        };
        if fate >= Fate::Silent {
            let variant = VARIANTS[number % VARIANTS.len()];
            log(0, AGENT, (kind, "out"), approach, json!({ "stage": "contacted", "variant": variant }));
        }
        if fate >= Fate::Replied {
            let replies = ["They asked what it costs", "They asked about other currencies", "They want to try it"];
            log(1, AGENT, ("reply", "in"), replies[number % replies.len()], json!({ "stage": "replied" }));
            // The latest reply still waits for us.
            if found > 3 {
                log(1, AGENT, ("reply", "out"), "Answered, and offered a trial", json!({}));
            }
        }
        if fate >= Fate::Talking {
            let agreed = json!({ "stage": "willing_to_talk", "next_followup": call_in_days.to_string() });
            log(3, FOUNDER, ("dm", "out"), "Set up a call", agreed);
        }
        match fate {
            Fate::Bought => {
                let value = if number == 0 { 144 } else { 15 };
                let customer = format!("{}-{number}", channel.name);
                let outcome = json!({ "type": "purchase", "value": value, "unit": "usd", "customer": customer });
                log(
                    6,
                    FOUNDER,
                    ("call", "unknown"),
                    "Subscribed after the call",
                    json!({ "stage": "converted", "outcome": outcome }),
                );
            }
            Fate::Silent if found > 8 => {
                log(3, AGENT, (kind, "out"), "Followed up once", json!({ "next_followup": { "in_days": 4 } }));
                log(8, AGENT, ("review", "unknown"), "No answer, so let it go", json!({ "stage": "dropped" }));
            }
            Fate::Replied if found > 20 => {
                let later = json!({ "next_followup": { "in_days": 30 }, "note": "Busy until their quarter ends." });
                log(3, FOUNDER, ("dm", "out"), "Agreed to come back next month", later);
            }
            Fate::Replied if found > 10 => {
                log(
                    3,
                    AGENT,
                    ("reply", "out"),
                    "Sent the details; the next move is theirs",
                    json!({ "next_followup": null }),
                );
            }
            _ => {}
        }
    }

    fn links(&mut self) {
        for (name, made, title, page, busiest, mut link) in [
            ("$pricing", 24, "Pricing", "pricing", 7, json!({ "opportunity_id": "$reddit3" })),
            ("$bio", 27, "Profile link", "", 2, json!({ "channel": "x" })),
            (
                "$essay",
                20,
                "When to send a reminder",
                "blog/reminders",
                12,
                json!({ "opportunity_id": "$hackernews0" }),
            ),
            (
                "$gift",
                9,
                "催款邮件模板",
                "zh/template",
                9,
                json!({ "opportunity_id": "$xiaohongshu2", "experiment_id": "$template" }),
            ),
        ] {
            (link["type"], link["title"]) = ("link".into(), title.into());
            link["url"] = format!("https://tallybird.example/{page}").into();
            self.keep(made, AGENT, "track", link, name, "/link/code");
            for day in 0..made.min(8) {
                let people = (busiest - day * busiest / 8).max(1);
                self.add(made - day, Act::Clicks { link: name, people, bots: if day == 0 { 3 } else { 0 } });
                if name == "$gift" || people >= 7 {
                    let action = json!({ "kind": "signup", "summary": "Started a trial" });
                    let signup = json!({ "link_code": name, "action": action, "outcome": { "type": "signup" } });
                    self.call(made - day, SITE, "log_action", signup);
                }
            }
        }
        for days_ago in [23, 13, 2] {
            let action = json!({ "kind": "signup", "summary": "Started a trial, with no link" });
            self.call(days_ago, SITE, "log_action", json!({ "action": action, "outcome": { "type": "signup" } }));
        }
    }

    fn mistakes(&mut self) {
        let action = json!({ "kind": "reply", "summary": "Took an automatic answer for a reply" });
        let mistake = json!({ "opportunity_id": "$x14", "stage": "replied", "action": action });
        self.keep(6, AGENT, "log_action", mistake, "$mistake", "/action_id");
        self.call(5, FOUNDER, "undo_action", json!({ "action_id": "$mistake" }));

        let action = json!({ "kind": "email", "channel": "email", "direction": "in", "summary": "Wrote by email to move the call" });
        let twin = json!({ "contact": "Agency owner from Reddit", "stage": "replied", "action": action });
        self.keep(2, AGENT, "log_action", twin, "$twin", "/opportunity/id");
        self.call(1, FOUNDER, "merge_opportunities", json!({ "from_id": "$twin", "into_id": "$reddit10" }));
    }

    fn refusals(&mut self) {
        let action = json!({ "kind": "dm", "direction": "in", "summary": "They asked us to stop writing" });
        let stop = json!({ "opportunity_id": "$x15", "stage": "dropped", "do_not_contact": true, "action": action });
        self.call(2, AGENT, "log_action", stop);

        let dismissal = json!({ "urls": ["https://reddit.example/posts/4000"], "reason": "It is about payroll" });
        self.call(2, AGENT, "dismiss", dismissal);
    }

    fn call(&mut self, days_ago: i64, by: &'static str, tool: &'static str, arguments: Value) {
        self.add(days_ago, Act::Call { by, tool, arguments, keep: None });
    }

    fn keep(
        &mut self,
        days_ago: i64,
        by: &'static str,
        tool: &'static str,
        arguments: Value,
        name: &str,
        at: &'static str,
    ) {
        self.add(days_ago, Act::Call { by, tool, arguments, keep: Some((name.into(), at)) });
    }

    /// Within a day, steps keep the order in which they were added.
    fn add(&mut self, days_ago: i64, act: Act) {
        self.steps.push(Step { days_ago, minutes: self.steps.len() as i64 * 2, act });
    }
}
