//! The method: the median of host wall time from the call to the end of the wait, after a warm-up.

use std::time::{Duration, Instant};

use crate::{Result, turns};

/// Calls shorter than this repeat back to back within one sample, so that the wait's latency does not dominate.
const SHORT: Duration = Duration::from_millis(4);
const MAX_BACK_TO_BACK: usize = 20;
/// A call this long is its own warm-up, and steady enough for one sample.
const LONG: Duration = Duration::from_millis(350);
const SAMPLING: Duration = Duration::from_millis(80);
const MIN_SAMPLES: usize = 3;
const MAX_SAMPLES: usize = 51;

/// What is timed. Calls return once their work is submitted.
trait Subject {
    /// Gets ready for `calls` calls, outside the timed span.
    fn prepare(&mut self, calls: usize) -> Result<()>;
    fn call(&mut self, index: usize) -> Result<()>;
}

#[derive(Clone, Copy)]
pub struct Timer<'a> {
    warm_up: Duration,
    /// Returns when all submitted work is done. Work on the host has none.
    wait: Option<&'a dyn Fn() -> Result<()>>,
}

impl Timer<'_> {
    /// A timer for work on the host.
    pub fn new(warm_up: Duration) -> Self {
        Self { warm_up, wait: None }
    }

    /// The same timer, for work on a device.
    pub fn waiting(self, wait: &dyn Fn() -> Result<()>) -> Timer<'_> {
        Timer { warm_up: self.warm_up, wait: Some(wait) }
    }

    /// For a subject that follows another at once, and so finds the clocks already up.
    pub fn already_warm(self) -> Self {
        Self { warm_up: self.warm_up / 10, ..self }
    }

    /// Milliseconds for a call that leaves its input alone, and the result of the last one.
    pub fn time<R, E>(&self, mut call: impl FnMut() -> Result<R, E>) -> Result<(f64, R)>
    where
        Box<dyn std::error::Error>: From<E>,
    {
        let mut last = None;
        let ms = self.median(&mut Pure(&mut || {
            // Freed first, as in a user's loop, so that the peak holds one result.
            last = None;
            last = Some(call()?);
            Ok(())
        }))?;
        Ok((ms, last.ok_or("nothing was timed")?))
    }

    /// Milliseconds for a call that overwrites its input, and what one of the timed calls left there.
    ///
    /// Each call gets an input of its own, which `allocate` makes once and `restore` fills before every sample.
    pub fn time_in_place<I>(
        &self,
        mut allocate: impl FnMut() -> Result<I>,
        mut restore: impl FnMut(&mut I) -> Result<()>,
        mut call: impl FnMut(&mut I) -> Result<()>,
    ) -> Result<(f64, I)> {
        let mut subject =
            InPlace { inputs: Vec::new(), allocate: &mut allocate, restore: &mut restore, call: &mut call };
        let ms = self.median(&mut subject)?;
        Ok((ms, subject.inputs.swap_remove(0)))
    }

    fn median(&self, subject: &mut dyn Subject) -> Result<f64> {
        if self.wait.is_some() {
            // The first call compiles and loads kernels.
            self.sample(subject, 1)?;
        }
        turns::alone(|| self.median_when_loaded(subject))
    }

    fn median_when_loaded(&self, subject: &mut dyn Subject) -> Result<f64> {
        let warm_up = Instant::now();
        let single = self.sample(subject, 1)?;
        if single >= LONG {
            return Ok(single.as_secs_f64() * 1e3);
        }
        let calls_for = |each: Duration| (SHORT.div_duration_f64(each) as usize).clamp(1, MAX_BACK_TO_BACK);
        let mut calls = calls_for(single);
        while warm_up.elapsed() < self.warm_up {
            calls = calls_for(self.sample(subject, calls)?);
        }
        let (sampling, mut samples) = (Instant::now(), Vec::new());
        while samples.len() < MIN_SAMPLES || (samples.len() < MAX_SAMPLES && sampling.elapsed() < SAMPLING) {
            samples.push(self.sample(subject, calls)?);
        }
        samples.sort();
        Ok(samples[samples.len() / 2].as_secs_f64() * 1e3)
    }

    /// The time of one among `calls` calls.
    fn sample(&self, subject: &mut dyn Subject, calls: usize) -> Result<Duration> {
        subject.prepare(calls)?;
        self.wait.map_or(Ok(()), |wait| wait())?;
        let start = Instant::now();
        (0..calls).try_for_each(|index| subject.call(index))?;
        self.wait.map_or(Ok(()), |wait| wait())?;
        Ok(start.elapsed() / calls as u32)
    }
}

struct Pure<'a>(&'a mut dyn FnMut() -> Result<()>);

impl Subject for Pure<'_> {
    fn prepare(&mut self, _: usize) -> Result<()> {
        Ok(())
    }

    fn call(&mut self, _: usize) -> Result<()> {
        (self.0)()
    }
}

struct InPlace<'a, I> {
    inputs: Vec<I>,
    allocate: &'a mut dyn FnMut() -> Result<I>,
    restore: &'a mut dyn FnMut(&mut I) -> Result<()>,
    call: &'a mut dyn FnMut(&mut I) -> Result<()>,
}

impl<I> Subject for InPlace<'_, I> {
    fn prepare(&mut self, calls: usize) -> Result<()> {
        while self.inputs.len() < calls {
            self.inputs.push((self.allocate)()?);
        }
        self.inputs[..calls].iter_mut().try_for_each(&mut self.restore)
    }

    fn call(&mut self, index: usize) -> Result<()> {
        (self.call)(&mut self.inputs[index])
    }
}
