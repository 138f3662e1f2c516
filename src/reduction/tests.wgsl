// The least that a pass can do: A (A^H u), where u is the column of this step and A the trailing matrix to its right.

@include("reduction/pass")

struct Params { a: View, products: View, rows: u32, cols: u32, step: u32, groups: u32, iterations: u32 }

@group(0) @binding(0) var<storage, read> a: array<Pack>;
@group(0) @binding(1) var<storage, read_write> products: array<Pack>;

fn load_pack(index: u32) -> Pack { return a[index]; }

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, invocation: Invocation) {
    member = group.z;
    take_rows(invocation);
    var u = load_column(params.step);
    @unroll for (var r = 0u; r < ROWS; r++) { u[r] = choose(ZERO, u[r], is_active(r)); }

    var product: Column;
    for (var iteration = 0u; iteration < params.iterations; iteration++) {
        let first_col = first_col_of(group.x, iteration);
        var columns: array<Column, COLS>;
        var dots = Row();
        @unroll for (var c = 0u; c < COLS; c++) {
            columns[c] = load_column(first_col + c);
            @unroll for (var r = 0u; r < ROWS; r++) { dots[c] = conj_mul_add(columns[c][r], u[r], dots[c]); }
        }
        dots = whole_row(own_totals(dots, iteration & 1u));
        @unroll for (var c = 0u; c < COLS; c++) {
            let weight = choose(ZERO, dots[c], is_trailing(first_col + c));
            @unroll for (var r = 0u; r < ROWS; r++) { product[r] = mul_add(columns[c][r], weight, product[r]); }
        }
    }
    store_product(product, group.x);
}
