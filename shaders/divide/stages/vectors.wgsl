// The columns of a block's merge matrix. They are its left or right singular vectors in the basis of its children's, as in
// xLASD3. Eigenvectors (xLAED3) have the form of right ones.

@include("divide/gaps")
@include("divide/table")

struct Root { origin: Real, shift: Real, inverse_value: Real, is_left: bool }

fn root_of(index: u32, is_left: bool) -> Root {
    return Root(cell(index, ORIGIN), cell(index, SHIFT), divide(Real(1.0), cell(index, VALUE)), is_left);
}

// Entry `row` of the vector of a root, scaled so that its norm is neither above 10 nor far below EPSILON.
fn root_entry(found: Root, row: u32, block: Block) -> Real {
    let z = cell_or_zero(row, EXACT_Z, block);
    let pole = cell_or_zero(row, POLE, block);
    let gap = select(gap_between(pole, found.origin) - found.shift, Real(1.0), z == 0.0);
    let right = z * opaque(divide(found.shift, gap));
    if IS_TRIDIAGONAL { return right; }
    let left = select(right * opaque(pole * found.inverse_value), -found.shift * found.inverse_value, row == joint_of(block));
    return select(right, left, found.is_left);
}

// What makes those entries a unit vector.
fn normalizer_of(found: Root, block: Block) -> Real {
    var squares = Real(0.0);
    for (var first = block.start; first < block.end; first += STRIDE * TEAM) {
        @unroll for (var i = 0u; i < STRIDE; i++) {
            squares = abs_squared_add(root_entry(found, nth(first, i), block), squares);
        }
    }
    return divide(Real(1.0), root(lanes_sum_real(squares, TEAM)));
}

// A column of the reflector that gathers the z of a cluster in its leader. The rows of the pole 0 are zero, so its
// left vectors need no reflection.
struct Deflated { index: u32, leader: u32, pole: Real, factor: Real, leader_entry: Real }

fn deflated_of(index: u32, leader: u32, is_left: bool) -> Deflated {
    var found = Deflated(index, leader, cell(index, POLE), Real(0.0), Real(0.0));
    let z = cell(index, Z);
    if z != 0.0 && (found.pole != 0.0 || !is_left) {
        let norm = root(cell(index, CLUSTER_WEIGHT));
        let leader_z = cell(leader, Z);
        found.leader_entry = leader_z + select(norm, -norm, leader_z < 0.0);
        found.factor = divide(z, norm * abs(found.leader_entry));
    }
    return found;
}

fn deflated_entry(found: Deflated, row: u32) -> Real {
    let along = select(select(Real(0.0), cell(row, Z), cell(row, POLE) == found.pole), found.leader_entry, row == found.leader);
    return fma(-found.factor, along, Real(u32(row == found.index)));
}
