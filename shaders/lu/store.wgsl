// Writing STAGE_COLS columns of each thread's tile from FIRST_STORED on, with each row at its position. A team of one
// thread STAGES them. The including shader defines `write_result(member, row, col, entry)`.

const STAGE_ROWS = ROWS;
const STAGE_SIDE = 1u;

@include("blas/factored/stage")

fn store(first_member: u32, thread: u32, cols: u32) {
    let seat = seat_of(thread);
    @if (STAGES) {
        @unroll for (var c = 0u; c < STAGE_COLS; c++) {
            @unroll for (var i = 0u; i < ROWS; i++) { stage[stage_slot(seat.team, positions[i], c)] = tile[FIRST_STORED + c][i]; }
        }
        workgroupBarrier();
        @unroll for (var round = 0u; round < STAGE_ROUNDS; round++) {
            let place = staged(round, thread);
            let entry = stage[stage_slot(place.team, place.row, place.col)];
            if first_member + place.team < params.count { write_result(first_member + place.team, place.row, place.col, entry); }
        }
    } @else {
        @unroll for (var i = 0u; i < ROWS; i++) {
            if (first_member + seat.team < params.count) & (positions[i] < params.rows) {
                @unroll for (var c = 0u; c < STAGE_COLS; c++) {
                    let col = c * GROUPS + seat.group;
                    if (c + 2u < STAGE_COLS) | (col < cols) { write_result(first_member + seat.team, positions[i], col, tile[FIRST_STORED + c][i]); }
                }
            }
        }
    }
}
