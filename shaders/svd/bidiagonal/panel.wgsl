// What the two kernels of a step of xLABRD share.
//
// A panel leaves the trailing matrix as it is, and gathers its updates as A - left * right, a sum of terms of rank one.
// Each step adds two. In xLABRD's notation they are v y^H, from the left reflector, and x u^H, from the right one. Here the
// left vector is called u and the right one v, and v is kept without its scale, which goes into x.
//
// Each kernel needs an inner product with every term from the other. These arrive in `incoming`, as one partial sum from
// each of the other's workgroups.

@include("reduction/matrix")

// `panel_rows` sends at most PANEL_TERMS - 2 inner products, and in this slot the sum of squares of its column.
const SQUARES_SLOT = PANEL_TERMS - 1u;

// A thread loads one pack from every so many parts. The lanes that have the same pack add theirs up, which leaves SUM_SHARES.
const SUM_PACKS = PANEL_TERMS / PACK;
const SUM_SLICES = THREADS / SUM_PACKS;
const SUM_SHARES = THREADS / max(SUM_PACKS, LANES);

var<workgroup> sum_shares: array<array<Scalar, PANEL_TERMS>, SUM_SHARES>;

// The sum over the lanes that are a multiple of `distance` apart.
fn folded(own: Pack, distance: u32) -> array<Scalar, PACK> {
    var sum = own;
    @unroll for (var mask = LANES / 2u; mask > 0u; mask /= 2u) {
        if mask >= distance {
            @unroll for (var i = 0u; i < PACK * (1u + IS_COMPLEX); i++) { sum[i] += lane_xor_real(sum[i], mask); }
        }
    }
    return unpack(sum);
}

// A part that is past the end is loaded as the last one, and counts as 0.
fn part_added(sum: Pack, loaded: Pack, part: u32) -> Pack { return sum + select(Pack(), loaded, part < params.incoming_parts); }

fn load_incoming(part: u32, thread: u32) -> Pack {
    return incoming[at(params.incoming, member, 0u, min(part, params.incoming_parts - 1u)) / PACK + thread % SUM_PACKS];
}

// After a barrier, `incoming_sum` gives the totals.
fn share_incoming(own: Pack, thread: u32) {
    let sums = folded(own, SUM_PACKS);
    if thread % max(SUM_PACKS, LANES) < SUM_PACKS {
        @unroll for (var r = 0u; r < PACK; r++) { sum_shares[thread / max(SUM_PACKS, LANES)][thread % SUM_PACKS * PACK + r] = sums[r]; }
    }
}

fn incoming_sum(term: u32) -> Scalar {
    var sum = ZERO;
    @unroll for (var share = 0u; share < SUM_SHARES; share++) { sum = add(sum, sum_shares[share][term]); }
    return sum;
}
