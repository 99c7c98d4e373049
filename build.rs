//! Links the function so that a cold start touches few pages. `docs/performance.md` says what each step saves.

use std::env;

/// `bench/run hot-code` writes it.
const HOT_CODE: &str = "hot-code.ld";

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-changed={HOT_CODE}");
    if variable("TARGET") != "x86_64-unknown-linux-gnu" {
        return;
    }
    // At a fixed address, a start need not patch 80,000 pointers, most of them in the time zone tables. The price is
    // that the function's own code, though not its heap, stack or libraries, is not randomised.
    link_function_with("-no-pie");

    // A call runs an eighth of the code, but left alone that lies on nearly every page. This puts it together.
    if variable("PROFILE") == "release" && !has_own_linker() {
        link_function_with(&format!("-T{}/{HOT_CODE}", variable("CARGO_MANIFEST_DIR")));
    }
}

/// A linker that the user has chosen, such as mold or gold, may not read linker scripts.
fn has_own_linker() -> bool {
    let flags = variable("CARGO_ENCODED_RUSTFLAGS");
    flags.contains("-fuse-ld") || flags.contains("--ld-path") || env::var_os("MOLD_PATH").is_some()
}

fn link_function_with(argument: &str) {
    println!("cargo::rustc-link-arg-bin=growthlog-lambda={argument}");
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}
