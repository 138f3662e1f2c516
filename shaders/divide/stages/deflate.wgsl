// Deflation: sets up the secular equation of each block, as xLASD2 and xLAED2 do, but with no sorting and no rotations.
//
// Rounding the children's values to multiples of EPSILON is a backward error of half that, after which two poles are
// either equal or safely apart. Equal ones form a cluster, which enters the equation once, with their joint weight.
//
// The kernel gives `band`, `child_value` and `child_edge`.

@include("divide/table")
@include("reduction/bands")

// The nearest multiple of EPSILON, which a value from 1 up is already. Adding 1 rounds the others, where `round` would
// leave a large f64 as it is on lavapipe with subgroups of 16.
fn rounded(size: Real) -> Real { return opaque(select(size, opaque(size + Real(1.0)) - Real(1.0), size < Real(1.0))); }

fn pole_of(index: u32) -> Real {
    let value = opaque(child_value(index));
    @if (IS_TRIDIAGONAL) { return select(rounded(abs(value)), -rounded(abs(value)), value < 0.0); } @else { return rounded(value); }
}

// What joins the children has two entries: the row of a bidiagonal matrix, or the vector of a tridiagonal one's term of rank
// one. They meet the last row of the first child's vectors, and the first row of the second's.
fn z_of(index: u32, block: Block) -> Real {
    let joint = joint_of(block);
    if joint >= params.order { return Real(0.0); }
    let is_second = index >= block.middle;
    let edge = child_edge(index, block, is_second);
    @if (IS_TRIDIAGONAL) {
        let coupling = band(joint, OFF_DIAGONAL);
        let z = root(max(abs(coupling), EPSILON)) * select(edge, -edge, is_second && coupling < 0.0);
        return select(z, Real(0.0), abs(coupling * edge) < EPSILON);
    } @else {
        let z = band(joint, select(DIAGONAL, OFF_DIAGONAL, is_second)) * edge;
        // The joint always takes part, since its row has no diagonal entry to fall back on.
        return select(z, select(Real(0.0), EPSILON, index == joint), abs(z) < EPSILON);
    }
}

// Returns the index that stands for the cluster of this one.
fn deflate(index: u32) -> u32 {
    let block = block_of(index);
    let pole = pole_of(index);

    var weight = Real(0.0);
    var last = 0u;
    for (var first = block.start; first < block.end; first += STRIDE * TEAM) {
        var poles: array<Real, STRIDE>;
        @unroll for (var i = 0u; i < STRIDE; i++) { poles[i] = pole_of(min(nth(first, i), block.end - 1u)); }
        @unroll for (var i = 0u; i < STRIDE; i++) {
            let other = nth(first, i);
            if other < block.end && poles[i] == pole {
                let z = z_of(other, block);
                weight = fma(z, z, weight);
                last = select(last, other, z != 0.0);
            }
        }
    }
    weight = lanes_sum_real(weight, TEAM);
    let leader = select(lanes_max_bits(last, TEAM), joint_of(block), !IS_TRIDIAGONAL && pole == 0.0);

    set_cell(index, POLE, pole);
    set_cell(index, Z, z_of(index, block));
    set_cell(index, CLUSTER_WEIGHT, weight);
    set_cell(index, WEIGHT, select(Real(0.0), weight, index == leader));
    set_cell(index, VALUE, child_value(index));
    return min(leader, params.order);
}
