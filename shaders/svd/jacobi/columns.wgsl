// What the kernels of the general iteration share. A workgroup works on whole columns of `w` and `v`.
//
// Each column of `w` is stored near length 1, with its own power of two in `exponents`, so that nothing underflows
// however far apart the columns are. Row 1 of `exponents` holds the one under which the column has vanished.

// The exponent of a column that replaced a vanished one. Nothing of it reaches the others, and its value is 0.
const SPARE = -100000;
// How far a column may shrink: by five times the digits of a number.
const SHRINKAGE = select(115, 260, IS_DOUBLE);

// The rows that a thread takes in one turn of a loop, which keeps loops short and sums accurate.
const RUN = 4u;

// 2^exponent, or 0 where that is not a normal number.
fn power_of_two_or_zero(exponent: i32) -> Real { return power_of_two(max(exponent, -i32(EXPONENT_BIAS))); }
