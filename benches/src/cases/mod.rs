//! The cases, one file for each area. To add a routine, write its function and list it in [`ROUTINES`].

mod blas;
mod householder;
mod lstsq;
mod qr;
mod rotation;
mod sparse;
mod svd;
mod transfer;

use clap::ValueEnum;
use givens::{Batch, Complex, Device};

use crate::Result;
use crate::accuracy::Host;
use crate::number::{Dtype, Number};
use crate::nvidia::Input;
use crate::run::CaseFunction;
use crate::shape::{Name, Shape};

/// A generic case function at each scalar, in the order of [`Dtype`].
macro_rules! each {
    ($($path:ident)::+) => {
        [$($path)::+::<f32>, $($path)::+::<f64>, $($path)::+::<Complex<f32>>, $($path)::+::<Complex<f64>>]
    };
}

/// Each routine's name, the form of its size, and its function.
const ROUTINES: &[(&str, &str, [CaseFunction; 4])] = &[
    ("upload", "BYTES", each!(transfer::upload)),
    ("download", "BYTES", each!(transfer::download)),
    ("rotg", "N pairs", each!(rotation::rotg)),
    ("larfg", "N [xCOUNT]", each!(householder::larfg)),
    ("givens-qr", "MxN [xCOUNT] [row-major]", each!(rotation::givens_qr)),
    ("gemm", "N | MxNxK [xCOUNT] [row-major]", each!(blas::gemm)),
    ("qr", "MxN [xCOUNT] [row-major]", each!(qr::factor)),
    ("thin-q", "MxN [xCOUNT] [row-major]", each!(qr::thin_q)),
    ("streaming-qr", "MxN [xBLOCKS] [row-major]", each!(qr::streaming)),
    ("lstsq", "MxN [xCOUNT] [row-major]", each!(lstsq::solve)),
    ("lstsq-qr", "MxN [xCOUNT] [row-major]", each!(lstsq::solve)),
    ("pinv", "MxN [xCOUNT] [row-major]", each!(lstsq::invert)),
    ("svd", "MxN [xCOUNT] [row-major]", each!(svd::thin)),
    ("svd-from-host", "MxN [xCOUNT]", each!(svd::from_host)),
    ("svdvals", "MxN [xCOUNT] [row-major]", each!(svd::values)),
    ("svd-top64", "MxN [xCOUNT] [row-major]", each!(svd::top)),
    ("ell", "PATTERN", each!(sparse::product)),
    ("sorted-ell", "PATTERN", each!(sparse::product)),
    ("spmv", "PATTERN [xVECTORS] [row-major]", each!(sparse::product)),
    ("spmv-unsorted", "PATTERN", each!(sparse::product)),
];

/// Each set, with the sets or cases in it.
const SETS: &[(&str, &[&str])] = &[
    ("targets", &["seed", "qr", "svd", "sparse"]),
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
    (
        "extra",
        &[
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
            "svd 1024x1024 c32",
            "svd-top64 4096x4096 f32",
            "svd-from-host 8x8 f32",
            "svd-from-host 32x32 f32",
            "svd-from-host 128x128 f32",
            "svd-from-host 1024x1024 f32",
            "svd-from-host 3x3 x1000 f32",
            "svd-from-host 3x3 x1000000 f32",
            "spmv 27pt-160 x8",
            "spmv-unsorted 27pt-160 f32",
        ],
    ),
];

/// The sides of the square matrices in the set `sweep`, which shows the SVD's time against n.
const SWEEP: [usize; 22] =
    [2, 3, 4, 7, 8, 16, 17, 32, 33, 64, 65, 100, 128, 129, 200, 256, 333, 512, 777, 1024, 2049, 4096];

pub struct Case {
    pub name: String,
    pub dtype: Dtype,
    pub function: CaseFunction,
}

pub fn help() -> String {
    let sets: Vec<_> = SETS.iter().map(|&(set, _)| set).chain(["sweep"]).collect();
    let routines: Vec<_> = ROUTINES.iter().map(|(routine, size, _)| format!("  {routine} {size}")).collect();
    format!(
        "Sets: {}\n\nCases, each of which may end in a scalar:\n{}\n\nM and MiB stand for 2^20. \
         A PATTERN is 27pt-SIDE, 7pt-SIDE, shuffled-SIDE or rmat-SCALE.",
        sets.join(", "),
        routines.join("\n")
    )
}

/// The cases that `names` stand for, each at the scalar that it names or else at all of `dtypes`, and once.
pub fn choose(names: &[String], dtypes: &[Dtype]) -> Result<Vec<Case>> {
    let mut cases: Vec<Case> = Vec::new();
    for name in names.iter().flat_map(|name| members_of(name)) {
        let named =
            name.rsplit_once(' ').and_then(|(name, last)| Some((name, vec![Dtype::from_str(last, true).ok()?])));
        let (name, dtypes) = named.unwrap_or((&name, dtypes.to_vec()));
        let routine = Name::parse(name)?.routine;
        let found = ROUTINES.iter().find(|&&(known, ..)| known == routine);
        let (.., functions) = found.ok_or_else(|| format!("{routine:?} is no routine; --help lists them"))?;
        for dtype in dtypes {
            if !cases.iter().any(|case| case.name == name && case.dtype == dtype) {
                cases.push(Case { name: name.to_owned(), dtype, function: functions[dtype as usize] });
            }
        }
    }
    Ok(cases)
}

fn members_of(name: &str) -> Vec<String> {
    match SETS.iter().find(|&&(set, _)| set == name) {
        Some((_, members)) => members.iter().flat_map(|member| members_of(member)).collect(),
        None if name == "sweep" => SWEEP.map(|n| format!("svd {n}x{n} f32")).into(),
        None => vec![name.to_owned()],
    }
}

impl<T: Number> Host<T> {
    /// The same matrices on the device, stored in either order.
    fn upload(&self, gpu: &Device, row_major: bool) -> givens::Result<Batch<T>> {
        let Shape { rows, cols, count } = self.shape;
        if row_major {
            Batch::from_row_major(gpu, count, rows, cols, &self.row_major())
        } else {
            Batch::from_column_major(gpu, count, rows, cols, &self.values)
        }
    }

    fn download(batch: &givens::ArrayRef<T, 3>) -> givens::Result<Self> {
        let [count, rows, cols] = batch.shape();
        Ok(Self { shape: Shape { rows, cols, count }, values: batch.read_column_major()? })
    }

    /// What NVIDIA's libraries are given.
    fn input(&self) -> Input<'_> {
        Input { dtype: T::DTYPE, shape: self.shape, bytes: bytemuck::cast_slice(&self.values) }
    }
}
