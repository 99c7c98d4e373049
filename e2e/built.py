"""Where `cargo test` has put the binaries."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILT = ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "debug"
BINARY = BUILT / "growthlog"
