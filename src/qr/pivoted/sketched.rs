//! Pivoted QR by panels, whose pivots come from a sketch Gᴴ·A with a seeded random G of a few more columns than a panel.
//! This is the HQRRP of Martinsson, Quintana-Ortí, Heavner and van de Geijn.
//!
//! Gᴴ·A = (Qᴴ·G)ᴴ·(Qᴴ·A). So if G takes every reflector that A takes, subtracting the share of the finished rows leaves
//! a sketch of the others. Nothing is inverted, and so any rank will do.

use super::enumerate;
use super::tournament::Tournament;
use crate::Result;
use crate::array::{RawView, binding_limit, launch_elementwise};
use crate::blas::Product;
use crate::householder::BlockReflector;
use crate::kernel::{Kernel, Shader, shader};
use crate::qr::look_ahead;
use crate::qr::panel::{Panel, panel_width};
use crate::ranges::chunks;

static RANDOM: Shader = shader!("array/sketch");

/// The rows of the sketch beyond the columns of a panel. Even the last pivot is then judged in nine dimensions.
const OVERSAMPLING: usize = 8;

fn tournament_for(a: &RawView) -> Tournament {
    // Without subgroups a thread holds a whole column of the sketch, which in c64 must be shorter to fit its registers.
    let is_crowded = a.element.bytes() > 8 * a.device().capabilities().lanes;
    let width = if is_crowded { panel_width(a).min(16) } else { panel_width(a) };
    Tournament { width, height: width + OVERSAMPLING }
}

/// The columns to leave beside a matrix, so that G takes its reflectors in the same launches. A batch shares its
/// launches anyway, and would keep that memory for each member.
pub(super) fn spare_cols(a: &RawView) -> usize {
    let height = tournament_for(a).height;
    let fits =
        (a.rows as u64 * (a.cols + height) as u64) * a.element.bytes() as u64 <= binding_limit(a.device(), a.element);
    if a.count == 1 && !a.is_empty() && a.rows > height && fits { height } else { 0 }
}

/// The first columns of `room`, one for each row of `order`, hold A scaled down, and become the packed form of A\[:, p\].
/// Any others are the [`spare_cols`].
pub(super) fn factor(room: &RawView, tau: &RawView, order: &RawView) -> Result<()> {
    let (a, rows, cols, steps) = (room.col_range(0..order.rows), room.rows, order.rows, tau.rows);
    let tournament = tournament_for(&a);
    let Tournament { width, height } = tournament;
    enumerate(order)?;
    // A few rows are their own best sketch.
    let sketch = (rows > height).then(|| Sketch::new(room, cols, height)).transpose()?;
    let (v, t) = (a.workspace(rows, width.min(steps))?, a.workspace(width, width)?);

    let image_from =
        |first| sketch.as_ref().filter(|_| rows - first > height).map(|sketch| sketch.image.col_range(first..cols));
    let select = |first: usize| {
        let judged = image_from(first).unwrap_or_else(|| a.block(first..rows, first..cols));
        tournament.select(&judged, width.min(steps - first))
    };

    let mut pivots = select(0)?;
    for panel_cols in chunks(0..steps, width) {
        let (first, last, picks) = (panel_cols.start, panel_cols.end, panel_cols.len());
        let image = image_from(first);
        tournament.swap(&pivots, &a.col_range(first..cols), image.as_ref(), &order.row_range(first..cols))?;

        let (panel, tau) = (a.block(first..rows, first..last), tau.row_range(first..last));
        let block =
            BlockReflector { v: v.block(0..rows - first, 0..picks), t: t.block(0..picks, 0..picks), total: steps };
        Panel { width, a: &panel, tau: &tau, t: Some(&block.t), v: Some(&block.v), source: None }.factor()?;
        let rest = room.block(first..rows, last..room.cols);
        if last == steps {
            return block.apply(true, &rest.col_range(0..cols - last));
        }
        let Some((Sketch { random, .. }, image)) = sketch.as_ref().zip(image_from(last)) else {
            block.apply(true, &rest)?;
            pivots = select(last)?;
            continue;
        };
        if room.cols == cols {
            block.apply(true, &random.row_range(first..rows))?;
        }
        pivots = look_ahead::after_rows(&block, &rest, || {
            let finished = a.block(first..last, last..cols);
            Product::new(&random.row_range(first..last), &finished).adjoint_left().subtract_from(&image)?;
            select(last)
        })?;
    }
    Ok(())
}

struct Sketch {
    /// G, which is the same for every member at first.
    random: RawView,
    /// Gᴴ·A. It is row-major, since neighbouring threads of the tournament take neighbouring columns.
    image: RawView,
}

impl Sketch {
    fn new(room: &RawView, cols: usize, height: usize) -> Result<Self> {
        let random =
            if room.cols > cols { room.col_range(cols..room.cols) } else { room.workspace(room.rows, height)? };
        let kernel = Kernel::new(&RANDOM, room.device(), room.element).view("sketch", &random);
        launch_elementwise(kernel.uint("seed_low", 0).uint("seed_high", 1), &random)?;
        let image = room.workspace(cols, height)?.transposed();
        Product::new(&random, &room.col_range(0..cols)).adjoint_left().run(&image)?;
        Ok(Self { random, image })
    }
}
