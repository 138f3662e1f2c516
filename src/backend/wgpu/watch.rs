//! Catching work that a driver drops without a word.
//!
//! Metal reports a submission that its watchdog ended as a success. So each submission ends with a kernel that counts
//! it, and each read compares that count with the host's. Older versions of lavapipe give an invocation 65,535
//! iterations for all its loops together, and then leave every loop after one. So there each kernel ends with a short
//! loop, and reports if that is cut short. Both cost time, and are done only on those drivers.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use naga::{BinaryOperator, Block, Expression, Span, Statement};
use parking_lot::Mutex;
use wgpu::BufferUsages;

use super::{Queue, transfer};
use crate::backend::Download;
use crate::{Error, Result};

/// The words of the watch's buffer.
const SUBMISSIONS: u32 = 0;
const CUT_SHORT: u32 = 1;
const PROBE_LENGTH: u32 = 2;
const INITIAL_WORDS: [u32; 3] = [0, 0, 4];

pub(super) struct Watch {
    pub(super) words: wgpu::Buffer,
    pub(super) probes_loops: bool,
    counter: wgpu::ComputePipeline,
    counter_bindings: wgpu::BindGroup,
    submitted: AtomicU32,
    /// A kernel reports its position in this list, counted from 1.
    kernels: Mutex<Vec<&'static str>>,
}

impl Watch {
    /// `None` for a driver that reports its failures.
    pub(super) fn if_needed(queue: &Queue) -> Result<Option<Arc<Self>>> {
        let (device, adapter) = (&queue.device, queue.device.adapter_info());
        let probes_loops = adapter.name.starts_with("llvmpipe");
        if !probes_loops && adapter.backend != wgpu::Backend::Metal {
            return Ok(None);
        }
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let words = queue.create_buffer(size_of_val(&INITIAL_WORDS) as u64, usage)?;
        let module = naga::front::wgsl::parse_str(include_str!("count_submission.wgsl"))
            .map_err(|error| Error::kernel("count_submission", error))?;
        queue.checked(0, || {
            queue.queue.write_buffer(&words, 0, bytemuck::bytes_of(&INITIAL_WORDS));
            let source = wgpu::ShaderSource::Naga(std::borrow::Cow::Owned(module));
            let counter = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: None,
                layout: None,
                module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
                entry_point: None,
                compilation_options: Default::default(),
                cache: None,
            });
            let counter_bindings = device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &counter.get_bind_group_layout(0),
                entries: &[wgpu::BindGroupEntry { binding: 0, resource: words.as_entire_binding() }],
            });
            let (submitted, kernels) = Default::default();
            Some(Arc::new(Self { words, probes_loops, counter, counter_bindings, submitted, kernels }))
        })
    }

    /// Ends a pass. Once it is submitted, [`Self::expect_one_more`] must follow.
    pub(super) fn count(&self, pass: &mut wgpu::ComputePass<'_>) {
        pass.set_pipeline(&self.counter);
        pass.set_bind_group(0, &self.counter_bindings, &[]);
        pass.dispatch_workgroups(1, 1, 1);
    }

    pub(super) fn expect_one_more(&self) {
        self.submitted.fetch_add(1, Ordering::SeqCst);
    }

    /// Starts checking all the work that has been submitted.
    pub(super) fn start_check(self: &Arc<Self>, queue: &Arc<Queue>) -> Result<Check> {
        let expected = self.submitted.load(Ordering::SeqCst);
        let words = transfer::start_download(queue, &self.words, 0, self.words.size())?;
        Ok(Check { watch: Arc::clone(self), expected, words })
    }

    /// Makes the entry point of `module` call its former self and then probe the loop budget. The watch's buffer
    /// becomes this `binding` of group 0.
    pub(super) fn add_probe(&self, module: &mut naga::Module, name: &'static str, binding: u32) {
        let mut kernels = self.kernels.lock();
        let position = kernels.iter().position(|&known| known == name).unwrap_or_else(|| {
            kernels.push(name);
            kernels.len() - 1
        });
        let mut entry = Builder::default();
        let mut former = std::mem::take(&mut module.entry_points[0].function);
        entry.function.arguments.clone_from(&former.arguments);
        former.arguments.iter_mut().for_each(|argument| argument.binding = None);
        let arguments =
            (0..former.arguments.len() as u32).map(|i| entry.add(Expression::FunctionArgument(i))).collect();
        entry.push(Statement::Call {
            function: module.functions.append(former, Span::UNDEFINED),
            arguments,
            result: None,
        });
        entry.probe(module, binding, position as u32 + 1);
        module.entry_points[0].function = entry.function;
    }
}

pub(super) struct Check {
    watch: Arc<Watch>,
    expected: u32,
    words: Box<dyn Download>,
}

impl Check {
    pub(super) fn finish(self) -> Result<()> {
        let mut words = INITIAL_WORDS;
        self.words.finish(bytemuck::bytes_of_mut(&mut words))?;
        let cut_short = words[CUT_SHORT as usize].checked_sub(1);
        let reason = if let Some(name) =
            cut_short.and_then(|position| self.watch.kernels.lock().get(position as usize).copied())
        {
            format!("lavapipe cut the loops of kernel {name} short; a current Mesa does not")
        } else if self.expected.wrapping_sub(words[SUBMISSIONS as usize]).cast_signed() > 0 {
            // Other threads may have submitted more since the check began, so the device may well be ahead.
            "the driver ended a submission before it was done, probably because it took too long".into()
        } else {
            return Ok(());
        };
        Err(Error::DeviceLost { reason })
    }
}

/// A download that fails unless the work before it was done.
pub(super) struct CheckedDownload {
    /// Started before `data`, and so ready no later.
    pub(super) check: Check,
    pub(super) data: Box<dyn Download>,
}

impl Download for CheckedDownload {
    fn is_ready(&mut self) -> Result<bool> {
        self.data.is_ready()
    }

    fn finish(self: Box<Self>, into: &mut [u8]) -> Result<()> {
        self.check.finish()?;
        self.data.finish(into)
    }
}

#[derive(Default)]
struct Builder {
    function: naga::Function,
}

impl Builder {
    fn push(&mut self, statement: Statement) {
        self.function.body.push(statement, Span::UNDEFINED);
    }

    fn add(&mut self, expression: Expression) -> naga::Handle<Expression> {
        let is_computed = !expression.needs_pre_emit();
        let handle = self.function.expressions.append(expression, Span::UNDEFINED);
        if is_computed {
            self.push(Statement::Emit(naga::Range::new_from_bounds(handle, handle)));
        }
        handle
    }

    /// `var count = 0u; loop { count++; break if count == length } if count != length { words[CUT_SHORT] = report }`
    fn probe(&mut self, module: &mut naga::Module, binding: u32, report: u32) {
        let mut add_type = |inner| module.types.insert(naga::Type { name: None, inner }, Span::UNDEFINED);
        let word = add_type(naga::TypeInner::Scalar(naga::Scalar::U32));
        let words = naga::GlobalVariable {
            name: None,
            space: naga::AddressSpace::Storage { access: naga::StorageAccess::LOAD | naga::StorageAccess::STORE },
            binding: Some(naga::ResourceBinding { group: 0, binding }),
            ty: add_type(naga::TypeInner::Array { base: word, size: naga::ArraySize::Dynamic, stride: 4 }),
            init: None,
            memory_decorations: naga::MemoryDecorations::empty(),
        };
        let words = self.add(Expression::GlobalVariable(module.global_variables.append(words, Span::UNDEFINED)));
        let count = naga::LocalVariable { name: None, ty: word, init: None };
        let count = self.function.local_variables.append(count, Span::UNDEFINED);
        let count = self.add(Expression::LocalVariable(count));
        let [one, report] = [1, report].map(|value| self.add(Expression::Literal(naga::Literal::U32(value))));
        let [length, cut_short] =
            [PROBE_LENGTH, CUT_SHORT].map(|index| self.add(Expression::AccessIndex { base: words, index }));
        let length = self.add(Expression::Load { pointer: length });

        let before_loop = std::mem::take(&mut self.function.body);
        let so_far = self.add(Expression::Load { pointer: count });
        let next = self.add(Expression::Binary { op: BinaryOperator::Add, left: so_far, right: one });
        self.push(Statement::Store { pointer: count, value: next });
        let done = self.add(Expression::Binary { op: BinaryOperator::GreaterEqual, left: next, right: length });
        let continuing = std::mem::replace(&mut self.function.body, before_loop);
        self.push(Statement::Loop { body: Block::new(), continuing, break_if: Some(done) });

        let reached = self.add(Expression::Load { pointer: count });
        let condition = self.add(Expression::Binary { op: BinaryOperator::Less, left: reached, right: length });
        let accept = Block::from_vec(vec![Statement::Store { pointer: cut_short, value: report }]);
        self.push(Statement::If { condition, accept, reject: Block::new() });
    }
}
