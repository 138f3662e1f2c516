# shellcheck shell=bash disable=SC2034
# What every step starts with.
. scripts/setup.sh

# Cargo's arguments for a build that need not run fast.
unoptimised=(--locked --config .ci/unoptimised.toml --target-dir "$target/unoptimised")
