// Finds the root s of 1 + sum(weight / gap_between(pole, s)) that lies just above each pole, as xLASD4 and xLAED4 do.
//
// The unknown is the gap t between s and the nearer pole, so that every difference is accurate. Each step
// fits one pole to the terms behind the origin and one to those ahead (Li's "middle way"), inside a shrinking bracket.

@include("divide/gaps")
@include("divide/table")

// After this many steps every other one halves the bracket, which ends the search well within the bound.
const FREE_STEPS = 12u;
const MAX_STEPS = FREE_STEPS + 2u * select(36u, 66u, IS_DOUBLE);
// Below every root: weights and gaps are at least EPSILON^2.
@if (IS_DOUBLE) { const SMALLEST_DISTANCE = 0x1p-222lf; } @else { const SMALLEST_DISTANCE = 0x1p-106f; }
const NO_POLE = Real(1024.0);

// The magnitudes of the terms and of their derivatives, apart from the origin's own. Seen from the origin, the poles
// beyond the root are ahead, and the others behind.
struct Sums { behind: Real, behind_slope: Real, ahead: Real, ahead_slope: Real }

fn sums_at(block: Block, origin: Real, direction: Real, distance: Real) -> Sums {
    var sums: Sums;
    for (var first = block.start; first < block.end; first += STRIDE * TEAM) {
        @unroll for (var i = 0u; i < STRIDE; i++) {
            let pole = cell_or_zero(nth(first, i), POLE, block);
            let weight = select(cell_or_zero(nth(first, i), WEIGHT, block), Real(0.0), pole == origin);
            let gap = select(fma(direction, gap_between(pole, origin), -distance), Real(1.0), weight == 0.0);
            let inverse = divide(Real(1.0), abs(gap));
            let term = weight * inverse;
            let ahead = select(Real(0.0), term, gap > 0.0);
            let behind = select(term, Real(0.0), gap > 0.0);
            sums.ahead += ahead;
            sums.ahead_slope = fma(ahead, inverse, sums.ahead_slope);
            sums.behind += behind;
            sums.behind_slope = fma(behind, inverse, sums.behind_slope);
        }
    }
    return Sums(
        lanes_sum_real(sums.behind, TEAM),
        lanes_sum_real(sums.behind_slope, TEAM),
        lanes_sum_real(sums.ahead, TEAM),
        lanes_sum_real(sums.ahead_slope, TEAM),
    );
}

struct Neighbour { pole: Real, weight: Real, total_weight: Real }

// The next pole up that has a weight.
fn neighbour_of(block: Block, own: Real) -> Neighbour {
    var found = Neighbour(NO_POLE, Real(0.0), Real(0.0));
    for (var first = block.start; first < block.end; first += STRIDE * TEAM) {
        @unroll for (var i = 0u; i < STRIDE; i++) {
            let pole = cell_or_zero(nth(first, i), POLE, block);
            let weight = cell_or_zero(nth(first, i), WEIGHT, block);
            found.total_weight += weight;
            if weight > 0.0 && own < pole && pole < found.pole { found = Neighbour(pole, weight, found.total_weight); }
        }
    }
    var nearest = found.pole;
    @unroll for (var mask = TEAM / 2u; mask > 0u; mask /= 2u) { nearest = min(nearest, lane_xor_real(nearest, mask)); }
    let weight = lanes_sum_real(select(Real(0.0), found.weight, found.pole == nearest), TEAM);
    return Neighbour(nearest, weight, lanes_sum_real(found.total_weight, TEAM));
}

// The root in (0, span) of constant - near / t + far / (span - t).
fn model_root(constant: Real, near: Real, far: Real, span: Real) -> Real {
    let c = constant * span;
    let middle = c + near + far;
    let spread = root(fma(c - near + far, c - near + far, 4.0 * near * far));
    if middle < 0.0 { return span * opaque(divide(middle - spread, 2.0 * c)); }
    return span * opaque(divide(2.0 * near, middle + spread));
}

// Returns whether the search has converged.
fn find_root(index: u32) -> bool {
    var weight = cell(index, WEIGHT);
    if weight == 0.0 { return true; }
    let block = block_of(index);
    var origin = cell(index, POLE);
    let next = neighbour_of(block, origin);
    let is_last = next.pole == NO_POLE;
    // The last root is within the total weight of its pole, which makes that the middle of its span.
    let span = select(gap_between(next.pole, origin), 2.0 * next.total_weight, is_last);

    var direction = Real(1.0);
    var distance = 0.5 * span;
    var low = SMALLEST_DISTANCE;
    var high = 0.75 * span;
    var step = 0u;
    for (; step < MAX_STEPS; step++) {
        let sums = sums_at(block, origin, direction, distance);
        let own = divide(weight, distance);
        // Rises with the distance.
        let residual = direction + sums.ahead - sums.behind - own;
        if step == 0u && residual < 0.0 && !is_last {
            origin = next.pole;
            weight = next.weight;
            direction = Real(-1.0);
            continue;
        }
        if residual < 0.0 { low = distance; } else { high = distance; }

        // From the middle, holding the terms behind constant lands nearer to a root that hugs the origin.
        let behind_slope = select(opaque(sums.behind_slope * distance), Real(0.0), distance == 0.5 * span && !is_last);
        let ahead_slope = opaque(sums.ahead_slope * (span - distance));
        let constant = direction + (sums.ahead - ahead_slope) - (sums.behind - behind_slope);
        let proposed = model_root(constant, fma(behind_slope, distance, weight), ahead_slope * (span - distance), span);
        let is_inside = low < proposed && proposed < high;
        if abs(residual) <= 8.0 * EPSILON * (1.0 + sums.ahead + sums.behind + own) || high - low <= 16.0 * EPSILON * high {
            distance = select(distance, proposed, is_inside && abs(proposed - distance) < 0.001 * distance);
            break;
        }
        distance = select(opaque(root(low)) * root(high), proposed, is_inside && (step < FREE_STEPS || (step & 1u) == 0u));
    }

    set_cell(index, ORIGIN, origin);
    set_cell(index, SHIFT, direction * distance);
    set_cell(index, VALUE, value_at(origin, direction * distance));
    return step < MAX_STEPS;
}
