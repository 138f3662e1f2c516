// Finishes the step before, for the rows and the columns of a workgroup's tile. Each of their packs has FINISHERS threads, which
// share out the parts of z and the terms.

const OWN_PACKS = 2u * TILE / PACK;
const FINISHERS = THREADS / OWN_PACKS;
const TERMS = min(MOST_TERMS, TILE);
const DOT_SLICES = THREADS / TERMS;
// What a thread loads at a time.
const PARTS_AT_ONCE = min(8u * FINISHERS, 24u);
const PART_LOADS = PARTS_AT_ONCE / FINISHERS;
const DOT_LOADS = PARTS_AT_ONCE / DOT_SLICES;
const PAIR_LOADS = min(4u, 16u / FINISHERS);

// The top row has one thread for each pair of terms.
const PAIRS = TERMS / 2u;
const TOP_LOADS = (PARTS_AT_ONCE + PAIRS - 1u) / PAIRS;
const TOP_LANES = min(LANES, PAIRS);

// The products of a column of U and one of W with x, and their entries in the top row.
struct Pair { @align(16) u_dot: Scalar, w_dot: Scalar, u_top: Scalar, w_top: Scalar }
// What the terms take from c and from x^H z, and z itself.
struct Top { c_lacks: Real, form_lacks: Real, z: Scalar }

var<workgroup> pairs: array<Pair, PAIRS>;
var<workgroup> top_shares: array<Top, PAIRS / TOP_LANES>;

// What a thread has loaded and summed, of which `sums` are x^H x and x^H z.
struct Gathered { x: Pack, c: Pack, alpha: Scalar, c_top: Real, sums: vec2<Real> }

// A thread's pack of u, of w and of the next column, and that of the new x, which is the column below its subdiagonal.
struct Own { u: Pack, w: Pack, next: Pack, weights: Pack }

fn is_of_cols() -> bool { return thread % OWN_PACKS >= TILE / PACK; }
fn own_offset() -> u32 { return thread % (TILE / PACK) * PACK; }
fn own_corner() -> u32 { return select(corner.x, corner.y, is_of_cols()); }
fn own_extent() -> u32 { return select(extent.x, extent.y, is_of_cols()); }
// Threads with no rows of their own load a neighbour's, and drop what they find.
fn own_pack() -> u32 { return (own_corner() + min(own_offset(), own_extent() - 1u)) / PACK; }

fn load_pairs(first: u32) -> array<array<Pack, 2>, PAIR_LOADS> {
    var loaded: array<array<Pack, 2>, PAIR_LOADS>;
    let start = column_at(params.panel, params.first_term) + own_pack();
    @unroll for (var i = 0u; i < PAIR_LOADS; i++) {
        let term = min(2u * (first + i * FINISHERS + thread / OWN_PACKS), params.terms - 2u);
        @unroll for (var k = 0u; k < 2u; k++) { loaded[i][k] = panel[start + (term + k) * (params.panel.col / PACK)]; }
    }
    return loaded;
}

// This thread's shares of the sums over the parts that the step before has left.
struct Parts { z: Pack, dot: Scalar, z_top: Scalar, squares: Real }

fn sum_parts() -> Parts {
    let blocks = params.previous_blocks;
    var sums = Parts();
    for (var first = 0u; first < blocks + min(blocks, 1u); first += PARTS_AT_ONCE) {
        var z: array<Pack, PART_LOADS>;
        var dots: array<Scalar, DOT_LOADS>;
        @unroll for (var i = 0u; i < DOT_LOADS; i++) {
            let part = min(first + i * DOT_SLICES + thread / TERMS, blocks - 1u);
            dots[i] = incoming[slot_at(params.incoming, part * SLOTS + thread % TERMS)];
        }
        let part = first + min(thread, PARTS_AT_ONCE - 1u);
        let squares = re(incoming[slot_at(params.incoming, min(part, blocks - 1u) * SLOTS + SQUARES_SLOT)]);
        var top: array<Pack, TOP_LOADS>;
        @unroll for (var i = 0u; i < TOP_LOADS; i++) {
            top[i] = previous[column_at(params.previous, 1u + min(first + i * PAIRS + thread % PAIRS, blocks)) + params.step / PACK];
        }
        @unroll for (var i = 0u; i < PART_LOADS; i++) {
            z[i] = previous[column_at(params.previous, 1u + min(first + i * FINISHERS + thread / OWN_PACKS, blocks)) + own_pack()];
        }

        @unroll for (var i = 0u; i < DOT_LOADS; i++) {
            sums.dot = add(sums.dot, choose(ZERO, dots[i], first + i * DOT_SLICES + thread / TERMS < blocks));
        }
        sums.squares += select(Real(0.0), squares, (part < blocks) & (thread < PARTS_AT_ONCE));
        @unroll for (var i = 0u; i < TOP_LOADS; i++) {
            let nth = i * PAIRS + thread % PAIRS;
            sums.z_top = add(sums.z_top, choose(ZERO, entry_in(top[i], params.step), (first + nth <= blocks) & (nth < PARTS_AT_ONCE)));
        }
        // The parts are finite, so a weight of 0 drops those that were loaded twice.
        @unroll for (var i = 0u; i < PART_LOADS; i++) {
            sums.z = fma(z[i], Pack(select(Real(0.0), Real(1.0), first + i * FINISHERS + thread / OWN_PACKS <= blocks)), sums.z);
        }
    }
    return sums;
}

fn share_top(pair: Pair, z_share: Scalar) {
    let z = mul_sub(pair.u_top, pair.w_dot, mul_sub(pair.w_top, pair.u_dot, z_share));
    let lacks = 2.0 * vec2(re(mul(conj(pair.u_top), pair.w_top)), re(mul(conj(pair.u_dot), pair.w_dot)));
    let top = Top(lanes_sum_real(lacks.x, TOP_LANES), lanes_sum_real(lacks.y, TOP_LANES), lanes_sum(z, TOP_LANES));
    if (thread < PAIRS) & (thread % TOP_LANES == 0u) { top_shares[thread / TOP_LANES] = top; }
}

// Leaves this thread's share of z and of what the terms take from c in `scratch`.
fn gather_step_before() -> Gathered {
    let top = params.step;
    let forms = tiles_of(params.previous_blocks);
    let first_form = slot_at(params.incoming, params.previous_blocks * SLOTS);
    var gathered = Gathered();
    var pair = Pair();
    var loaded: array<array<Pack, 2>, PAIR_LOADS>;
    var tops = array<Pack, 2>();
    var alpha = Pack();
    var form = ZERO;
    gathered.c = a[column_at(params.a, top + 1u) + own_pack()];
    gathered.c_top = re(load_entry(entry(top, top)));
    if top > 0u {
        gathered.x = previous[column_at(params.previous, 0u) + own_pack()];
        alpha = previous[column_at(params.previous, 0u) + top / PACK];
        form = incoming[first_form + min(thread, forms - 1u)];
    }
    if params.terms > 0u {
        let term = params.first_term + min(2u * thread, params.terms - 2u);
        @unroll for (var k = 0u; k < 2u; k++) { tops[k] = panel[column_at(params.panel, term + k) + top / PACK]; }
        loaded = load_pairs(0u);
    }
    let parts = sum_parts();
    gathered.alpha = entry_in(alpha, top);
    form = choose(ZERO, form, thread < forms);
    for (var first = THREADS; first < forms; first += THREADS) {
        form = add(form, choose(ZERO, incoming[first_form + min(first + thread, forms - 1u)], first + thread < forms));
    }

    var dot = Rows();
    dot[0] = parts.dot;
    scratch[thread] = pack(dot);
    gathered.sums = workgroup_pair_sum(vec2(parts.squares, re(form)), thread);
    if 2u * thread < params.terms {
        pair = Pair(ZERO, ZERO, entry_in(tops[0], top), entry_in(tops[1], top));
        @unroll for (var slice = 0u; slice < DOT_SLICES; slice++) {
            pair.u_dot = add(pair.u_dot, unpack(scratch[slice * TERMS + 2u * thread])[0]);
            pair.w_dot = add(pair.w_dot, unpack(scratch[slice * TERMS + 2u * thread + 1u])[0]);
        }
    }
    if thread < PAIRS { pairs[thread] = pair; }
    workgroupBarrier();
    if thread < max(PAIRS, LANES) { share_top(pair, parts.z_top); }

    // The corrections are summed apart, since they may be far smaller than what they correct.
    var c_lacks = Rows();
    var z_lacks = Rows();
    for (var first = 0u; 2u * first < params.terms; first += PAIR_LOADS * FINISHERS) {
        @unroll for (var i = 0u; i < PAIR_LOADS; i++) {
            let own = pairs[first + i * FINISHERS + thread / OWN_PACKS];
            let u = unpack(loaded[i][0]);
            let w = unpack(loaded[i][1]);
            @unroll for (var r = 0u; r < PACK; r++) {
                c_lacks[r] = conj_mul_add(own.w_top, u[r], conj_mul_add(own.u_top, w[r], c_lacks[r]));
                z_lacks[r] = mul_add(own.w_dot, u[r], mul_add(own.u_dot, w[r], z_lacks[r]));
            }
        }
        if 2u * (first + PAIR_LOADS * FINISHERS) < params.terms { loaded = load_pairs(first + PAIR_LOADS * FINISHERS); }
    }
    scratch[thread] = pack(c_lacks);
    scratch[THREADS + thread] = parts.z - pack(z_lacks);
    return gathered;
}

// This follows a barrier. Only the first OWN_PACKS threads get their rows. One workgroup `keeps_scalars`.
fn finish_step_before(gathered: Gathered, keeps_scalars: bool) -> Own {
    if thread >= OWN_PACKS { return Own(); }
    var top = top_shares[0];
    for (var share = 1u; share < PAIRS / TOP_LANES; share++) {
        top = Top(top.c_lacks + top_shares[share].c_lacks, top.form_lacks + top_shares[share].form_lacks, add(top.z, top_shares[share].z));
    }
    let step = step_of(gathered.alpha, gathered.sums - vec2(Real(0.0), top.form_lacks), gathered.c_top - top.c_lacks, top.z);
    if keeps_scalars && thread == 0u && params.step > 0u {
        let before = params.step - 1u;
        keep_step(before, entry_in(previous[column_at(params.previous, 0u) + before / PACK], before), step.found);
    }

    var c_lacks = scratch[thread];
    var z_sum = scratch[THREADS + thread];
    @unroll for (var other = 1u; other < FINISHERS; other++) {
        c_lacks += scratch[other * OWN_PACKS + thread];
        z_sum += scratch[THREADS + other * OWN_PACKS + thread];
    }
    let x = unpack(gathered.x);
    let c = unpack(gathered.c - c_lacks);
    let z = unpack(z_sum);
    var rows: array<Rows, 4>;
    @unroll for (var r = 0u; r < PACK; r++) {
        let row = select(params.rows, own_corner() + own_offset() + r, own_offset() < own_extent());
        let now = finished(step, row, params.step, x[r], c[r], z[r]);
        rows[0][r] = now.u;
        rows[1][r] = now.w;
        rows[2][r] = now.next;
        rows[3][r] = choose(ZERO, now.next, row > params.step + 1u);
    }
    return Own(pack(rows[0]), pack(rows[1]), pack(rows[2]), pack(rows[3]));
}
