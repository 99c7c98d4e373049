//! The pictures. They are placed in percentages, so they fit any width with no script and no inline style.

use maud::{Markup, html};

use super::words::{float, percent};
use crate::calls::views::ExperimentView;
use crate::domain::time::{Time, days_between};

fn at(share: f64) -> String {
    format!("{:.1}%", share.clamp(0.0, 1.0) * 100.0)
}

/// A share of the whole width, with a mark where it ought to be. The figures always stand beside it.
pub fn bar(class: &str, share: f64, mark: Option<f64>) -> Markup {
    html! {
        svg class={ "bar " (class) } aria-hidden="true" {
            rect.track y="3" width="100%" height="8" rx="4" {}
            @if share > 0.0 { rect.fill y="3" width=(at(share.max(0.02))) height="8" rx="4" {} }
            @if let Some(mark) = mark { line.mark x1=(at(mark)) x2=(at(mark)) y1="0" y2="14" {} }
        }
    }
}

/// How far an experiment has come, and how much of its time has gone, each from 0 to 1.
pub struct Course {
    pub done: f64,
    pub elapsed: f64,
}

impl Course {
    pub fn of(experiment: &ExperimentView, now: Time) -> Self {
        let (progress, start) = (&experiment.progress, experiment.created_at.0);
        let elapsed = days_between(start, now) / days_between(start, progress.deadline_at.0);
        let done = float(&progress.current) / float(&progress.target);
        Self { done: done.clamp(0.0, 1.0), elapsed: elapsed.clamp(0.0, 1.0) }
    }

    /// Time runs to the right and progress up. The target is the top right corner.
    pub fn picture(&self, class: &str, is_running: bool) -> Markup {
        let (x, y) = (at(self.elapsed), at(1.0 - self.done));
        let label = format!("{} of the target, with {} of the time gone", percent(self.done), percent(self.elapsed));
        html! {
            svg class={ "pace " (class) } role="img" aria-label=(label) {
                @for level in ["0", "50%", "100%"] { line.grid x2="100%" y1=(level) y2=(level) {} }
                svg viewBox="0 0 1 1" preserveAspectRatio="none" {
                    path.area d=(format!("M0 1L{:.3} {:.3}V1z", self.elapsed, 1.0 - self.done)) {}
                }
                line.steady y1="100%" x2="100%" y2="0" {}
                @if is_running { line.needed x1=(x) y1=(y) x2="100%" y2="0" {} }
                line.so-far y1="100%" x2=(x) y2=(y) {}
                circle.goal cx="100%" r="4" {}
                circle.dot cx=(x) cy=(y) r="5" {}
            }
        }
    }
}

pub fn pace_legend() -> Markup {
    let lines = [("so-far", "Average pace so far"), ("needed", "Pace needed"), ("steady", "Even pace")];
    html! {
        ul.legend {
            @for (class, label) in lines {
                li { svg aria-hidden="true" { line class=(class) x1="1" x2="23" y1="50%" y2="50%" {} } (label) }
            }
        }
    }
}

/// A rate as a dot, on the band in which the true rate probably lies.
pub fn interval(class: &str, rate: f64, [low, high]: [f64; 2]) -> Markup {
    let label = format!("{}, probably between {} and {}", percent(rate), percent(low), percent(high));
    html! {
        svg class={ "interval " (class) } role="img" aria-label=(label) {
            @for quarter in QUARTERS { line.grid x1=(at(quarter)) x2=(at(quarter)) y2="100%" {} }
            rect.band x=(at(low)) y="9" width=(at(high - low)) height="10" rx="5" {}
            circle.dot cx=(at(rate)) cy="14" r="6" {}
        }
    }
}

const QUARTERS: [f64; 5] = [0.0, 0.25, 0.5, 0.75, 1.0];

pub fn interval_axis() -> Markup {
    html! {
        svg.axis aria-hidden="true" { @for quarter in QUARTERS { text x=(at(quarter)) y="12" { (percent(quarter)) } } }
    }
}

/// Those who were first contacted in one week.
pub struct Week {
    pub label: String,
    pub contacted: u64,
    pub replied: u64,
}

/// A column for each week, filled as far as its contacts have replied.
pub fn weeks(weeks: &[Week]) -> Markup {
    /// More than these would run into each other on a phone.
    const MOST_LABELS: usize = 5;
    const MOST_FIGURES: usize = 14;
    let tallest = weeks.iter().map(|week| week.contacted).max().unwrap_or_default().max(1) as f64;
    let slot = 1.0 / weeks.len().max(1) as f64;
    let width = (slot * 0.7).min(0.12);
    let in_words = |week: &Week| format!("From {}, {} of {} replied.", week.label, week.replied, week.contacted);
    let label = weeks.iter().map(in_words).collect::<Vec<_>>().join(" ");
    html! {
        svg.weeks role="img" aria-label=(label) {
            line.grid x2="100%" y1="100%" y2="100%" {}
            @for (index, week) in weeks.iter().enumerate() {
                @let middle = slot * (index as f64 + 0.5);
                g {
                    title { (in_words(week)) }
                    @for (class, count) in [("fill contacted", week.contacted), ("fill replied", week.replied)] {
                        @let height = count as f64 / tallest;
                        rect class=(class) x=(at(middle - width / 2.0)) y=(at(1.0 - height)) width=(at(width))
                            height=(at(height)) {}
                    }
                }
                @if weeks.len() <= MOST_FIGURES || week.contacted as f64 == tallest {
                    text x=(at(middle)) y=(at(1.0 - week.contacted as f64 / tallest)) dy="-5" { (week.contacted) }
                }
                @if index.is_multiple_of(weeks.len().div_ceil(MOST_LABELS)) {
                    text x=(at(middle)) y="100%" dy="16" { (week.label) }
                }
            }
        }
    }
}

pub fn weeks_legend() -> Markup {
    html! {
        ul.legend.swatches {
            @for (class, label) in [("fill contacted", "Contacted"), ("fill replied", "Replied")] {
                li { svg aria-hidden="true" { rect class=(class) width="100%" height="100%" {} } (label) }
            }
        }
    }
}
