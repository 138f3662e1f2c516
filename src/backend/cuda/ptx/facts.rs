//! What one pass over a kernel tells the next.

use std::any::TypeId;

use rustc_hash::{FxHashMap, FxHashSet};

/// A statement or variable within one inlined call. It has the same number in every pass.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Site(usize);

impl Site {
    pub(super) const ENTRY: Self = Self(0);
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Fact {
    /// The variable has a dynamic index, so it lives in local memory.
    InMemory,
    /// This scalar of the variable may differ between the lanes of a warp.
    Varying(usize),
    /// The lanes that enter the region may take different paths through it.
    Split,
    /// A subgroup operation depends on which lanes take which path through the region.
    Collective,
    /// Some lanes of a warp may end within the region while others go on.
    Thins,
}

#[derive(Default)]
pub(super) struct Facts {
    sites: FxHashMap<(Site, usize, TypeId), Site>,
    known: FxHashSet<(Site, Fact)>,
    variables_in_memory: usize,
    uses_subgroups: bool,
}

impl Facts {
    /// The site of an IR node in the call at `caller`. Its type tells a node from a field at the same address.
    pub(super) fn site<T: 'static>(&mut self, caller: Site, node: &T) -> Site {
        let next = Site(self.sites.len() + 1);
        *self.sites.entry((caller, std::ptr::from_ref(node).addr(), TypeId::of::<T>())).or_insert(next)
    }

    pub(super) fn learn(&mut self, site: Site, fact: Fact) {
        if self.known.insert((site, fact)) {
            self.variables_in_memory += usize::from(fact == Fact::InMemory);
            self.uses_subgroups |= fact == Fact::Collective;
        }
    }

    pub(super) fn holds(&self, site: Site, fact: Fact) -> bool {
        self.known.contains(&(site, fact))
    }

    /// How many of the facts can change the code. Those about lanes matter to subgroup operations only.
    pub(super) fn count(&self) -> usize {
        if self.uses_subgroups { self.known.len() } else { self.variables_in_memory }
    }
}
