//! Two chains of launches that may run at the same time.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::Device;
use super::hold::Hold;
use crate::Result;
use crate::backend::{Binding, Branch, Span};

struct Fork {
    branch: Branch,
    /// Keeps the workspaces of the urgent chain from the other one.
    hold: Arc<Hold>,
}

thread_local! {
    static FORK: RefCell<Option<Fork>> = const { RefCell::new(None) };
}

/// Leaves the fork when dropped, also by a panic.
struct Leave;

impl Drop for Leave {
    fn drop(&mut self) {
        FORK.take();
    }
}

impl Device {
    /// Runs `urgent`, a chain of launches that leaves most of the device idle, while `background` fills the rest. Neither
    /// may touch what the other writes. Both are complete before the launches that follow. Inside either of them, a
    /// further pair runs in its order.
    pub(crate) fn side_by_side<R>(
        &self,
        urgent: impl FnOnce() -> Result<R>,
        background: impl FnOnce() -> Result<()>,
    ) -> Result<R> {
        static FORKS: AtomicU64 = AtomicU64::new(0);
        let leave = FORK.with_borrow(Option::is_none).then(|| {
            let branch = Branch { fork: FORKS.fetch_add(1, Ordering::Relaxed), is_urgent: true, span: Span::Brief };
            FORK.set(Some(Fork { branch, hold: self.shared.pool.new_hold() }));
            Leave
        });
        let result = urgent()?;
        if leave.is_some() {
            FORK.with_borrow_mut(|fork| fork.iter_mut().for_each(|fork| fork.branch.is_urgent = false));
        }
        background().map(|()| result)
    }
}

/// The branch of a launch that this thread makes now.
pub(crate) fn branch_for(bindings: &[Binding], span: Span) -> Option<Branch> {
    FORK.with_borrow(|fork| {
        let Fork { branch, hold } = fork.as_ref()?;
        if branch.is_urgent {
            bindings.iter().for_each(|binding| hold.add(&binding.memory));
        }
        Some(Branch { span, ..*branch })
    })
}

pub(super) fn is_own_hold(hold: &Arc<Hold>) -> bool {
    FORK.with_borrow(|fork| fork.as_ref().is_some_and(|fork| fork.branch.is_urgent && Arc::ptr_eq(&fork.hold, hold)))
}

#[cfg(test)]
pub(crate) mod tests {
    use crate::testing::for_each_scalar;
    use crate::{Device, Scalar, Vector};

    /// Each branch passes its values through workspaces of one size, which the pool would gladly give to the other.
    pub(crate) fn branches_keep_their_order_and_their_workspaces<T: Scalar>(gpu: &Device) {
        let number = |value: f64| T::narrow(value.into());
        let (len, one) = (70_000, number(1.0));
        let ones = Vector::from_slice(gpu, &vec![one; len]).unwrap();
        let add = |times: usize, sum: &mut Vector<T>| {
            (0..times).try_for_each(|_| {
                let mut workspace = sum.try_clone()?;
                crate::blas::axpy(one, &ones, &mut workspace)?;
                sum.copy_from(&workspace)
            })
        };
        // A list that comes again is replayed, where the backend can.
        for (urgent, background) in [(5, 1), (1, 4), (0, 2), (2, 0), (3, 3), (3, 3), (3, 3), (3, 3)] {
            let [mut x, mut y] = [(); 2].map(|()| Vector::<T>::zeros(gpu, len).unwrap());
            let both = || {
                gpu.side_by_side(|| add(urgent, &mut x), || add(background, &mut y))?;
                crate::blas::axpy(number(10.0), &y, &mut x)
            };
            gpu.call(both).unwrap();
            assert!(x.read().unwrap() == vec![number((urgent + 10 * background) as f64); len]);
        }
    }
    for_each_scalar!(branches_keep_their_order_and_their_workspaces);
}
