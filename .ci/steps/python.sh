# The package in python/: format, lints, types, our tests and NumPy's. The extended run also builds and installs the wheel.
#
# In one build with givens, PyO3 changes the features of once_cell and syn, and so rebuilds wgpu. Hence the two are built
# apart, givens as the step `test` builds it, and Clippy's driver both lints and compiles the extension.
# shellcheck source=/dev/null
. python/setup.sh
need_scratch
need_environment "$target/tools/python" --constraint .ci/requirements.txt mypy ruff --requirement python/tests/requirements.txt
shellcheck --external-sources python/{run,setup.sh}
cp Cargo.lock python
cargo fmt --manifest-path python/Cargo.toml --check
"$python" -m ruff check --no-cache python
"$python" -m ruff format --no-cache --check python
"$python" -m mypy --strict --cache-dir "$target/tools/python/cache" python/{package/givens,benchmarks,examples}

built=$(cargo test --locked --all-features --test cli --no-run --message-format json-render-diagnostics)
built+=$(PYO3_BUILD_EXTENSION_MODULE=1 PYO3_NO_PYTHON=1 cargo build --manifest-path python/Cargo.toml --package pyo3 \
    --config .ci/unoptimised.toml --target-dir "$target/unoptimised" --message-format json-render-diagnostics)
flags=(--edition 2024 -D warnings -W clippy::allow_attributes_without_reason -W clippy::undocumented_unsafe_blocks)
flags+=(-L "$target/debug/deps" -L "$target/unoptimised/debug/deps")
for name in bytemuck cudarc givens pyo3; do flags+=(--extern "$name=$(library_in "$built" $name)"); done

cp -r python/package/givens "$scratch"
CARGO_PKG_VERSION=$(cargo pkgid --manifest-path python/Cargo.toml | sed 's/.*[#@]//') \
    clippy-driver "${flags[@]}" python/src/lib.rs --crate-type cdylib -o "$scratch/givens/_native.abi3.so"
clippy-driver "${flags[@]}" python/benchmarks/overhead.rs --emit metadata --out-dir "$scratch"

export PYTHONPATH=$scratch
run_python_tests
"$python" python/benchmarks/compare.py 3x2 --seconds 0
"$python" python/benchmarks/spectrum.py rmat-5 -k 2 --seconds 0
extended || exit 0

# What a user gets, outside the checkout: the README's command, then the wheel and a git URL in fresh environments.
(cd "$scratch" && "$python" -m mypy.stubtest givens._native --allowlist <(echo givens._native.__all__))
unset PYTHONPATH
mkdir "$scratch/user" "$scratch/user/.cargo"
cp .ci/unoptimised.toml "$scratch/user/.cargo/config.toml"
commit_working_tree "$scratch/user/repository"
cd "$scratch/user" || exit

# Pip builds in a folder for temporary files, from which Cargo must find the configuration above.
export CARGO_TARGET_DIR=$target/unoptimised TMPDIR=$PWD PROFILE=dev MATURIN_PEP517_ARGS="--profile dev"
repository/python/run
need_environment from-wheel "$CARGO_TARGET_DIR"/wheels/givens-*.whl
"$python" "$root/python/examples/fit_and_compress.py"
need_environment from-git "git+file://$PWD/repository#subdirectory=python"
"$python" "$root/python/examples/fit_and_compress.py"
