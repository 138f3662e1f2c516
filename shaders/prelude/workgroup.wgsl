// Reductions over a whole workgroup of THREADS, a power of two. Every thread calls them, in uniform control flow, with
// its `thread_index`, and gets the same bits.

const TEAM_LANES = min(LANES, THREADS);
const TEAMS = THREADS / TEAM_LANES;
const LAST_LEVEL = min(TEAMS, TEAM_LANES);

var<workgroup> team_sums: array<Scalar, TEAMS>;
var<workgroup> team_maxima: array<u32, TEAMS>;

fn workgroup_sum(x: Scalar, thread: u32) -> Scalar {
    var sum = lanes_sum(x, TEAM_LANES);
    @if (TEAMS > 1u) {
        if thread % TEAM_LANES == 0u { team_sums[thread / TEAM_LANES] = sum; }
        workgroupBarrier();
        @unroll for (var half = TEAMS / 2u; half >= LAST_LEVEL; half /= 2u) {
            if thread < half { team_sums[thread] = add(team_sums[thread], team_sums[thread + half]); }
            workgroupBarrier();
        }
        sum = lanes_sum(team_sums[thread % LAST_LEVEL], LAST_LEVEL);
        workgroupBarrier();
    }
    return sum;
}

fn workgroup_sum_real(x: Real, thread: u32) -> Real { return re(workgroup_sum(from_real(x), thread)); }

fn workgroup_max_bits(x: u32, thread: u32) -> u32 {
    var largest = lanes_max_bits(x, TEAM_LANES);
    @if (TEAMS > 1u) {
        if thread % TEAM_LANES == 0u { team_maxima[thread / TEAM_LANES] = largest; }
        workgroupBarrier();
        @unroll for (var half = TEAMS / 2u; half >= LAST_LEVEL; half /= 2u) {
            if thread < half { team_maxima[thread] = max(team_maxima[thread], team_maxima[thread + half]); }
            workgroupBarrier();
        }
        largest = lanes_max_bits(team_maxima[thread % LAST_LEVEL], LAST_LEVEL);
        workgroupBarrier();
    }
    return largest;
}
