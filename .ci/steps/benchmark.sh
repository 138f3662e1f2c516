# The benchmark's own tests, and one small case, whose result it checks.
without_faer=("${unoptimised[@]}" --package givens-bench --no-default-features)
cargo test "${without_faer[@]}"
cargo run "${without_faer[@]}" -- --warm-up 0 --no-peers "svd 5x3 x10 f32" | grep '"ms"'
