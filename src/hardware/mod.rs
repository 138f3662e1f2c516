//! What a device is: its hardware, which decides how fast a kernel runs, and the limits of its API, which decide
//! whether it runs at all.

mod capabilities;
mod families;
mod info;

use std::ops::RangeInclusive;

pub(crate) use capabilities::{Capabilities, MAX_GROUPS};
pub(crate) use families::Vendor;
pub use info::{BackendKind, DeviceInfo, DeviceKind};

use crate::scalar::Element;
use crate::{Error, Result};

/// The description of a GPU from which all block sizes, kernel variants and switch points are derived.
///
/// A device gets its own from what the driver tells, and the rest from a table of GPU families. Where that is off,
/// correct it with [`DeviceBuilder::hardware`](crate::DeviceBuilder::hardware). Any description gives right results,
/// though not the same bits.
///
/// ```
/// let described = givens::Device::list()[0].hardware().with_processors(40);
/// let gpu = givens::Device::builder().index(0).hardware(described).build()?;
/// assert_eq!(gpu.info().hardware().processors(), 40);
/// # Ok::<(), givens::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Hardware {
    pub(crate) family: &'static str,
    pub(crate) processors: usize,
    pub(crate) processor_registers: usize,
    pub(crate) thread_registers: usize,
    /// How many entries the family's compiler keeps in these registers without spilling, in percent of NVIDIA's.
    pub(crate) register_yield: usize,
    pub(crate) subgroup_sizes: [usize; 2],
    pub(crate) workgroup_bytes: usize,
    pub(crate) cache_bytes: usize,
    pub(crate) f32_rate: usize,
    pub(crate) f64_slowdown: Option<usize>,
    pub(crate) matrix_instructions: &'static [MatrixInstruction],
}

/// An instruction with which one subgroup adds the product of an m × k and a k × n matrix to an m × n one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct MatrixInstruction {
    scalar: &'static str,
    shape: [usize; 3],
    /// How many times longer one of its multiply-adds takes than a plain one in f32.
    slowdown: usize,
}

impl MatrixInstruction {
    /// The one that `prelude/tensor.wgsl` stands for.
    pub(crate) const F64: Self = Self { scalar: "f64", shape: [16, 8, 4], slowdown: 1 };
    #[cfg(feature = "cuda")]
    pub(crate) const SLOW_F64: Self = Self { slowdown: 2, ..Self::F64 };

    /// The type of the entries, such as `f64`.
    pub fn scalar(&self) -> &str {
        self.scalar
    }

    /// m, n and k.
    pub fn shape(&self) -> [usize; 3] {
        self.shape
    }
}

impl Hardware {
    /// A typical member of a family: `h100`, `geforce`, `rdna`, `gcn`, `apple`, `intel`, `cpu` or `unknown`.
    pub fn of_family(name: &str) -> Result<Self> {
        families::ALL.into_iter().find(|hardware| name.eq_ignore_ascii_case(hardware.family)).ok_or_else(|| {
            let known = families::ALL.map(|hardware| hardware.family).join(", ");
            Error::invalid("hardware", format!("{name:?} is none of {known}"))
        })
    }

    /// The family that the description started from.
    pub fn family(&self) -> &str {
        self.family
    }

    /// How many processors run workgroups side by side: NVIDIA's multiprocessors, AMD's compute units, or Apple's and
    /// Intel's GPU cores.
    pub fn processors(&self) -> usize {
        self.processors
    }

    /// The 32-bit registers that the threads on one processor share.
    pub fn processor_registers(&self) -> usize {
        self.processor_registers
    }

    /// The most 32-bit registers that one thread can have.
    pub fn thread_registers(&self) -> usize {
        self.thread_registers
    }

    /// The sizes that a subgroup may have.
    pub fn subgroup_sizes(&self) -> RangeInclusive<usize> {
        self.subgroup_sizes[0]..=self.subgroup_sizes[1]
    }

    /// The bytes of shared memory that one workgroup may use.
    pub fn workgroup_bytes(&self) -> usize {
        self.workgroup_bytes
    }

    /// The bytes of the last cache before device memory.
    pub fn cache_bytes(&self) -> usize {
        self.cache_bytes
    }

    /// The f32 multiply-adds that one processor does in a nanosecond, at its peak.
    pub fn f32_rate(&self) -> usize {
        self.f32_rate
    }

    /// How many times longer a multiply-add takes in f64, if there is f64.
    pub fn f64_slowdown(&self) -> Option<usize> {
        self.f64_slowdown
    }

    /// The matrix instructions that kernels can use through the device's API.
    pub fn matrix_instructions(&self) -> &[MatrixInstruction] {
        self.matrix_instructions
    }
}

/// Corrections. [`DeviceBuilder::build`](crate::DeviceBuilder::build) refuses a value that no GPU could have.
#[expect(missing_docs, reason = "each sets what the method of that name returns")]
impl Hardware {
    #[must_use]
    pub fn with_processors(self, processors: usize) -> Self {
        Self { processors, ..self }
    }

    #[must_use]
    pub fn with_processor_registers(self, processor_registers: usize) -> Self {
        Self { processor_registers, ..self }
    }

    #[must_use]
    pub fn with_thread_registers(self, thread_registers: usize) -> Self {
        Self { thread_registers, ..self }
    }

    #[must_use]
    pub fn with_subgroup_sizes(self, sizes: RangeInclusive<usize>) -> Self {
        Self { subgroup_sizes: sizes.into_inner().into(), ..self }
    }

    #[must_use]
    pub fn with_workgroup_bytes(self, workgroup_bytes: usize) -> Self {
        Self { workgroup_bytes, ..self }
    }

    #[must_use]
    pub fn with_cache_bytes(self, cache_bytes: usize) -> Self {
        Self { cache_bytes, ..self }
    }

    #[must_use]
    pub fn with_f32_rate(self, f32_rate: usize) -> Self {
        Self { f32_rate, ..self }
    }

    #[must_use]
    pub fn with_f64_slowdown(self, f64_slowdown: Option<usize>) -> Self {
        Self { f64_slowdown, ..self }
    }

    /// Leaves the device's matrix instructions unused.
    #[must_use]
    pub fn without_matrix_instructions(self) -> Self {
        Self { matrix_instructions: &[], ..self }
    }
}

impl Hardware {
    /// Refuses the values for which the tunings are not defined.
    pub(crate) fn validate(&self) -> Result<()> {
        let [smallest, largest] = self.subgroup_sizes;
        let ranges = [
            ("processors", self.processors, 1..=4096),
            ("processor_registers", self.processor_registers, 16..=1 << 20),
            ("thread_registers", self.thread_registers, 16..=512),
            ("the smallest subgroup size", smallest, 1..=128),
            ("the largest subgroup size", largest, smallest..=128),
            ("workgroup_bytes", self.workgroup_bytes, Capabilities::FLOOR.workgroup_bytes..=1 << 24),
            ("cache_bytes", self.cache_bytes, 1 << 10..=1 << 31),
            ("f32_rate", self.f32_rate, 1..=1 << 16),
            ("f64_slowdown", self.f64_slowdown.unwrap_or(1), 1..=1024),
        ];
        let problem = match ranges.into_iter().find(|(_, value, range)| !range.contains(value)) {
            Some((name, value, range)) => {
                format!("{name} is {value}, but must be {} to {}", range.start(), range.end())
            }
            None if !smallest.is_power_of_two() => format!("the subgroup size {smallest} is not a power of two"),
            None => return Ok(()),
        };
        Err(Error::invalid("hardware", problem))
    }

    /// Whether a processor keeps a whole workgroup in its registers, and runs one subgroup while another waits for
    /// memory. A CPU core does not: it runs one subgroup to its end, and unrolled code only spills there.
    pub(crate) fn keeps_workgroups_in_registers(&self) -> bool {
        self.thread_registers >= 64 && self.processor_registers >= 64 * Capabilities::FLOOR.max_threads
    }

    /// FXC takes minutes to compile the variants that unroll their loops over many registers, so it gets the short ones.
    pub(crate) fn behind_fxc(self) -> Self {
        Self { thread_registers: 32, ..self }
    }

    /// The time of a multiply-add in the f64 matrix instruction, if there is one, as a multiple of a plain one in f32.
    pub(crate) fn f64_matrix_cost(&self) -> Option<usize> {
        let instruction = self.matrix_instructions.iter().find(|instruction| instruction.scalar == "f64")?;
        // Some cards have the instruction, and all their f64 arithmetic throttled.
        Some(instruction.slowdown.max(self.f64_slowdown? / 2))
    }

    /// The time of a multiply-add of this element, as a multiple of that in f32.
    pub(crate) fn cost_of(&self, element: Element) -> usize {
        let real_cost = if element.is_double() { self.f64_slowdown.unwrap_or(1) } else { 1 };
        if element.is_complex() { 4 * real_cost } else { real_cost }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_family_is_valid_and_found_by_its_name() {
        for hardware in families::ALL {
            assert_eq!(hardware.validate(), Ok(()));
            assert_eq!(Hardware::of_family(&hardware.family.to_uppercase()), Ok(hardware));
        }
        assert!(Hardware::of_family("voodoo").unwrap_err().to_string().contains("\"voodoo\" is none of h100, geforce"));
    }

    #[test]
    fn an_impossible_value_is_named() {
        let hardware = Hardware::of_family("rdna").unwrap();
        for (wrong, words) in [
            (hardware.with_processors(0), "processors is 0"),
            (hardware.with_workgroup_bytes(1024), "must be 16384 to"),
            (hardware.with_subgroup_sizes(24..=32), "24 is not a power of two"),
        ] {
            let error = wrong.validate().unwrap_err().to_string();
            assert!(error.contains(words), "{error}");
        }
    }
}
