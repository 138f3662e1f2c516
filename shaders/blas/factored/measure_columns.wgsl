// Raises the zeroed word of each column to the exponent of its largest entry, and the status of a member that is not finite.

@include("array/elementwise")
@include("blas/factored/exponents")

struct Params {
    source: View,
    row_words: View,
    col_words: View,
    statuses: View,
    count: u32,
    rows: u32,
    cols: u32,
    members_a_group: u32,
    // Whether rows and columns were swapped, to make the source column-major.
    transposed: u32,
    // Whether each row counts as scaled down by its word.
    scales_rows: u32,
}

@group(0) @binding(0) var<storage, read> source: array<Scalar>;
@group(0) @binding(1) var<storage, read> row_words: array<u32>;
@group(0) @binding(2) var<storage, read_write> col_words: array<atomic<u32>>;
@group(0) @binding(3) var<storage, read_write> statuses: array<atomic<u32>>;

fn raise(index: u32, word: u32) {
    if word != 0u && word > atomicLoad(&col_words[index]) { atomicMax(&col_words[index], word); }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, invocation: Invocation) {
    let thread = thread_index(invocation);
    var places: array<Place, ELEMENTS>;
    var all_bits: array<u32, ELEMENTS>;
    @unroll for (var element = 0u; element < ELEMENTS; element++) {
        places[element] = place_of(group, thread, element);
        let index = select(params.source.offset, at_place(params.source, places[element]), places[element].exists);
        all_bits[element] = select(0u, magnitude_bits(source[index]), places[element].exists);
    }
    // Entries of one column are joined in a thread, and in the end among its lanes, since atomics on one word take turns.
    var index = 0u;
    var word = 0u;
    @unroll for (var element = 0u; element < ELEMENTS; element++) {
        let place = places[element];
        let bits = all_bits[element];
        if bits >= INFINITY_BITS { atomicMax(&statuses[at(params.statuses, place.member, 0u, 0u)], STATUS_NOT_FINITE); }
        if bits >= NORMAL_BITS {
            let row = select(place.row, place.col, params.transposed != 0u);
            let col = select(place.col, place.row, params.transposed != 0u);
            var exponent = exponent_of(bits);
            if params.scales_rows != 0u { exponent -= exponent_in(row_words[at(params.row_words, place.member, row, 0u)]); }
            let own = at(params.col_words, place.member, col, 0u);
            raise(index, select(word, 0u, own == index));
            word = max(select(0u, word, own == index), word_of(exponent));
            index = own;
        }
    }
    let last = lanes_max_bits(index, LANES);
    let joined = lanes_max_bits(select(0u, word, index == last), LANES);
    raise(index, select(word, 0u, index == last));
    raise(last, select(0u, joined, thread % LANES == 0u));
}
