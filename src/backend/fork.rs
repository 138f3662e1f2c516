//! Launches that may run beside each other. Running a list in its order is always right, and a backend may do just that.

/// A launch's place in a fork: an urgent chain, followed in the list by a chain that does not depend on it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Branch {
    /// No two forks have the same number.
    pub(crate) fork: u64,
    pub(crate) is_urgent: bool,
    #[cfg_attr(
        not(any(windows, target_os = "linux")),
        allow(dead_code, reason = "only Vulkan deals a background out")
    )]
    pub(crate) span: Span,
}

/// Why a launch takes long, which says what may run beside it where both branches share their barriers.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Span {
    /// It is over soon, and anything longer beside it would hold up its chain.
    #[default]
    Brief,
    /// A few workgroups take many steps, as in a panel.
    Deep,
    /// Many workgroups keep the device busy, as in a product.
    Wide,
}

/// Cuts a list into pairs of chains that may run side by side, the urgent one first. The second is empty outside
/// forks, and where a fork has lost a branch to another list or to another thread's launch.
#[cfg_attr(
    not(any(feature = "cuda-cudarc-019", windows, target_os = "linux")),
    allow(dead_code, reason = "wgpu's own passes cannot overlap")
)]
pub(super) fn stretches<L>(
    launches: &[L],
    branch_of: impl Fn(&L) -> Option<Branch> + Copy,
) -> impl Iterator<Item = (&[L], &[L])> {
    let fork_of = move |launch: &L| branch_of(launch).map(|branch| branch.fork);
    launches.chunk_by(move |one, next| fork_of(one) == fork_of(next)).map(move |stretch| {
        let urgent = stretch.partition_point(|launch| branch_of(launch).is_some_and(|branch| branch.is_urgent));
        stretch.split_at(if urgent == 0 { stretch.len() } else { urgent })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_unbroken_branches_of_one_fork_are_paired() {
        let branch_of = |&letter: &u8| {
            let fork = letter.to_ascii_lowercase().into();
            letter.is_ascii_alphabetic().then_some(Branch {
                fork,
                is_urgent: letter.is_ascii_uppercase(),
                span: Span::Brief,
            })
        };
        let text = |letters| std::str::from_utf8(letters).unwrap();
        let pairs = stretches(b"aa..BBbCccD.Dd.dE", branch_of).map(|(one, other)| [text(one), text(other)].join("|"));
        assert_eq!(pairs.collect::<Vec<_>>().join(" "), "aa| ..| BB|b C|cc D| .| D|d .| d| E|");
    }
}
