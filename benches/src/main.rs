//! Times givens beside cuSOLVER, cuBLAS, cuSPARSE and faer, and checks every result that it times.

mod accuracy;
mod cases;
mod cpu;
mod fresh;
mod number;
mod nvidia;
mod patterns;
mod random;
mod run;
mod samples;
mod shape;
mod timer;
mod turns;

use std::process::ExitCode;
use std::time::{Duration, Instant};

use clap::Parser;
use givens::{BackendKind, Device};

use crate::number::Dtype;
use crate::nvidia::Nvidia;
use crate::run::{Bench, Run};
use crate::shape::Name;

type Result<T, E = Box<dyn std::error::Error>> = std::result::Result<T, E>;

/// Times givens beside cuSOLVER, cuBLAS, cuSPARSE and faer.
///
/// Writes one JSON object a line to standard output, and a readable line to standard error. Exits with 1 if a case of
/// ours failed or gave a wrong result.
#[derive(Parser)]
#[command(after_help = cases::help())]
struct Options {
    /// Sets or cases, such as: seed "svd 33x33 x1000" "qr 1000x200 row-major c32"
    #[arg(default_value = "targets")]
    cases: Vec<String>,
    /// The scalars of the cases that name none
    #[arg(short, long, value_delimiter = ',', default_value = "f32,f64")]
    dtype: Vec<Dtype>,
    /// wgpu, cuda or both [default: those that open]
    #[arg(short, long, value_delimiter = ',')]
    backend: Vec<BackendKind>,
    /// Seconds of warm-up before each timing, in which a GPU's clocks rise
    #[arg(short, long, default_value = "0.7", value_parser = parse_seconds)]
    warm_up: Duration,
    /// Leave out NVIDIA's libraries
    #[arg(long)]
    no_peers: bool,
    /// Leave out faer
    #[arg(long)]
    no_faer: bool,
    /// Print the cases instead of running them
    #[arg(long)]
    list: bool,
    /// Make a case's first call in this process, on the input of this seed
    #[arg(long, hide = true)]
    first_call: Option<u64>,
}

fn parse_seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.ok_or_else(|| "not a number of seconds".to_owned())
}

fn main() -> ExitCode {
    match run_all(&Options::parse()) {
        Ok(0) => return ExitCode::SUCCESS,
        Ok(failures) => eprintln!("{failures} measurements failed"),
        Err(error) => eprintln!("error: {error}"),
    }
    ExitCode::FAILURE
}

/// The number of failures.
fn run_all(options: &Options) -> Result<usize> {
    let chosen = cases::choose(&options.cases, &options.dtype)?;
    if options.list {
        chosen.iter().for_each(|case| println!("{} {}", case.name, case.dtype.name()));
        return Ok(0);
    }
    turns::join()?;
    let load_peers = || Nvidia::load().inspect_err(|error| eprintln!("no NVIDIA peers: {error}")).ok();
    let start = Instant::now();
    let bench = Bench {
        devices: open_devices(&options.backend)?,
        opening: start.elapsed(),
        first_call: options.first_call,
        nvidia: (!options.no_peers).then(load_peers).flatten(),
        faer: cfg!(feature = "faer") && !options.no_faer,
        warm_up: options.warm_up,
    };
    let mut failures = 0;
    for case in &chosen {
        failures += Run::new(&bench, Name::parse(&case.name)?, case.dtype).perform(case)?;
    }
    Ok(failures)
}

fn open_devices(asked: &[BackendKind]) -> Result<Vec<Device>> {
    let mut devices = Vec::new();
    for &backend in if asked.is_empty() { &[BackendKind::Wgpu, BackendKind::Cuda] } else { asked } {
        match Device::builder().backend(backend).build() {
            Ok(device) => devices.push(device),
            Err(error) if asked.is_empty() => eprintln!("no {backend} backend: {error}"),
            Err(error) => return Err(error.into()),
        }
    }
    devices.iter().for_each(|device| eprintln!("{}: {}", device.info().backend(), device.info()));
    if devices.is_empty() { Err("no backend opens".into()) } else { Ok(devices) }
}
