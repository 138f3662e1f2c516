// The entry that a stage of the pipeline keeps, and passes through one rotation after another.
//
// High up a tall column |s| is nearly 1, so the entry takes a rounding error from every row, and where the rows are
// alike, those errors all go one way. If COMPENSATED, they are kept from adding up:
//
// - With p and q the phases of a rotation's r and g, s = |s| p conj(q). Those phases cancel along the chain, so the entry
//   is held without them, and only the real |s| multiplies it.
// - With |s| = 1 - d, that product becomes a small addend, which is summed with Kahan's compensation.

@include("rotation/rotate")

@if (COMPENSATED) {
    // One rotation of the chain, with its d and its p.
    struct Link { s: Scalar, phase: Scalar, c: Real, deficit: Real }
    // `unphased` is `value` over the phase of the last link, and `error` what rounding has left out of that.
    struct Kept { value: Scalar, unphased: Scalar, error: Scalar }

    fn link_of(c: Real, s: Scalar, p: Scalar) -> Link {
        @if (IS_COMPLEX) { let modulus = root(abs_squared(s)); } @else { let modulus = abs(s); }
        // 1 - |s| would cancel.
        return Link(s, p, c, divide(c * c, Real(1.0) + modulus));
    }

    // A large c damps the errors so far, and so is applied plainly. So are the rotations at the ends of a block, whose
    // neighbours' phases are not at hand.
    fn is_plain(link: Link, is_end: bool) -> bool { return link.c > Real(0.5) || is_end; }

    fn start_chain(value: Scalar) -> Kept { return Kept(value, value, ZERO); }

    fn compensated_sum(kept: Kept, change: Scalar, link: Link) -> Kept {
        let addend = opaque_scalar(add(change, kept.error));
        let sum = opaque_scalar(add(kept.unphased, addend));
        return Kept(mul(link.phase, sum), sum, sub(addend, opaque_scalar(sub(sum, kept.unphased))));
    }

    // c received + s kept.
    fn next_kept(kept: Kept, received: Scalar, link: Link, is_end: bool) -> Kept {
        if is_plain(link, is_end) {
            let value = rotated_upper(link.c, link.s, received, kept.value);
            return Kept(value, mul(conj(link.phase), value), ZERO);
        }
        let inflow = scale(mul(conj(link.phase), received), link.c);
        return compensated_sum(kept, scale_add(kept.unphased, -link.deficit, inflow), link);
    }

    // The link's r once more, from its g, the pivot, as |r| = |g| + d |r|.
    fn next_pivot(pivot: Kept, r: Scalar, link: Link, is_end: bool) -> Kept {
        let modulus = re(mul(conj(link.phase), r));
        if is_plain(link, is_end) { return Kept(r, from_real(modulus), ZERO); }
        return compensated_sum(pivot, from_real(link.deficit * modulus), link);
    }
} @else {
    struct Link { s: Scalar, c: Real }
    struct Kept { value: Scalar }

    fn link_of(c: Real, s: Scalar, p: Scalar) -> Link { return Link(s, c); }
    fn start_chain(value: Scalar) -> Kept { return Kept(value); }
    fn next_kept(kept: Kept, received: Scalar, link: Link, is_end: bool) -> Kept {
        return Kept(rotated_upper(link.c, link.s, received, kept.value));
    }
    fn next_pivot(pivot: Kept, r: Scalar, link: Link, is_end: bool) -> Kept { return Kept(r); }
}
