// Factors a panel of at most SIDE * TILE columns, whose first rows are its diagonal block.
//
// Every workgroup factors that block for itself and carries its own rows along, which saves a launch. Since all of
// them read the block, its factor goes to `block` and not in its place.

const THREADS = SIDE * SIDE;

@include("cholesky/eliminate")

struct Params { panel: View, block: View, failures: View, rows: u32, cols: u32, first_pivot: u32 }

@group(0) @binding(0) var<storage, read_write> panel: array<Scalar>;
// It has room for a panel of the full width.
@group(0) @binding(1) var<storage, read_write> block: array<Scalar>;
@group(0) @binding(2) var<storage, read_write> failures: array<atomic<u32>>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) workgroup_id: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let seat = seat_of(thread);
    let member = workgroup_id.z;
    // Only a panel of the full width has rows under its block.
    let skipped = group_in_row(workgroup_id) * BELOW * SIDE;
    @unroll for (var c = 0u; c < TILE; c++) {
        let col = min(c * SIDE + seat.group, params.cols - 1u);
        @unroll for (var i = c; i < HEIGHT; i++) {
            let row = i * SIDE + seat.part + select(skipped, 0u, i < TILE);
            tile[c][i] = panel[at(params.panel, member, clamp(row, col, params.rows - 1u), col)];
        }
    }

    let status = eliminate(seat, params.cols);

    @unroll for (var i = TILE; i < HEIGHT; i++) {
        let row = i * SIDE + seat.part + skipped;
        if row < params.rows {
            @unroll for (var c = 0u; c < TILE; c++) { panel[at(params.panel, member, row, c * SIDE + seat.group)] = tile[c][i]; }
        }
    }
    if group_in_row(workgroup_id) != 0u { return; }
    if status != STATUS_OK { atomicMax(&failures[at(params.failures, member, 0u, 0u)], status - params.first_pivot); }
    @unroll for (var i = 0u; i < TILE; i++) {
        let row = i * SIDE + seat.part;
        if row < params.cols {
            @unroll for (var c = 0u; c <= i; c++) { block[at(params.block, member, row, c * SIDE + seat.group)] = tile[c][i]; }
        }
    }
}
