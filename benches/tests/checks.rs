//! Every routine's check passes a right result, and fails one that is missing or stale.
//!
//! Only a debug build of the library can drop launches, so these fail under `--release`.

use std::collections::BTreeSet;
use std::process::Command;

use serde_json::Value;

/// Those whose timed calls launch kernels more than once.
const REPEATED: [&str; 29] = [
    "rotg 100 pairs",
    "larfg 50 x3",
    "givens-qr 6x4",
    "gemm 5x4x3",
    "qr 5x3 x10",
    "thin-q 5x3 x10",
    "streaming-qr 5x3 x2",
    "lstsq 5x3 x10",
    "lstsq-qr 5x3 x10",
    "pinv 5x3 x10",
    "svd 5x3 x10",
    "svd-from-host 5x3 x10",
    "svdvals 5x3 x10",
    "svd-top64 64x64",
    "ell 7pt-3",
    "sorted-ell 7pt-3",
    "spmv 7pt-3 x2 row-major",
    "spmv-unsorted 7pt-3",
    "map 5000",
    "column-sums 3000x7",
    "cholesky 5 x3",
    "lu 5 x3",
    "inv 3 x4",
    "qr-pivot 8x6 x5",
    "eigh 5 x20",
    "eigvalsh 5",
    "cg 7pt-3",
    "svds 7pt-3 x2",
    "eigsh 7pt-3 x2",
];

const HARD: [&str; 7] = [
    "hard-svd 5x3 x10",
    "hard-qr 5x3 x10",
    "hard-givens-qr 6x4",
    "hard-lstsq 5x3 x10",
    "hard-spmv 7pt-3",
    "hard-rotg 100 pairs",
    "hard-larfg 50 x3",
];

const FIRST: [&str; 7] = [
    "first-qr 5x3",
    "first-lu 3",
    "first-cholesky 3",
    "first-eigh 3",
    "first-svd 5x3",
    "first-svds 4x2",
    "cached-svd 5x3",
];

/// They launch nothing.
const TRANSFERS: [&str; 2] = ["upload 1000", "download 1000"];

fn benchmark() -> Command {
    Command::new(env!("CARGO_BIN_EXE_givens-bench"))
}

/// Runs the cases with these launches dropped, and requires that each line has `key`.
#[track_caller]
fn assert_each_has(key: &str, dropped: &str, cases: &[&str]) {
    let options = ["--dtype", "f32", "--backend", "wgpu", "--warm-up", "0", "--no-peers", "--no-faer"];
    let output = benchmark().args(options).args(cases).env("GIVENS_DROP_LAUNCHES", dropped).output().unwrap();
    let lines: Vec<Value> = serde_json::Deserializer::from_slice(&output.stdout).into_iter().flatten().collect();
    let log = String::from_utf8_lossy(&output.stderr);
    let having_key = lines.iter().filter(|line| line.get(key).is_some()).filter_map(|line| line["case"].as_str());
    assert_eq!(Vec::from_iter(having_key), cases, "{log}");
    assert_eq!(output.status.success(), key == "ms", "{log}");
}

#[test]
fn every_routine_is_listed_here() {
    let help = String::from_utf8(benchmark().arg("--help").output().unwrap().stdout).unwrap();
    let routines =
        help.lines().skip_while(|line| !line.starts_with("Cases")).skip(1).take_while(|line| !line.is_empty());
    let routine = |case: &str| case.split_whitespace().next().unwrap().to_owned();
    let listed = [&REPEATED[..], &HARD, &FIRST, &TRANSFERS].concat();
    assert_eq!(BTreeSet::from_iter(routines.map(routine)), listed.into_iter().map(routine).collect());
}

#[test]
fn right_results_pass() {
    assert_each_has("ms", "", &[&REPEATED[..], &HARD, &FIRST, &TRANSFERS].concat());
}

#[test]
fn missing_results_fail() {
    assert_each_has("error", "all", &[&REPEATED[..], &HARD, &FIRST].concat());
}

#[test]
fn stale_results_fail() {
    assert_each_has("error", "repeated", &[&REPEATED[..], &HARD].concat());
}
