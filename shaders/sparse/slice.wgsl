// Reads the slices that `src/sparse/slice.rs` describes. A thread takes OWN_LANES of a slice's lanes, 1 or 4.

@group(0) @binding(5) var<storage, read> headers: array<vec4<u32>>;

const SLICE_LANES = 32u;
const SLICE_THREADS = SLICE_LANES / OWN_LANES;
const PADDING = 0xffffffffu;
// MARK + i stands for the column in place i of the list of popular ones, which follows the headers.
const MARK = 0x80000000u;
const NARROW_PADDING = 0xffffu;
const SECTOR_WORDS = 8u;
const WIDE = 0u;
const NARROW = 1u;
const BANDED = 2u;

// The last word of a header starts with the steps. Its other fields start at these bits.
const TEAM_BIT = 16u;
const ROWS_BIT = 19u;
const ENCODING_BIT = 25u;
const LISTS_ROWS_BIT = 27u;
const PIECE_BIT = 28u;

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
    has_bases: bool,
    is_banded: bool,
    lists_rows: bool,
    is_piece: bool,
}

fn whole_sectors(word_count: u32) -> u32 { return (word_count + SECTOR_WORDS - 1u) & ~(SECTOR_WORDS - 1u); }
fn field(packed: u32, first_bit: u32, end_bit: u32) -> u32 { return (packed >> first_bit) & ((1u << (end_bit - first_bit)) - 1u); }

// Threads past the last slice get an empty one.
fn read_slice(index: u32) -> Slice {
    var header = vec4(0u);
    if index < params.slices { header = headers[index]; }
    var slice: Slice;
    slice.first_slot = header.x;
    slice.listed_rows = header.y;
    slice.destination = header.z;
    slice.steps = field(header.w, 0u, TEAM_BIT);
    slice.team_shift = field(header.w, TEAM_BIT, ROWS_BIT);
    slice.rows = field(header.w, ROWS_BIT, ENCODING_BIT);
    slice.has_bases = field(header.w, ENCODING_BIT, LISTS_ROWS_BIT) != WIDE;
    slice.is_banded = field(header.w, ENCODING_BIT, LISTS_ROWS_BIT) == BANDED;
    slice.lists_rows = (header.w & (1u << LISTS_ROWS_BIT)) != 0u;
    slice.is_piece = (header.w & (1u << PIECE_BIT)) != 0u;
    slice.bases = slice.listed_rows + select(0u, whole_sectors(slice.rows), slice.lists_rows);
    slice.indices = slice.bases + select(0u, whole_sectors(slice.steps), slice.has_bases);
    return slice;
}

fn row_of(slice: Slice, nth: u32) -> u32 {
    var row = slice.destination + nth;
    if slice.lists_rows && nth < slice.rows { row = word(slice.listed_rows + nth); }
    return row;
}

fn unmarked(col: u32) -> u32 {
    var plain = col;
    if col >= MARK && col != PADDING { plain = headers[params.slices + (col - MARK) / 4u][col % 4u]; }
    return plain;
}

// A thread's `nth` lane. Neighbouring threads have neighbouring lanes, and so tend to read neighbouring entries of x.
fn lane_of(member: u32, nth: u32) -> u32 { return member + nth * SLICE_THREADS; }

alias Entries = array<Scalar, OWN_LANES>;
alias Columns = array<u32, OWN_LANES>;

// One step of a thread's lanes, as it is stored. `first` and `second` are four columns, or else the offsets and two bases.
// The encodings share their loads, so that no branch keeps those from overlapping.
struct Stored { entries: Entries, first: vec2<u32>, second: vec2<u32> }

fn widened(base: u32, offset: u32) -> u32 { return select(base + offset, PADDING, offset == NARROW_PADDING); }

@if (OWN_LANES == 4u) {
    @group(0) @binding(6) var<storage, read> words: array<vec2<u32>>;
    @group(0) @binding(7) var<storage, read> values: array<Pack>;

    fn word(index: u32) -> u32 { return words[index / 2u][index % 2u]; }

    fn load_step(slice: Slice, member: u32, step: u32) -> Stored {
        let quad = step * SLICE_THREADS + member;
        var stored: Stored;
        @unroll for (var first = 0u; first < 4u; first += PACK) {
            let loaded = unpack(values[(slice.first_slot / 4u + quad) * (4u / PACK) + first / PACK]);
            @unroll for (var i = 0u; i < PACK; i++) { stored.entries[first + i] = loaded[i]; }
        }
        let pair = slice.indices / 2u + select(2u * quad, quad, slice.has_bases);
        // In a band, each lane's offset is its own number.
        stored.first = vec2(lane_of(member, 0u), lane_of(member, 2u));
        stored.first |= vec2(lane_of(member, 1u), lane_of(member, 3u)) << vec2(16u);
        if !slice.is_banded { stored.first = words[pair]; }
        stored.second = words[select(pair + 1u, slice.bases / 2u + step / 2u, slice.has_bases)];
        return stored;
    }

    fn columns_of(slice: Slice, member: u32, step: u32, stored: Stored) -> Columns {
        let base = select(stored.second.x, stored.second.y, step % 2u == 1u);
        let even = stored.first & vec2(0xffffu);
        let odd = stored.first >> vec2(16u);
        let narrow = vec4(widened(base, even.x), widened(base, odd.x), widened(base, even.y), widened(base, odd.y));
        let columns = select(vec4(stored.first, stored.second), narrow, slice.has_bases);
        return Columns(columns.x, columns.y, columns.z, columns.w);
    }
} @else {
    @group(0) @binding(6) var<storage, read> words: array<u32>;
    @group(0) @binding(7) var<storage, read> values: array<Scalar>;

    fn word(index: u32) -> u32 { return words[index]; }

    fn load_step(slice: Slice, member: u32, step: u32) -> Stored {
        let slot = step * SLICE_LANES + member % 8u * 4u + member / 8u;
        var index = member | (member << 16u);
        if !slice.is_banded { index = word(slice.indices + select(slot, slot / 2u, slice.has_bases)); }
        return Stored(Entries(values[slice.first_slot + slot]), vec2(index), vec2(word(slice.bases + step)));
    }

    fn columns_of(slice: Slice, member: u32, step: u32, stored: Stored) -> Columns {
        let offset = (stored.first.x >> (member / 8u % 2u * 16u)) & 0xffffu;
        return Columns(select(stored.first.x, widened(stored.second.x, offset), slice.has_bases));
    }
}
