//! `givens devices`.

use givens::Device;
use serde_json::Value;

use crate::{Result, console, device};

#[derive(clap::Args)]
pub(crate) struct Devices {
    /// Print a JSON array, in the order of the indices
    #[arg(long)]
    json: bool,
}

impl Devices {
    pub(super) fn run(self) -> Result<()> {
        let devices = Device::list();
        if self.json {
            return console::print(format_args!("{:#}", devices.iter().map(device::to_json).collect::<Value>()));
        }
        if devices.is_empty() {
            // Its error says what to install.
            Device::new()?;
        }
        let mut numbered = devices.iter().enumerate();
        numbered.try_for_each(|(index, info)| console::print(format_args!("{index}: {}", device::describe(info))))
    }
}
