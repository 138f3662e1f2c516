//! Structured control flow as labels and branches, and the set of lanes that runs each statement.
//!
//! Every branch, loop, loop body, switch and call is a *region*, and `break`, `continue` and `return` jump to the end
//! of one. A warp instruction must name the lanes that take part, and hardware does not promise that lanes which parted
//! meet again. Where conditions are provably the same in all lanes, the mask is a constant. Otherwise, and only if a
//! subgroup operation needs it, the region is *tracked*: a vote gives each side of a branch its mask, and a lane that
//! jumps out stops at the region's end first, for a vote on who stays.

use naga::{BinaryOperator as Op, UnaryOperator};

use super::code::{Label, Operand, Spread, Type, emit};
use super::{Fact, LANES, Result, Site, Writer};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Branch,
    Loop,
    LoopBody,
    Switch,
    Call,
}

/// A stretch of code in which each statement is passed on every path to the later ones. Later scopes compare greater.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) struct Scope(usize);

struct Region {
    kind: Kind,
    site: Site,
    end: Label,
    /// Whether anything branches to `end`.
    is_target: bool,
    is_split: bool,
    /// `None` while the region runs whenever the code around it does.
    scope: Option<Scope>,
    /// Whether the code being written can be reached again from code that comes later.
    repeats: bool,
    mask_at_entry: Operand,
    /// In a tracked region: 0, or one more than the depth of the outer region that this lane is on its way to.
    bound_for: Option<Operand>,
    outer_targets: Vec<usize>,
}

pub(super) struct Flow {
    regions: Vec<Region>,
    scope_is_open: Vec<bool>,
    pub(super) reachable: bool,
    /// The lanes that run the current statement, and perhaps some that have ended or never existed.
    mask: Operand,
    /// Whether `mask` may name lanes that have ended or never existed.
    thinned: bool,
}

impl Flow {
    pub(super) fn new(threads: u32) -> Self {
        Self {
            regions: Vec::new(),
            scope_is_open: vec![true],
            reachable: true,
            mask: Operand::u32(u32::MAX),
            thinned: !threads.is_multiple_of(LANES),
        }
    }

    pub(super) fn depth(&self) -> usize {
        self.regions.len()
    }

    /// The depth of the innermost open region of one of these kinds.
    pub(super) fn innermost(&self, kinds: &[Kind]) -> Option<usize> {
        self.regions.iter().rposition(|region| kinds.contains(&region.kind))
    }

    /// Whether the lanes that were together at `depth` may have parted since.
    pub(super) fn is_split_from(&self, depth: usize) -> bool {
        self.regions[depth..].iter().any(|region| region.is_split)
    }

    /// Whether everything that enters the region at `depth` gets here.
    pub(super) fn is_certain_from(&self, depth: usize) -> bool {
        self.regions[depth..].iter().all(|region| region.scope.is_none())
    }

    /// Whether all 32 lanes are known to run the current statement.
    pub(super) fn is_full(&self) -> bool {
        !self.thinned && self.mask.bits().is_some()
    }

    pub(super) fn scope(&self) -> Scope {
        self.regions.iter().rev().find_map(|region| region.scope).unwrap_or(Scope(0))
    }

    /// Whether a variable still holds what was last stored in it or loaded from it, in `scope`.
    pub(super) fn still_holds(&self, scope: Scope) -> bool {
        let innermost_loop = self.regions.iter().rfind(|region| region.repeats);
        self.scope_is_open[scope.0] && innermost_loop.is_none_or(|region| region.scope <= Some(scope))
    }

    /// Ends the scope of the region at `depth`, and starts another.
    fn renew_scope(&mut self, depth: usize) {
        if let Some(old) = self.regions[depth].scope.replace(Scope(self.scope_is_open.len())) {
            self.scope_is_open[old.0] = false;
        }
        self.scope_is_open.push(true);
    }
}

impl Writer<'_> {
    /// Writes `body`, which is given the region's depth.
    pub(super) fn region(
        &mut self,
        kind: Kind,
        site: Site,
        body: impl FnOnce(&mut Self, usize) -> Result<()>,
    ) -> Result<()> {
        let is_split = self.facts.holds(site, Fact::Split);
        let is_tracked = is_split && self.facts.holds(site, Fact::Collective);
        self.flow.thinned |= kind == Kind::Loop && self.facts.holds(site, Fact::Thins);
        self.flow.regions.push(Region {
            kind,
            site,
            end: self.code.label(),
            is_target: false,
            is_split,
            scope: None,
            repeats: false,
            mask_at_entry: self.flow.mask,
            bound_for: is_tracked.then(|| self.code.copy(Operand::u32(0))),
            outer_targets: Vec::new(),
        });
        body(self, self.flow.depth() - 1)?;
        let region = self.flow.regions.pop().expect("pushed above");
        self.close(&region);
        Ok(())
    }

    fn close(&mut self, region: &Region) {
        if let Some(scope) = region.scope {
            self.flow.scope_is_open[scope.0] = false;
        }
        if region.is_target {
            self.code.place(region.end);
            self.flow.reachable = true;
        }
        self.flow.mask = region.mask_at_entry;
        let Some(bound_for) = region.bound_for.filter(|_| !region.outer_targets.is_empty()) else { return };
        let stays = self.code.binary(Op::Equal, bound_for, Operand::u32(0));
        self.flow.mask = self.ballot(stays, self.flow.mask);
        for &target in &region.outer_targets {
            let leaves = self.code.binary(Op::Equal, bound_for, Operand::u32(target as u32 + 1));
            let past = self.code.label();
            emit!(self.code, "@!{leaves} bra {past}");
            self.jump(target);
            self.code.place(past);
            self.flow.reachable = true;
        }
    }

    /// Leaves for the end of the region at depth `target`.
    pub(super) fn jump(&mut self, target: usize) {
        if self.flow.is_split_from(target + 1) {
            self.learn_from(target, Fact::Split);
            if self.facts.holds(self.flow.regions[target].site, Fact::Collective) {
                self.learn_from(target, Fact::Collective);
            }
        }
        let tracked = (target + 1..self.flow.depth()).rfind(|&depth| self.flow.regions[depth].bound_for.is_some());
        let stop = tracked.unwrap_or(target);
        let region = &mut self.flow.regions[stop];
        if let Some(bound_for) = region.bound_for.filter(|_| stop != target) {
            self.code.assign(bound_for, Operand::u32(target as u32 + 1));
            if !region.outer_targets.contains(&target) {
                region.outer_targets.push(target);
            }
        }
        emit!(self.code, "bra {}", region.end);
        region.is_target = true;
        if region.scope.is_none() {
            self.flow.renew_scope(stop);
        }
        self.flow.reachable = false;
    }

    /// Ends the invocation. Warp instructions do not wait for lanes that have ended, so the masks stay as they are.
    pub(super) fn exit(&mut self) {
        if self.flow.is_split_from(0) {
            self.learn_from(0, Fact::Thins);
            self.flow.thinned = true;
        }
        emit!(self.code, "ret");
        self.flow.reachable = false;
    }

    fn learn_from(&mut self, depth: usize, fact: Fact) {
        for region in &self.flow.regions[depth..] {
            self.facts.learn(region.site, fact);
        }
    }

    /// The mask for a subgroup operation at this point.
    pub(super) fn lane_mask(&mut self) -> Operand {
        self.facts.learn(Site::ENTRY, Fact::Collective);
        self.learn_from(0, Fact::Collective);
        self.flow.mask
    }

    pub(super) fn ballot(&mut self, condition: Operand, mask: Operand) -> Operand {
        let condition = self.code.in_register(condition);
        self.code.compute(Type::U32, "vote.sync.ballot.b32", &[condition, mask]).with_spread(Spread::Uniform)
    }

    /// Writes `side(true)` for where the condition holds and `side(false)` for where it does not.
    pub(super) fn branch(
        &mut self,
        site: Site,
        condition: Operand,
        side: &dyn Fn(&mut Self, bool) -> Result<()>,
    ) -> Result<()> {
        if let Some(constant) = condition.bits() {
            return side(self, constant != 0);
        }
        if !condition.is_uniform() {
            self.facts.learn(site, Fact::Split);
        }
        self.region(Kind::Branch, site, |writer, depth| {
            let mut masks = [writer.flow.mask; 2];
            if writer.flow.regions[depth].bound_for.is_some() && !condition.is_uniform() {
                masks[0] = writer.ballot(condition, masks[0]);
                let others = writer.code.unary(UnaryOperator::BitwiseNot, masks[0]);
                masks[1] = writer.code.binary(Op::And, masks[1], others);
            }
            let otherwise = writer.code.label();
            emit!(writer.code, "@!{condition} bra {otherwise}");
            writer.flow.renew_scope(depth);
            writer.flow.mask = masks[0];
            side(writer, true)?;
            if writer.flow.reachable {
                writer.jump(depth);
            }
            writer.code.place(otherwise);
            writer.flow.reachable = true;
            writer.flow.renew_scope(depth);
            writer.flow.mask = masks[1];
            side(writer, false)
        })
    }

    /// Repeats `iteration` until it jumps out of the loop at `depth`.
    pub(super) fn repeat(&mut self, depth: usize, iteration: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let mask = self.flow.regions[depth].bound_for.map(|_| self.code.copy(self.flow.mask));
        let head = self.code.label();
        self.code.place(head);
        if let Some(mask) = mask {
            self.flow.mask = self.code.copy(mask);
        }
        self.flow.renew_scope(depth);
        self.flow.regions[depth].repeats = true;
        iteration(self)?;
        if self.flow.reachable {
            if let Some(mask) = mask {
                self.code.assign(mask, self.flow.mask);
            }
            emit!(self.code, "bra {head}");
            self.flow.reachable = false;
        }
        Ok(())
    }
}
