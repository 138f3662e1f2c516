// One round of tournament pivoting. Each workgroup factors its share of the candidate rows of a panel, which it leaves as
// they are, and its pivot rows go on to the next round. The first round also copies the panel, and clears `needs_repair`.

const RIDERS = 0u;

@include("lu/rows")

struct Params {
    panel: View,
    copy: View,
    candidates: View,
    winners: View,
    needs_repair: View,
    // How many candidates there are. In the first round they are all rows, and are not listed.
    rows: u32,
    cols: u32,
    is_listed: u32,
    groups: u32,
    // The shares are even, so that each has at least as many rows as columns: so many have one more than `share`.
    share: u32,
    longer: u32,
}

@group(0) @binding(0) var<storage, read> panel: array<Scalar>;
@group(0) @binding(1) var<storage, read_write> copy: array<Scalar>;
@group(0) @binding(2) var<storage, read> candidates: array<u32>;
@group(0) @binding(3) var<storage, read_write> winners: array<u32>;
@group(0) @binding(4) var<storage, read_write> needs_repair: array<u32>;

fn on_step(col: u32, chosen: u32, entry: Scalar, pivot: Scalar, multiplier: Scalar) {}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) workgroup_id: vec3<u32>, invocation: Invocation) {
    let thread = thread_index(invocation);
    let member = workgroup_id.z;
    let group = flat_group(workgroup_id);
    if group >= params.groups { return; }
    let first = params.share * group + min(group, params.longer);
    let rows = params.share + u32(group < params.longer);

    var origins: array<u32, ROWS>;
    @unroll for (var i = 0u; i < ROWS; i++) {
        origins[i] = first + min(i * THREADS + thread, rows - 1u);
        if params.is_listed != 0u { origins[i] = candidates[at(params.candidates, member, origins[i], 0u)]; }
        positions[i] = select(NOWHERE, origins[i], i * THREADS + thread < rows);
    }
    @unroll for (var i = 0u; i < ROWS; i++) {
        let start = at(params.panel, member, origins[i], 0u);
        @unroll for (var c = 0u; c < PANEL; c++) { tile[i][c] = panel[along(params.panel, start, c)]; }
    }
    if params.is_listed == 0u && group == 0u && thread == 0u { needs_repair[at(params.needs_repair, member, 0u, 0u)] = 0u; }
    @unroll for (var i = 0u; i < ROWS; i++) {
        if (params.is_listed == 0u) & (positions[i] != NOWHERE) {
            let start = at(params.copy, member, origins[i], 0u);
            @unroll for (var c = 0u; c < PANEL; c++) { copy[along(params.copy, start, c)] = tile[i][c]; }
        }
    }
    eliminate(thread);
    @unroll for (var i = 0u; i < ROWS; i++) {
        if positions[i] < params.cols { winners[at(params.winners, member, group * params.cols + positions[i], 0u)] = origins[i]; }
    }
}
