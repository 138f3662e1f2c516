//! The cases, one file for each area. To add a routine, write its function and list it in [`ROUTINES`].

mod arithmetic;
mod blas;
mod direct;
mod eigh;
mod hard;
mod householder;
mod krylov;
mod lstsq;
mod pivoted;
mod qr;
mod rotation;
mod sets;
mod sparse;
mod spectrum;
mod start;
mod svd;
mod transfer;

use std::iter::repeat;

use clap::ValueEnum;
use givens::{Batch, Complex, Device, Order};

use crate::Result;
use crate::accuracy::Host;
use crate::number::{Dtype, Number};
use crate::nvidia::Input;
use crate::run::CaseFunction;
use crate::shape::{Name, Shape};
use crate::timer::Timer;

/// A generic case function at each scalar, in the order of [`Dtype`].
macro_rules! each {
    ($($path:ident)::+) => {
        [$($path)::+::<f32>, $($path)::+::<f64>, $($path)::+::<Complex<f32>>, $($path)::+::<Complex<f64>>]
    };
}
use each;

/// A routine's name, the form of its size, and its function.
type Routine = (&'static str, &'static str, [CaseFunction; 4]);

fn routines() -> impl Iterator<Item = &'static Routine> {
    [
        ROUTINES,
        arithmetic::ROUTINES,
        direct::ROUTINES,
        pivoted::ROUTINES,
        eigh::ROUTINES,
        krylov::ROUTINES,
        spectrum::ROUTINES,
    ]
    .into_iter()
    .flatten()
}

const ROUTINES: &[Routine] = &[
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
    ("first-qr", "MxN [xCOUNT]", each!(start::qr)),
    ("first-lu", "N | MxN [xCOUNT]", each!(start::lu)),
    ("first-cholesky", "N [xCOUNT]", each!(start::cholesky)),
    ("first-eigh", "N [xCOUNT]", each!(start::eigh)),
    ("first-svd", "MxN [xCOUNT]", each!(start::svd)),
    ("first-svds", "MxN [xCOUNT]", each!(start::svd)),
    ("cached-svd", "MxN [xCOUNT]", each!(start::svd)),
    ("hard-svd", "MxN [xCOUNT] [row-major]", each!(hard::svd)),
    ("hard-qr", "MxN [xCOUNT] [row-major]", each!(hard::qr)),
    ("hard-givens-qr", "MxN [xCOUNT] [row-major]", each!(hard::qr)),
    ("hard-lstsq", "MxN [xCOUNT] [row-major]", each!(hard::lstsq)),
    ("hard-spmv", "PATTERN [xVECTORS] [row-major]", each!(sparse::product)),
    ("hard-rotg", "N pairs", each!(rotation::rotg)),
    ("hard-larfg", "N [xCOUNT]", each!(householder::larfg)),
];

pub struct Case {
    pub name: String,
    /// The set that was asked for, if the case came from one.
    pub set: Option<String>,
    pub dtype: Dtype,
    pub function: CaseFunction,
}

pub fn help() -> String {
    let routines: Vec<_> = routines().map(|(routine, size, _)| format!("  {routine} {size}")).collect();
    format!(
        "Sets: {}\n\nCases, each of which may end in a scalar:\n{}\n\nM and MiB stand for 2^20. \
         A PATTERN is 27pt-SIDE, 7pt-SIDE, shuffled-SIDE or rmat-SCALE.",
        sets::names().join(", "),
        routines.join("\n")
    )
}

/// The cases that `names` stand for, each at the scalar that it names or else at all of `dtypes`, and once.
pub fn choose(names: &[String], dtypes: &[Dtype]) -> Result<Vec<Case>> {
    let mut cases: Vec<Case> = Vec::new();
    for (asked, name) in names.iter().flat_map(|asked| repeat(asked).zip(sets::members_of(asked))) {
        let set = (*asked != name).then(|| asked.clone());
        let named =
            name.rsplit_once(' ').and_then(|(name, last)| Some((name, vec![Dtype::from_str(last, true).ok()?])));
        let (name, dtypes) = named.unwrap_or((&name, dtypes.to_vec()));
        let routine = Name::parse(name)?.routine;
        let found = routines().find(|&&(known, ..)| known == routine);
        let (.., functions) = found.ok_or_else(|| format!("{routine:?} is no routine; --help lists them"))?;
        for dtype in dtypes {
            if !cases.iter().any(|case| case.name == name && case.dtype == dtype) {
                cases.push(Case {
                    name: name.to_owned(),
                    set: set.clone(),
                    dtype,
                    function: functions[dtype as usize],
                });
            }
        }
    }
    Ok(cases)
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

    /// Times `call` on a [decoy](crate::random::decoy), and gives what it makes of these matrices in the same memory.
    fn time<R>(
        &self,
        gpu: &Device,
        timer: Timer,
        row_major: bool,
        mut call: impl FnMut(&Batch<T>) -> givens::Result<R>,
    ) -> Result<(f64, R)> {
        let mut input = self.decoy().upload(gpu, row_major)?;
        let ms = timer.time(|| call(&input))?.0;
        if row_major {
            input.write(Order::RowMajor, &self.row_major())?;
        } else {
            input.write(Order::ColumnMajor, &self.values)?;
        }
        Ok((ms, call(&input)?))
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
