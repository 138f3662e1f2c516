// Exchange between neighbouring threads without a barrier.
//
// With threads numbered by `thread_index`, each aligned run of LANES lies in one subgroup. Without subgroups LANES is 1
// and these functions return their argument, so a kernel written in terms of LANES needs no second form.
// All threads that exchange must be active. A `width` is a constant power of two, at most LANES.

@if (LANES > 1u) {
    struct Invocation {
        @builtin(subgroup_id) subgroup: u32,
        @builtin(subgroup_size) size: u32,
        @builtin(subgroup_invocation_id) lane: u32,
    }

    var<private> own_lane: u32;

    // `local_invocation_index` has no promised relation to subgroups.
    fn thread_index(invocation: Invocation) -> u32 {
        own_lane = invocation.lane;
        return invocation.subgroup * invocation.size + invocation.lane;
    }

    // The value of thread `thread ^ mask`.
    fn lane_xor_real(x: Real, mask: u32) -> Real { return subgroupShuffleXor(x, mask); }
    fn lane_xor_bits(x: u32, mask: u32) -> u32 { return subgroupShuffleXor(x, mask); }

    // The value of thread `lane` in this thread's aligned run of `width`.
    fn lane_read_real(x: Real, lane: u32, width: u32) -> Real { return subgroupShuffle(x, (own_lane & ~(width - 1u)) | lane); }
    fn lane_read_bits(x: u32, lane: u32, width: u32) -> u32 { return subgroupShuffle(x, (own_lane & ~(width - 1u)) | lane); }
} @else {
    struct Invocation { @builtin(local_invocation_index) index: u32 }

    fn thread_index(invocation: Invocation) -> u32 { return invocation.index; }
    fn lane_xor_real(x: Real, mask: u32) -> Real { return x; }
    fn lane_xor_bits(x: u32, mask: u32) -> u32 { return x; }
    fn lane_read_real(x: Real, lane: u32, width: u32) -> Real { return x; }
    fn lane_read_bits(x: u32, lane: u32, width: u32) -> u32 { return x; }
}

// Every thread of an aligned run of `width` gets the same bits.
fn lanes_sum_real(x: Real, width: u32) -> Real {
    // Were a product fused into the first sum, the two partners would round differently.
    var sum = opaque(x);
    @unroll for (var mask = LANES / 2u; mask > 0u; mask /= 2u) {
        if mask < width { sum += lane_xor_real(sum, mask); }
    }
    return sum;
}

// For a whole warp, the PTX writer puts one instruction in place of this. `subgroupMax` is no substitute: on Vulkan,
// NVIDIA's driver 580 gave a single lane's value for it after a branch that only some lanes had taken.
fn lanes_max_bits(x: u32, width: u32) -> u32 {
    var largest = x;
    @unroll for (var mask = LANES / 2u; mask > 0u; mask /= 2u) {
        if mask < width { largest = max(largest, lane_xor_bits(largest, mask)); }
    }
    return largest;
}

@if (IS_COMPLEX) {
    fn lane_xor(x: Scalar, mask: u32) -> Scalar { return from_parts(lane_xor_real(re(x), mask), lane_xor_real(im(x), mask)); }
    fn lane_read(x: Scalar, lane: u32, width: u32) -> Scalar {
        return from_parts(lane_read_real(re(x), lane, width), lane_read_real(im(x), lane, width));
    }
    fn lanes_sum(x: Scalar, width: u32) -> Scalar { return from_parts(lanes_sum_real(re(x), width), lanes_sum_real(im(x), width)); }
} @else {
    fn lane_xor(x: Scalar, mask: u32) -> Scalar { return lane_xor_real(x, mask); }
    fn lane_read(x: Scalar, lane: u32, width: u32) -> Scalar { return lane_read_real(x, lane, width); }
    fn lanes_sum(x: Scalar, width: u32) -> Scalar { return lanes_sum_real(x, width); }
}
