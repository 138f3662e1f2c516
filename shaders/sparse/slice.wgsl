// Reads the slices that `src/sparse/slice.rs` describes. A thread takes OWN_LANES of a slice's lanes, 1 or 4.

@group(0) @binding(5) var<storage, read> headers: array<vec4<u32>>;
@group(0) @binding(6) var<storage, read> words: array<vec2<u32>>;

const SLICE_LANES = 32u;
const SLICE_THREADS = SLICE_LANES / OWN_LANES;
const PADDING = 0xffffffffu;

struct Slice {
    first_slot: u32,
    // Where its list of rows, its bases, and its columns or offsets start among the words.
    listed_rows: u32,
    bases: u32,
    indices: u32,
    // The first row if they are not listed, or a piece's partial sum.
    destination: u32,
    steps: u32,
    team_shift: u32,
    rows: u32,
    narrow: bool,
    lists_rows: bool,
    is_piece: bool,
}

fn word(index: u32) -> u32 { return words[index / 2u][index % 2u]; }
fn whole_sectors(word_count: u32) -> u32 { return (word_count + 7u) & ~7u; }

// Threads past the last slice get an empty one.
fn read_slice(index: u32) -> Slice {
    var header = vec4(0u);
    if index < params.slices { header = headers[index]; }
    var slice: Slice;
    slice.first_slot = header.x;
    slice.listed_rows = header.y;
    slice.destination = header.z;
    slice.steps = header.w & 0xffffu;
    slice.team_shift = (header.w >> 16u) & 7u;
    slice.rows = (header.w >> 19u) & 63u;
    slice.narrow = (header.w & (1u << 25u)) != 0u;
    slice.lists_rows = (header.w & (1u << 26u)) != 0u;
    slice.is_piece = (header.w & (1u << 27u)) != 0u;
    slice.bases = slice.listed_rows + select(0u, whole_sectors(slice.rows), slice.lists_rows);
    slice.indices = slice.bases + select(0u, whole_sectors(slice.steps), slice.narrow);
    return slice;
}

fn row_of(slice: Slice, nth: u32) -> u32 {
    var row = slice.destination + nth;
    if slice.lists_rows && nth < slice.rows { row = word(slice.listed_rows + nth); }
    return row;
}

// A thread's `nth` lane. Neighbouring threads have neighbouring lanes, and so tend to read neighbouring entries of x.
fn lane_of(member: u32, nth: u32) -> u32 { return member + nth * SLICE_THREADS; }

// The slot of a thread's first lane. Those of its others follow.
fn slot_of(member: u32, step: u32) -> u32 { return step * SLICE_LANES + member % 8u * 4u + member / 8u; }

alias Entries = array<Scalar, OWN_LANES>;
alias Columns = array<u32, OWN_LANES>;

fn widened(base: u32, offset: u32) -> u32 { return select(base + offset, PADDING, offset == 0xffffu); }

@if (OWN_LANES == 4u) {
    @group(0) @binding(7) var<storage, read> values: array<Pack>;

    fn load_entries(slice: Slice, slot: u32) -> Entries {
        var entries: Entries;
        @unroll for (var first = 0u; first < 4u; first += PACK) {
            let loaded = unpack(values[(slice.first_slot + slot) / PACK + first / PACK]);
            @unroll for (var i = 0u; i < PACK; i++) { entries[first + i] = loaded[i]; }
        }
        return entries;
    }

    // Narrow and wide slices make the same two loads, so that no branch keeps a thread's loads from overlapping.
    fn load_columns(slice: Slice, step: u32, slot: u32) -> Columns {
        let first = slice.indices / 2u + select(slot / 2u, slot / 4u, slice.narrow);
        let low = words[first];
        let high = words[select(first + 1u, (slice.bases + step) / 2u, slice.narrow)];
        let base = select(high.x, high.y, step % 2u == 1u);
        let narrow = vec4(widened(base, low.x & 0xffffu), widened(base, low.x >> 16u), widened(base, low.y & 0xffffu), widened(base, low.y >> 16u));
        let columns = select(vec4(low, high), narrow, slice.narrow);
        return Columns(columns.x, columns.y, columns.z, columns.w);
    }
} @else {
    @group(0) @binding(7) var<storage, read> values: array<Scalar>;

    fn load_entries(slice: Slice, slot: u32) -> Entries { return Entries(values[slice.first_slot + slot]); }

    fn load_columns(slice: Slice, step: u32, slot: u32) -> Columns {
        let index = word(slice.indices + select(slot, slot / 2u, slice.narrow));
        return Columns(select(index, widened(word(slice.bases + step), (index >> (slot % 2u * 16u)) & 0xffffu), slice.narrow));
    }
}
