//! Cutting a range of indices into the parts that launches and workspaces take.

use std::ops::Range;

/// Consecutive ranges of `len` indices that cover `whole`. The last may be shorter.
pub(crate) fn chunks(whole: Range<usize>, len: usize) -> impl DoubleEndedIterator<Item = Range<usize>> {
    let end = whole.end;
    whole.step_by(len).map(move |first| first..end.min(first.saturating_add(len)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chunks_cover_the_range_once() {
        assert!(chunks(2..9, 3).eq([2..5, 5..8, 8..9]));
        assert!(chunks(2..9, usize::MAX).eq(std::iter::once(2..9)));
        assert_eq!(chunks(4..4, 3).count(), 0);
    }
}
