//! The function: every route, one handler.

use std::process::ExitCode;

use growthlog::app::App;
use growthlog::settings::variable;
use growthlog::store::Store;

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    growthlog::logs::start(std::io::stdout);
    let Err(error) = run().await else { return ExitCode::SUCCESS };
    tracing::error!(cause = error.to_string(), "the function stopped");
    ExitCode::FAILURE
}

async fn run() -> Result<(), lambda_http::Error> {
    let table = variable("GROWTHLOG_TABLE").ok_or("GROWTHLOG_TABLE is not set")?;
    growthlog::server::lambda::run(App::new(Store::in_lambda(&table)?, variable)?).await
}
