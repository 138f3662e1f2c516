# Every single-precision shader variant, through Chrome's WGSL compiler.
have npm || apt_install nodejs npm
export GIVENS_TINT=$target/tools/tint
npm install --silent --no-audit --no-fund --prefix "$GIVENS_TINT" webgpu@0.6.2
scripts/test --lib -- --ignored --exact kernel::tests::tint_accepts_every_single_precision_variant
