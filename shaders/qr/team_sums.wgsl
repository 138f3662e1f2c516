// Sums over a team of `qr/square`, one for each slot. Shuffles and what is done with each sum set the pace of a step. So
// neighbouring threads share out the slots, and each adds up and keeps only one, or all if it has no neighbours.

const NEIGHBOURS = min(LANES, TEAM);
const KEEPERS = select(1u, SLOTS, NEIGHBOURS >= SLOTS);
const KEPT = SLOTS / KEEPERS;

alias Kept = array<Scalar, KEPT>;

// Every thread gets one further sum, `single`.
struct Sums { kept: Kept, single: Real }

@if (NEIGHBOURS < TEAM) { var<workgroup> partial_sums: array<array<array<Sums, KEEPERS>, TEAM / NEIGHBOURS>, TEAMS>; }

fn kept_slot(nth: u32) -> u32 { return nth + lane % KEEPERS; }

// No term may be a bare product, which could be fused into one partner's sum. A barrier must part two calls.
fn team_sums(terms: Cells, single: Real) -> Sums {
    var cells = terms;
    var sums = Sums(Kept(), single);
    @unroll for (var mask = KEEPERS / 2u; mask > 0u; mask /= 2u) {
        sums.single += lane_xor_real(sums.single, mask);
        let is_upper = (lane & mask) != 0u;
        @unroll for (var slot = 0u; slot < mask; slot++) {
            let given = choose(cells[slot + mask], cells[slot], is_upper);
            cells[slot] = add(choose(cells[slot], cells[slot + mask], is_upper), lane_xor(given, mask));
        }
    }
    @unroll for (var mask = KEEPERS; mask < NEIGHBOURS; mask *= 2u) {
        sums.single += lane_xor_real(sums.single, mask);
        @unroll for (var nth = 0u; nth < KEPT; nth++) { cells[nth] = add(cells[nth], lane_xor(cells[nth], mask)); }
    }
    @unroll for (var nth = 0u; nth < KEPT; nth++) { sums.kept[nth] = cells[nth]; }
    @if (NEIGHBOURS < TEAM) {
        if lane % NEIGHBOURS < KEEPERS { partial_sums[team][lane / NEIGHBOURS][lane % KEEPERS] = sums; }
        workgroupBarrier();
        sums = Sums();
        for (var part = 0u; part < TEAM / NEIGHBOURS; part++) {
            let partial = partial_sums[team][part][lane % KEEPERS];
            sums.single += partial.single;
            @unroll for (var nth = 0u; nth < KEPT; nth++) { sums.kept[nth] = add(sums.kept[nth], partial.kept[nth]); }
        }
    }
    return sums;
}

// The values of all slots, from the threads that keep them.
fn from_keepers(kept: Kept) -> Cells {
    var cells: Cells;
    @unroll for (var slot = 0u; slot < SLOTS; slot++) {
        @if (KEEPERS > 1u) { cells[slot] = lane_read(kept[0], slot, NEIGHBOURS); } @else { cells[slot] = kept[slot]; }
    }
    return cells;
}
