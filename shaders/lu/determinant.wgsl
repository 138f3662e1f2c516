// The determinants of small matrices, each as a sign and a logarithm.

@include("blas/factored/product")
@include("lu/load")

struct Params { a: View, signs: View, logarithms: View, statuses: View, count: u32, rows: u32, cols: u32 }

@group(0) @binding(0) var<storage, read> a: array<Scalar>;
@group(0) @binding(1) var<storage, read_write> signs: array<Scalar>;
@group(0) @binding(2) var<storage, read_write> logarithms: array<Real>;
@group(0) @binding(3) var<storage, read_write> statuses: array<u32>;

var<private> product: LongProduct;

fn on_pivot(pivot: Scalar, is_interchanged: bool) { product = long_product_times(product, choose(pivot, neg(pivot), is_interchanged)); }

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) workgroup_id: vec3<u32>, invocation: Invocation) {
    let seat = seat_of(thread_index(invocation));
    let member = workgroup_id.x * TEAMS + seat.team;
    let was_finite = load_scaled(seat, member);
    product = LongProduct(ONE, 0);
    let is_sound = eliminate(seat, params.rows) && was_finite;

    if member >= params.count || seat.part != 0u || seat.group != 0u { return; }
    @unroll for (var c = 0u; c < COLS; c++) {
        for (var group = 0u; group < GROUPS; group++) { product.exponent += exponent_of_column(seat, c, group); }
    }
    signs[at(params.signs, member, 0u, 0u)] = choose(nan(), long_product_sign(product), is_sound);
    logarithms[at(params.logarithms, member, 0u, 0u)] = select(real_nan(), long_product_log(product), is_sound);
    statuses[at(params.statuses, member, 0u, 0u)] = select(STATUS_NOT_FINITE, STATUS_OK, is_sound);
}
