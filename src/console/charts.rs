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
