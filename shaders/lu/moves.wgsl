// What k interchanges do together, as two columns of k rows: from where each of the first k rows gets its entries, and
// where its own go. No other row moves, except to take the place of one of these.

const SOURCES = 0u;
const DESTINATIONS = 1u;

// Where the row at `position` is after the rows at `upper` and `lower` are interchanged.
fn interchanged(position: u32, upper: u32, lower: u32) -> u32 {
    return select(select(position, lower, position == upper), upper, position == lower);
}
