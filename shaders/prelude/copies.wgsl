// Copies from storage to workgroup memory that go on while the thread works. The PTX writer puts instructions in place
// of these bodies, and of that of each function whose name starts with `start_copy_`. Such a function has this form,
// for one array of each kind whose entries have 4, 8 or 16 bytes:
//
//     fn start_copy_x(slot: u32, index: u32, exists: bool) { slots[slot] = choose(ZERO, x[select(0u, index, exists)], exists); }

// Ends a set of the copies that this thread has started. A set may be empty.
fn commit_copies() {}

// Waits until no more than this constant number of the thread's newest sets are unfinished. Other threads see the
// results after the next barrier.
fn await_copies(unfinished: u32) {}
