// Two sums at once over a workgroup of THREADS, a power of two, with one barrier where there are subgroups.

const SUM_LANES = min(LANES, THREADS);
const SUM_TEAMS = THREADS / SUM_LANES;
const SUM_TERMS = min(SUM_TEAMS, 16u);

var<workgroup> team_pairs: array<vec2<Real>, SUM_TEAMS>;

// Every thread gets the same bits. Another barrier must come between two calls.
fn workgroup_pair_sum(own: vec2<Real>, thread: u32) -> vec2<Real> {
    let of_team = vec2(lanes_sum_real(own.x, SUM_LANES), lanes_sum_real(own.y, SUM_LANES));
    if thread % SUM_LANES == 0u { team_pairs[thread / SUM_LANES] = of_team; }
    workgroupBarrier();
    @if (SUM_TEAMS > SUM_TERMS) {
        if thread < SUM_TERMS {
            var sum = vec2<Real>();
            @unroll for (var first = 0u; first < SUM_TEAMS; first += SUM_TERMS) { sum += team_pairs[first + thread]; }
            team_pairs[thread] = sum;
        }
        workgroupBarrier();
    }
    var terms: array<vec2<Real>, SUM_TERMS>;
    @unroll for (var i = 0u; i < SUM_TERMS; i++) { terms[i] = team_pairs[i]; }
    @unroll for (var half = SUM_TERMS / 2u; half > 0u; half /= 2u) {
        @unroll for (var i = 0u; i < half; i++) { terms[i] += terms[i + half]; }
    }
    return vec2(opaque(terms[0].x), opaque(terms[0].y));
}
