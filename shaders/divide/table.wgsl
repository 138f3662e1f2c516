// What the kernels of a level find out about each index of a block. The table has a row for each index, and these
// columns. The kernel reaches it through its `cell` and `set_cell`.

@include("divide/blocks")

// The value of the child, rounded to a multiple of EPSILON: a pole of the secular equation.
const POLE = 0u;
// The entry of the row that joins the children, or 0 if it is negligible.
const Z = 1u;
// The sum of z^2 over the cluster, which is all the indices with this pole.
const CLUSTER_WEIGHT = 2u;
// That sum for the cluster's leader, which stands for it in the secular equation, and 0 for a deflated index.
const WEIGHT = 3u;
// A root is held as the nearer of the poles on its two sides, and its gap from that.
const ORIGIN = 4u;
const SHIFT = 5u;
// The root itself, or for a deflated index the value of the child.
const VALUE = 6u;
// The z for which the computed roots are exact.
const EXACT_Z = 7u;
const TABLE_COLUMNS = 8u;

// For loops that run past the end of a block.
fn cell_or_zero(index: u32, column: u32, block: Block) -> Real {
    return select(Real(0.0), cell(min(index, block.end - 1u), column), index < block.end);
}
