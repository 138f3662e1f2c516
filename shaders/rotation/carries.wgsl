// High up a long real column, |s| is within an ulp or so of 1, and what a stage keeps would round the same way many
// times over. If CARRIES, what one tick rounds off is therefore added to the next. Complex phases mix the roundings anyway.

@if (CARRIES) {
    // What rounding has so far kept from |s|, from |r| and from the kept entry.
    var<private> owed_sine: Real;
    var<private> owed_length: Real;
    var<private> owed_entry: Real;

    // Below this c², two terms of its series give 1 - |s|.
    const SMALL_SQUARE = select(Real(0x1p-12), Real(0x1p-27), IS_DOUBLE);

    // A rounded sum, and what it lacks.
    fn carried_sum(large: Real, small: Real) -> vec2<Real> {
        let addend = opaque(small);
        let sum = opaque(large + addend);
        return vec2(sum, addend - opaque(sum - large));
    }

    fn with_carries(rotation: Rotation, pivot: Real) -> Rotation {
        let square = rotation.c * rotation.c;
        if square > SMALL_SQUARE { return rotation; }
        let shortfall = square * fma(square, Real(0.125), Real(0.5));
        let sine = carried_sum(ONE, owed_sine - shortfall);
        let length = carried_sum(abs(pivot), fma(shortfall, abs(rotation.r), owed_length));
        owed_sine = sine.y;
        owed_length = length.y;
        return Rotation(rotation.c, phase(rotation.s) * sine.x, phase(rotation.r) * length.x);
    }

    fn next_kept(c: Real, s: Real, received: Real, kept: Real) -> Real {
        owed_entry *= s;
        if c * c > SMALL_SQUARE { return rotated_upper(c, s, received, kept); }
        let turned = phase(s) * kept;
        let next = carried_sum(turned, fma(c, received, owed_entry) - opaque(ONE - abs(s)) * turned);
        owed_entry = next.y;
        return next.x;
    }
} @else {
    fn with_carries(rotation: Rotation, pivot: Scalar) -> Rotation { return rotation; }
    fn next_kept(c: Real, s: Scalar, received: Scalar, kept: Scalar) -> Scalar { return rotated_upper(c, s, received, kept); }
}
