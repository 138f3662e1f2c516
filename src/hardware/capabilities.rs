//! The features and limits that a device's API grants to kernels.

/// The most workgroups that a launch has along y and z. Along x see [`Capabilities::max_groups`].
pub(crate) const MAX_GROUPS: usize = 65_535;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Capabilities {
    pub(crate) f64: bool,
    /// A power of two that divides every subgroup's size; 1 without subgroup operations.
    pub(crate) lanes: usize,
    /// Whether a repeated list of launches is replayed, which about halves the time of a short launch.
    pub(crate) replays_launches: bool,
    /// Whether the branches of a fork run with no barrier in common.
    pub(crate) has_streams: bool,
    /// Invocations in one workgroup.
    pub(crate) max_threads: usize,
    /// Workgroups along x in one launch.
    pub(crate) max_groups: usize,
    pub(crate) workgroup_bytes: usize,
    /// 0 without immediates.
    pub(crate) max_immediate_bytes: u32,
    pub(crate) max_binding_bytes: u64,
    pub(crate) max_buffer_bytes: u64,
}

impl Capabilities {
    /// What WebGPU promises of every device.
    pub(crate) const FLOOR: Self = Self {
        f64: false,
        lanes: 1,
        replays_launches: false,
        has_streams: false,
        max_threads: 256,
        max_groups: MAX_GROUPS,
        workgroup_bytes: 16 << 10,
        max_immediate_bytes: 0,
        max_binding_bytes: 128 << 20,
        max_buffer_bytes: 256 << 20,
    };

    /// What both have.
    pub(crate) fn limited_to(self, ceiling: Self) -> Self {
        Self {
            f64: self.f64 && ceiling.f64,
            lanes: self.lanes.min(ceiling.lanes),
            replays_launches: self.replays_launches && ceiling.replays_launches,
            has_streams: self.has_streams && ceiling.has_streams,
            max_threads: self.max_threads.min(ceiling.max_threads),
            max_groups: self.max_groups.min(ceiling.max_groups),
            workgroup_bytes: self.workgroup_bytes.min(ceiling.workgroup_bytes),
            max_immediate_bytes: self.max_immediate_bytes.min(ceiling.max_immediate_bytes),
            max_binding_bytes: self.max_binding_bytes.min(ceiling.max_binding_bytes),
            max_buffer_bytes: self.max_buffer_bytes.min(ceiling.max_buffer_bytes),
        }
    }
}
