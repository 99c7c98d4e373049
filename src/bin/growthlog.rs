//! The same routes on this machine, and the operator's commands.

/// With the system's allocator, a quarter of an import's time goes to allocating.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    growthlog::cli::main()
}
