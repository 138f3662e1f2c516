// Reading a Hermitian matrix from the lower triangle of the buffer `a`.
// `Params` has `a: View`, `conjugate: u32` and `checks: u32`, which `Hermitian::arguments` sets.

// The magnitude bits of the largest entry, and of the largest entry of A - Aᴴ. They are joined by `max`.
alias Findings = vec2<u32>;

// An entry of A from the stored one, which `is_mirrored` for the upper triangle.
fn hermitian_value(stored: Scalar, is_mirrored: bool, is_diagonal: bool) -> Scalar {
    return choose(choose(stored, conj(stored), (params.conjugate != 0u) != is_mirrored), from_real(re(stored)), is_diagonal);
}

// Any entry. The upper triangle and the imaginary part of the diagonal play no part in it.
fn hermitian_entry(member: u32, row: u32, col: u32) -> Scalar {
    return hermitian_value(a[at(params.a, member, max(row, col), min(row, col))], row < col, row == col);
}

// What an entry of the lower triangle and its mirror image tell about the matrix. The latter counts only with `checks`.
fn findings_of(value: Scalar, mirror: Scalar) -> Findings {
    let of_mirror = Findings(magnitude_bits(mirror), magnitude_bits(sub(value, conj(mirror))));
    return max(Findings(magnitude_bits(value), 0u), select(Findings(), of_mirror, params.checks != 0u));
}

// Likewise for the entry whose `hermitian_entry` is `value`.
fn inspect(member: u32, row: u32, col: u32, value: Scalar) -> Findings {
    let checks = params.checks != 0u;
    return findings_of(value, a[at(params.a, member, select(row, col, checks), select(col, row, checks))]);
}

@include("hermitian/verdict")
