//! The time of each kernel, for `GIVENS_PROFILE`.

use std::collections::BTreeMap;

use cudarc::driver::sys::{CUevent_flags, CUfunction_attribute as Attribute};

use super::driver::{Event, Stream, call};
use super::kernel::{Kernel, LaunchList};
use crate::Result;

/// Prints its table when dropped.
#[derive(Default)]
pub(super) struct Profile {
    /// By the kernel's id, so that each variant has a row.
    rows: BTreeMap<u64, Row>,
    events: Vec<Event>,
}

struct Row {
    name: &'static str,
    registers: i32,
    local_bytes: i32,
    launches: u64,
    milliseconds: f64,
}

impl Profile {
    /// Launches the list with an event between each two kernels, and waits for it. Needs the context to be current.
    pub(super) fn run(&mut self, stream: &Stream, list: &LaunchList<'_>) -> Result<()> {
        while self.events.len() <= list.launches().len() {
            self.events.push(Event::new(&stream.context, CUevent_flags::CU_EVENT_DEFAULT as u32)?);
        }
        self.events[0].record(stream)?;
        for (launch, end) in list.launches().iter().zip(&self.events[1..]) {
            list.launch(stream, launch, true)?;
            end.record(stream)?;
        }
        for (launch, events) in list.launches().iter().zip(self.events.windows(2)) {
            let row = self.rows.entry(launch.kernel.id).or_insert_with(|| Row::new(launch.kernel));
            row.launches += 1;
            row.milliseconds += f64::from(events[1].milliseconds_since(&events[0])?);
        }
        Ok(())
    }
}

impl Row {
    fn new(kernel: &Kernel) -> Self {
        let attribute = |attribute| {
            let mut value = 0;
            // SAFETY: the function is alive, and the driver writes one integer.
            call!(cuFuncGetAttribute(&mut value, attribute, kernel.function.0)).map_or(-1, |()| value)
        };
        Self {
            name: kernel.name,
            registers: attribute(Attribute::CU_FUNC_ATTRIBUTE_NUM_REGS),
            local_bytes: attribute(Attribute::CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES),
            launches: 0,
            milliseconds: 0.0,
        }
    }
}

impl Drop for Profile {
    fn drop(&mut self) {
        let mut rows: Vec<_> = self.rows.iter().collect();
        rows.sort_by(|(_, a), (_, b)| b.milliseconds.total_cmp(&a.milliseconds));
        eprintln!("kernel                          variant  launches    total ms     mean µs  registers  local bytes");
        for (id, Row { name, registers, local_bytes, launches, milliseconds }) in rows {
            let mean = 1e3 * milliseconds / *launches as f64;
            eprintln!(
                "{name:<32}{id:>7}{launches:>10}{milliseconds:>12.3}{mean:>12.2}{registers:>11}{local_bytes:>13}"
            );
        }
    }
}
