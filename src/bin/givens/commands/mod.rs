//! One module for each subcommand.

mod convert;
mod devices;

use crate::Result;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// List the devices, with their backend, f64 support and limits
    Devices(devices::Devices),

    /// Convert between Matrix Market and .npy, keeping every digit; needs no device
    Convert(convert::Convert),
}

impl Command {
    pub(crate) fn run(self) -> Result<()> {
        match self {
            Self::Devices(command) => command.run(),
            Self::Convert(command) => command.run(),
        }
    }
}
