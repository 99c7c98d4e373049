//! Random histories, with races and faults of the store, must agree with a plain recount.
//!
//! The recount is written from `docs/tools.md` and uses none of the product's rules. [`ledger`] is a list of all that
//! happened, and every answer is worked out from the top of that list. Each other file has one subject: the steps that
//! make calls, the manual's rules, and the comparison.
//!
//! To add a subject, give it a file and a kind of [`ledger::Fact`], and name it in [`take_step`] and [`compare_all`].

mod actions;
mod briefing;
mod experiments;
mod ledger;
mod links;
mod mending;
mod opportunities;
mod reports;
mod run;
mod stages;

use growthlog::files::export::Format;

use self::run::Run;
use crate::files::{export, import};
use crate::support::{TestApp, env_number};

/// Under an hour, since each step has a minute of its own. See [`ledger::Time`].
const STEPS: u64 = 50;

/// `GROWTHLOG_TEST_HISTORIES` asks for more histories, and `GROWTHLOG_TEST_SEED` names the first.
#[tokio::test]
async fn random_histories_agree_with_a_recount() {
    let first = env_number("GROWTHLOG_TEST_SEED").unwrap_or(1);
    let histories = env_number("GROWTHLOG_TEST_HISTORIES").unwrap_or(5);
    for seed in first..first + histories {
        let mut run = Run::start(seed).await;
        while run.steps < STEPS {
            run.begin_step();
            if take_step(&mut run).await.is_some() {
                run.end_step();
                briefing::compare(&run).await;
            }
        }
        run.let_indexes_catch_up();
        compare_all(&run).await;
        assert_eq!(run.app.differences().await, [""; 0]);
        if seed.is_multiple_of(2) {
            run.app = imported_copy(&run.app).await;
            compare_all(&run).await;
            assert_eq!(run.app.differences().await, [""; 0]);
        }
    }
    println!("{histories} histories of {STEPS} steps agree with the recount");
}

/// Gives `None` if the chosen step has nothing to work on yet.
async fn take_step(run: &mut Run) -> Option<()> {
    match run.number(0..100) {
        0..30 => actions::log(run).await,
        30..32 => actions::race(run).await,
        32..34 => actions::retry(run).await,
        34..36 => actions::correct(run).await,
        36..39 => opportunities::track(run).await,
        39..45 => opportunities::correct(run).await,
        45..51 => experiments::start(run).await,
        51..56 => experiments::correct(run).await,
        56..61 => links::make(run).await,
        61..66 => links::correct(run).await,
        66..75 => links::click(run).await,
        75..82 => mending::merge(run).await,
        82..91 => mending::undo(run).await,
        91..94 => mending::forget_entry(run).await,
        94..95 => mending::forget_opportunity(run).await,
        95..96 => mending::forget_link(run).await,
        _ => run.let_time_pass(),
    }
}

async fn compare_all(run: &Run) {
    opportunities::compare(run).await;
    actions::compare(run).await;
    links::compare(run).await;
    experiments::compare(run).await;
    reports::compare(run).await;
    briefing::compare(run).await;
}

async fn imported_copy(app: &TestApp) -> TestApp {
    let copy = TestApp::new().await;
    copy.advance(app.app.now() - copy.app.now());
    import(&copy, &export(app, Format::Jsonl).await).await;
    copy
}
