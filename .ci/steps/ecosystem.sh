# The programs that share a device with burn, egui and candle. They check their own results.
ecosystem=(--locked --manifest-path ecosystem/Cargo.toml --target-dir "$target/ecosystem")
# Clippy's driver lints as it builds, which spares a second pass over burn.
export RUSTC_WORKSPACE_WRAPPER=clippy-driver
cargo run "${ecosystem[@]}" --features burn,egui --bin burn
cargo run "${ecosystem[@]}" --features burn,egui --bin egui
if command -v nvcc >/dev/null && nvidia-smi >/dev/null 2>&1; then
    cargo run "${ecosystem[@]}" --features candle --bin candle
else
    say "skipped: the candle program needs an NVIDIA GPU and the CUDA toolkit"
fi
