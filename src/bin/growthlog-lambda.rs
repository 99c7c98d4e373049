//! The function: every route, one handler.

use growthlog::app::App;
use growthlog::settings::variable;
use growthlog::store::Store;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), lambda_http::Error> {
    growthlog::logs::start(std::io::stdout);
    let table = variable("GROWTHLOG_TABLE").ok_or("GROWTHLOG_TABLE is not set")?;
    growthlog::server::lambda::run(App::new(Store::in_lambda(&table)?, variable)?).await
}
