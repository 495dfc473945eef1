#!/usr/bin/env bash
# Uses the last commit as others would: as a lean dependency, as a package, and by `cargo install --git`.
set -euo pipefail
repository="$(cd "$(dirname "$0")/.." && pwd)"
folder="$(mktemp -d)"
trap 'rm -rf "$folder"' EXIT
export CARGO_TARGET_DIR="$repository/target"
# Nothing here is timed, so nothing needs optimising.
export CARGO_PROFILE_DEV_OPT_LEVEL=0 CARGO_PROFILE_DEV_DEBUG=false

cd "$folder"
cargo new -q game
cp "$repository/examples/minimal.rs" game/src/main.rs
(cd game && cargo add -q throng --git "file://$repository" --no-default-features && cargo run -q)
if (cd game && cargo tree) | grep -E 'macroquad|egui|clap|indicatif|tiled'; then
    echo "the lean library has parts of the program" >&2
    exit 1
fi

cargo package -q --locked --manifest-path "$repository/Cargo.toml"
tar xf "$CARGO_TARGET_DIR"/package/throng-*.crate
cargo install -q --debug --locked --root from-package --path throng-*/
cargo install -q --debug --locked --root from-git --git "file://$repository" throng
for root in from-package from-git; do
    "$root/bin/throng" run station --seconds 2
done
