//! Progress on stderr, once a run has proved long: a bar on a terminal, and a line now and then in a log.

use std::io::{IsTerminal, stderr};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::progress::Progress;

const QUIET_START: Duration = Duration::from_secs(1);
const BETWEEN_LINES: Duration = Duration::from_secs(5);

pub struct Bar {
    bar: ProgressBar,
    next_report: Instant,
}

impl Bar {
    pub fn new() -> Self {
        Self { bar: ProgressBar::hidden(), next_report: Instant::now() + QUIET_START }
    }

    /// Takes the bar off the screen while `print` runs.
    pub fn suspend<T>(&self, print: impl FnOnce() -> T) -> T {
        self.bar.suspend(print)
    }
}

impl Progress for Bar {
    fn start(&mut self, task: &'static str, steps: Option<u64>) {
        let template = match steps {
            Some(_) => "{msg} [{bar:30}] {human_pos} of {human_len}, {eta} left",
            None => "{msg} {spinner} {human_pos}",
        };
        let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
        self.bar.reset();
        self.bar.set_length(steps.unwrap_or_default());
        self.bar.set_style(style.progress_chars("=> "));
        self.bar.set_message(task);
    }

    fn advance(&mut self, steps: u64) {
        self.bar.inc(steps);
        if !self.bar.is_hidden() || Instant::now() < self.next_report {
            return;
        }
        self.next_report = Instant::now() + BETWEEN_LINES;
        if stderr().is_terminal() {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        if self.bar.is_hidden() {
            let of = self.bar.length().filter(|&steps| steps > 0).map(|steps| format!(" of {steps}"));
            eprintln!("{}: {}{}", self.bar.message(), self.bar.position(), of.unwrap_or_default());
        }
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
