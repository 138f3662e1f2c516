// Finds the z whose secular equation has exactly the computed roots by Löwner's formula. As Gu and Eisenstat showed,
// that makes the vectors orthogonal however close the roots are. This also sorts the new values.

@include("divide/gaps")
@include("divide/table")

// Returns the place of the value of this index in its block.
fn refit(index: u32) -> u32 {
    let block = block_of(index);
    let pole = cell(index, POLE);
    let value = cell(index, VALUE);
    let z = cell(index, Z);

    // Each root is paired with its own pole, so that no partial product strays far from 1.
    var product = Real(1.0);
    var own_gap = Real(0.0);
    var rank = 0u;
    for (var first = block.start; first < block.end; first += STRIDE * TEAM) {
        @unroll for (var i = 0u; i < STRIDE; i++) {
            let other = min(nth(first, i), block.end - 1u);
            let exists = nth(first, i) < block.end;
            let other_value = cell(other, VALUE);
            @if (IS_TRIDIAGONAL) { let is_ahead = other_value < value; } @else { let is_ahead = other_value > value; }
            // Ties keep their order, which leaves the null vector of a block that lacks its last row at the end.
            if exists && (is_ahead || (other_value == value && other < index)) { rank++; }

            let is_root = exists && z != 0.0 && cell(other, WEIGHT) > 0.0;
            let root_gap = gap_between(cell(other, ORIGIN), pole) + cell(other, SHIFT);
            let pole_gap = gap_between(cell(other, POLE), pole);
            own_gap = select(own_gap, root_gap, is_root && pole_gap == 0.0);
            product *= select(Real(1.0), opaque(divide(root_gap, pole_gap)), is_root && pole_gap != 0.0);
        }
    }
    @unroll for (var mask = TEAM / 2u; mask > 0u; mask /= 2u) {
        product *= lane_xor_real(product, mask);
        rank += lane_xor_bits(rank, mask);
    }
    let exact_weight = product * lanes_sum_real(own_gap, TEAM);

    set_cell(index, EXACT_Z, select(Real(0.0), z * root(divide(exact_weight, cell(index, CLUSTER_WEIGHT))), z != 0.0));
    return rank;
}
