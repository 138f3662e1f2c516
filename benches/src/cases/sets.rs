//! The named sets of cases.

/// Each set, with the sets or cases in it.
const SETS: &[(&str, &[&str])] = &[
    ("targets", &["seed", "qr", "svd", "sparse", "direct", "eigh", "krylov"]),
    (
        "seed",
        &[
            "rotg 32M pairs",
            "larfg 64M",
            "larfg 1024 x65536",
            "givens-qr 512x512",
            "ell 27pt-160",
            "upload 512MiB f32",
            "download 512MiB f32",
        ],
    ),
    (
        "qr",
        &[
            "gemm 4096",
            "qr 1024x1024",
            "qr 4096x4096",
            "qr 8192x8192",
            "qr 100000x128",
            "qr 1000000x32",
            "qr 8x8 x100000",
            "qr 32x32 x10000",
            "qr 128x128 x1000",
        ],
    ),
    (
        "svd",
        &[
            "svd 3x3 x1000000",
            "svd 8x8 x100000",
            "svd 16x16 x100000",
            "svd 32x32 x10000",
            "svd 64x64 x1000",
            "svd 128x128 x200",
            "svd 100000x128",
            "svd 1000000x32",
            "svd 256x256",
            "svd 1024x1024",
            "svd 4096x4096",
            "svdvals 4096x4096",
        ],
    ),
    ("sparse", &["spmv 27pt-160", "spmv 7pt-256", "spmv shuffled-160", "spmv rmat-22"]),
    ("direct", &["arithmetic", "factors", "pivoted"]),
    ("arithmetic", super::arithmetic::CASES),
    ("factors", super::direct::CASES),
    ("pivoted", super::pivoted::CASES),
    ("eigh", super::eigh::CASES),
    ("krylov", super::krylov::CASES),
    ("few", super::spectrum::CASES),
    (
        "extra",
        &[
            "gemm 2048 c32",
            "thin-q 4096x4096",
            "lstsq 32x8 x100000",
            "lstsq-qr 32x8 x100000",
            "lstsq 4096x4096",
            "lstsq-qr 4096x4096 f64",
            "pinv 4096x4096 f64",
            "streaming-qr 1000000x32 x10 f32",
            "streaming-qr 1000000x32 x100 f32",
            "qr 2048x2048 c32",
            "svd 33x33 x10000",
            "svd 100x100 x500 c32",
            "svd 1024x1024 c32",
            "svd-top64 4096x4096 f32",
            "svd-from-host 8x8 f32",
            "svd-from-host 32x32 f32",
            "svd-from-host 128x128 f32",
            "svd-from-host 1024x1024 f32",
            "svd-from-host 3x3 x1000 f32",
            "svd-from-host 3x3 x1000000 f32",
            "spmv 7pt-32 f32",
            "spmv 27pt-160 x8",
            "spmv 27pt-160 x8 row-major",
            "spmv-unsorted 27pt-160 f32",
        ],
    ),
    (
        "start",
        &[
            "first-svd 1024x1024 f32",
            "first-qr 2048x2048 f32",
            "first-qr 2048x2048 c32",
            "first-cholesky 2048x2048 f32",
            "first-lu 2048x2048 f32",
            "first-eigh 1024x1024 f32",
            "first-svds 125x122 x100 f32",
            "cached-svd 1024x1024 f32",
        ],
    ),
    (
        "accuracy",
        &[
            "hard-svd 3x3 x1000",
            "hard-svd 30x30 x100",
            "hard-svd 100000x31",
            "hard-svd 300x700",
            "hard-svd 1000x1000",
            "hard-qr 30x30 x100",
            "hard-qr 100000x31",
            "hard-qr 1000x1000",
            "hard-givens-qr 5000x2",
            "hard-givens-qr 300x300",
            "hard-lstsq 100000x31",
            "hard-lstsq 300x700",
            "hard-spmv rmat-16",
            "hard-rotg 1M pairs",
            "hard-larfg 1000 x1000",
            "hard-larfg 1M",
        ],
    ),
];

/// The sides of the square matrices in the set `sweep`, which shows the SVD's time against n.
const SWEEP: [usize; 22] =
    [2, 3, 4, 7, 8, 16, 17, 32, 33, 64, 65, 100, 128, 129, 200, 256, 333, 512, 777, 1024, 2049, 4096];

pub fn names() -> Vec<&'static str> {
    SETS.iter().map(|&(set, _)| set).chain(["sweep"]).collect()
}

/// The cases of a set. Any other name stands for itself.
pub fn members_of(name: &str) -> Vec<String> {
    match SETS.iter().find(|&&(set, _)| set == name) {
        Some((_, members)) => members.iter().flat_map(|member| members_of(member)).collect(),
        None if name == "sweep" => SWEEP.map(|n| format!("svd {n}x{n} f32")).into(),
        None => vec![name.to_owned()],
    }
}
