//! A device's kernel variants, which are compiled side by side while the call that needs them goes on.
//!
//! Laying out a launch takes only the kernel's signature. So a first call runs through all its launches, starts a
//! compilation for each new variant, and waits for them together when it ends.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use web_time::Instant;

use crate::backend::{Backend, Launch, Pipeline};
use crate::shader::{Aliases, Signature, Variant, build_module};
use crate::workers::Workers;
use crate::{Error, Result};

/// Sizes come in buckets, so the number of variants is bounded.
pub(crate) struct KernelCache {
    compilers: Workers,
    programs: Mutex<FxHashMap<Variant, Arc<Program>>>,
    backend: Arc<dyn Backend>,
}

pub(crate) struct Program {
    variant: Variant,
    pub(crate) signature: Signature,
    compilations: Mutex<Vec<(Aliases, Compilation)>>,
}

/// A pipeline that may not be ready yet.
#[derive(Clone, Default)]
pub(crate) struct Compilation(Arc<OnceLock<Result<Pipeline>>>);

impl Compilation {
    pub(super) fn finish(&self, outcome: Result<Pipeline>) {
        self.0.get_or_init(|| outcome);
    }

    pub(super) fn is_finished(&self) -> bool {
        self.0.get().is_some()
    }

    pub(super) fn has_succeeded(&self) -> bool {
        self.0.get().is_some_and(Result::is_ok)
    }

    fn has_failed(&self) -> bool {
        self.0.get().is_some_and(Result::is_err)
    }

    pub(super) fn wait(&self) -> Result<Pipeline> {
        self.0.wait().clone()
    }
}

/// Waits for the launch's pipeline.
pub(super) fn compiled(Launch { pipeline, bindings, params, groups, branch }: Launch<Compilation>) -> Result<Launch> {
    Ok(Launch { pipeline: pipeline.wait()?, bindings, params, groups, branch })
}

impl KernelCache {
    pub(super) fn new(backend: Arc<dyn Backend>) -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Self { compilers: Workers::new("givens compiler", cores), programs: Mutex::default(), backend }
    }

    pub(crate) fn program(&self, variant: &Variant) -> Result<Arc<Program>> {
        if let Some(program) = self.programs.lock().get(variant) {
            return Ok(Arc::clone(program));
        }
        let signature = Signature::of(variant, &self.backend.info().capabilities)
            .map_err(|reason| Error::kernel(variant.shader.name, reason))?;
        let program = Program { variant: variant.clone(), signature, compilations: Mutex::default() };
        Ok(Arc::clone(self.programs.lock().entry(variant.clone()).or_insert(Arc::new(program))))
    }

    /// Starts it if this is the first use, or if the last try failed, as it may for want of memory.
    pub(crate) fn compilation(&self, program: &Arc<Program>, aliases: Aliases) -> Compilation {
        let mut known = program.compilations.lock();
        known.retain(|(_, compilation)| !compilation.has_failed());
        if let Some((_, compilation)) = known.iter().find(|(known, _)| *known == aliases) {
            return compilation.clone();
        }
        let compilation = Compilation::default();
        known.push((aliases, compilation.clone()));
        drop(known);
        let (backend, program, result) = (Arc::clone(&self.backend), Arc::clone(program), compilation.clone());
        self.compilers.start(move || {
            let outcome = catch_unwind(AssertUnwindSafe(|| program.compile(&*backend, aliases)));
            let name = program.variant.shader.name;
            result.finish(outcome.unwrap_or_else(|_| Err(Error::kernel(name, "its compiler panicked"))));
        });
        compilation
    }

    /// The name and WGSL of every variant used so far.
    #[cfg(test)]
    pub(crate) fn sources(&self) -> Vec<(&'static str, String)> {
        let source = |variant| crate::shader::assemble(variant, &self.backend.info().capabilities).unwrap();
        self.programs.lock().keys().map(|variant| (variant.shader.name, source(variant))).collect()
    }
}

impl Program {
    fn compile(&self, backend: &dyn Backend, aliases: Aliases) -> Result<Pipeline> {
        let start = Instant::now();
        let module = build_module(&self.variant, &self.signature, &backend.info().capabilities, aliases)?;
        let parsing = start.elapsed();
        let pipeline = backend.compile(&module)?;
        log::debug!("compiled in {:.1?}, of which {parsing:.1?} to parse: {}", start.elapsed(), self.variant);
        Ok(pipeline)
    }
}
