//! Each stage of a merge against a plain reference, which starts from what the device made of the stage before.

use std::ops::Range;

use super::*;
use crate::array::{RawView, Statuses, StridedCopy};
use crate::kernel::shader_constant;
use crate::reduction::Form;
use crate::testing::inputs::normal;
use crate::testing::ratios::{assert_close, assert_orthonormal, assert_small};
use crate::testing::{HostMatrix, devices_for, for_some};
use crate::{Device, Order, RealScalar};

const POLE: usize = shader_constant!("divide/table", "POLE");
const Z: usize = shader_constant!("divide/table", "Z");
const WEIGHT: usize = shader_constant!("divide/table", "WEIGHT");
const ORIGIN: usize = shader_constant!("divide/table", "ORIGIN");
const SHIFT: usize = shader_constant!("divide/table", "SHIFT");
const VALUE: usize = shader_constant!("divide/table", "VALUE");
const EXACT_Z: usize = shader_constant!("divide/table", "EXACT_Z");

/// A level that the device has solved, and what it was given.
struct Solved {
    level: Level,
    epsilon: f64,
    blocks: Vec<Range<usize>>,
    children: Vec<Range<usize>>,
    child_values: Vec<f64>,
    z: Vec<f64>,
    table: HostMatrix,
    values: Vec<f64>,
}

fn ranges(order: usize, depth: u32) -> Vec<Range<usize>> {
    (0..1 << depth).map(|nth| (nth * order) >> depth..((nth + 1) * order) >> depth).collect()
}

impl Solved {
    /// The children's values are random, and some are equal or a few ε apart. Some entries of z are tiny.
    fn new<T: RealScalar>(gpu: &Device, seed: u64, order: usize, depth: u32) -> Self {
        let (epsilon, random, children) = (T::ELEMENT.epsilon(), normal::<T>(seed, order, 5), ranges(order, depth + 1));
        let mut child_values = Vec::from_iter((0..order).map(|i| match i % 4 {
            0 => 0.75,
            1 => 0.5 + epsilon * i as f64 / 2.0,
            _ => random[(i, 0)].re.abs() / 2.0,
        }));
        for child in &children {
            child_values[child.clone()].sort_by(|a, b| b.total_cmp(a));
            // Each child but the last lacks a row, and so has the value 0.
            child_values[child.end - 1] *= f64::from(child.end == order);
        }
        let size = |i: usize| [1.0, 1.0, 1e-3, 1.0, epsilon / 100.0][i % 5] / (order as f64).sqrt();
        let edges = HostMatrix::from_fn(order, EDGES, |i, j| random[(i, 1 + j)] * size(i)).rounded::<T>();
        let bands = random.block(0..order, 3..5);
        let z = children.iter().enumerate().flat_map(|(nth, child)| {
            let (joint, is_second) = (children[nth / 2 * 2].end - 1, nth % 2 == 1);
            let (band, edge) =
                (bands[(joint, usize::from(is_second))].re, if is_second { FIRST_ROW } else { LAST_ROW });
            Vec::from_iter(child.clone().map(|i| band * edges[(i, edge)].re))
        });
        let z = z.collect();

        let upload = |matrix: &HostMatrix| matrix.to_matrix::<T>(gpu).raw.clone();
        let values = upload(&HostMatrix::from_fn(order, 1, |i, _| child_values[i]));
        let statuses = Statuses::ok(&values).unwrap();
        let level = Level::solve(
            Form::Bidiagonal,
            &upload(&bands),
            depth,
            Children::Edges(&upload(&edges)),
            &values,
            &statuses,
        )
        .unwrap();
        statuses.check().unwrap();
        let values = HostMatrix::read_raw::<T>(&values)[0].entries.iter().map(|value| value.re).collect();
        let table = HostMatrix::read_raw::<T>(&level.table).remove(0);
        Self { level, epsilon, blocks: ranges(order, depth), children, child_values, z, table, values }
    }

    fn cell(&self, index: usize, column: usize) -> f64 {
        self.table[(index, column)].re
    }

    /// The last row of each block's first child.
    fn joint(&self, nth_block: usize) -> usize {
        self.children[2 * nth_block].end - 1
    }

    /// The indices of a block that take part in its secular equation.
    fn undeflated(&self, block: &Range<usize>) -> Vec<usize> {
        block.clone().filter(|&index| self.cell(index, WEIGHT) > 0.0).collect()
    }

    #[track_caller]
    fn assert_near(&self, what: &str, got: f64, want: f64, scale: f64) {
        assert_small(
            &format!("{what} is {got:e}, not {want:e}"),
            (got - want).abs() / scale.max(1e-300) / self.epsilon,
        );
    }

    /// The vectors of the level, from children whose entry (i, j) is `entry`.
    fn merged<T: RealScalar>(&self, side: Side, entry: impl Fn(usize, usize) -> f64) -> HostMatrix {
        let (like, width) = (&self.level.table, self.level.width());
        let start_of = |i| self.children.iter().find(|child| child.contains(&i)).unwrap().start;
        let given = HostMatrix::from_fn(like.rows, width.div_ceil(2), |i, j| entry(i, start_of(i) + j));
        let [children, buffer, merged] = [given.cols, width, width].map(|cols| row_major_like(like, cols).unwrap());
        StridedCopy::new(&given.to_matrix::<T>(like.device()).raw, &children).run().unwrap();
        self.level.merge_vectors(side, 0, &children, &buffer, &merged).unwrap();
        HostMatrix::read_raw::<T>(&merged).remove(0)
    }
}

fn read_indices(view: &RawView) -> Vec<usize> {
    view.download::<u32>(Order::ColumnMajor).unwrap().into_iter().map(|index| index as usize).collect()
}

fn deflation_keeps_one_index_of_each_cluster(solved: &Solved) {
    let (epsilon, leaders) = (solved.epsilon, read_indices(&solved.level.leaders));
    for (nth, block) in solved.blocks.iter().enumerate() {
        for index in block.clone() {
            let pole = (solved.child_values[index] / epsilon).round_ties_even() * epsilon;
            assert_eq!(solved.cell(index, POLE), pole);
            let negligible = if index == solved.joint(nth) { epsilon } else { 0.0 };
            let z = if solved.z[index].abs() < epsilon { negligible } else { solved.z[index] };
            solved.assert_near("z", solved.cell(index, Z), z, z.abs());

            let cluster =
                block.clone().filter(|&other| solved.cell(other, POLE) == pole && solved.cell(other, Z) != 0.0);
            let leader = if pole == 0.0 { Some(solved.joint(nth)) } else { cluster.clone().next_back() };
            let weight =
                cluster.map(|other| solved.cell(other, Z).powi(2)).sum::<f64>() * f64::from(leader == Some(index));
            solved.assert_near("a weight", solved.cell(index, WEIGHT), weight, weight);
            assert!(leader.is_none_or(|leader| leaders[index] == leader), "the leader of {index}");
        }
    }
}

fn the_secular_roots_are_those_of_bisection(solved: &Solved) {
    for block in &solved.blocks {
        let terms = Vec::from_iter(
            solved.undeflated(block).into_iter().map(|i| (solved.cell(i, POLE), solved.cell(i, WEIGHT))),
        );
        let secular = |s: f64| 1.0 + terms.iter().map(|(pole, weight)| weight / ((pole - s) * (pole + s))).sum::<f64>();
        for index in solved.undeflated(block) {
            let pole = solved.cell(index, POLE);
            let next = terms.iter().map(|term| term.0).filter(|&other| other > pole).fold(100.0, f64::min);
            let (mut low, mut high) = (pole, next);
            for _ in 0..70 {
                let middle = (low + high) / 2.0;
                *if secular(middle) < 0.0 { &mut low } else { &mut high } = middle;
            }
            solved.assert_near("a root", solved.cell(index, VALUE), low, 1.0);
            let (origin, shift) = (solved.cell(index, ORIGIN), solved.cell(index, SHIFT));
            assert!(
                (origin == pole && shift > 0.0) || (origin == next && shift < 0.0),
                "root {index} left its interval"
            );
            solved.assert_near("a shifted root", (origin * origin + shift).sqrt(), low, 1.0);
        }
    }
}

fn z_is_refitted_by_loewners_formula_and_the_values_are_sorted(solved: &Solved) {
    let ranks = read_indices(&solved.level.ranks);
    for block in &solved.blocks {
        for index in solved.undeflated(block) {
            let pole = solved.cell(index, POLE);
            let gap = |other: usize, column| (solved.cell(other, column) - pole) * (solved.cell(other, column) + pole);
            let factor = |other| {
                (gap(other, ORIGIN) + solved.cell(other, SHIFT)) / if other == index { 1.0 } else { gap(other, POLE) }
            };
            let want: f64 = solved.undeflated(block).into_iter().map(factor).product();
            let cluster = block.clone().filter(|&other| solved.cell(other, POLE) == pole);
            let got = cluster.map(|other| solved.cell(other, EXACT_Z).powi(2)).sum();
            solved.assert_near("a refitted weight", got, want, want * (block.len() as f64).sqrt());
        }
        let mut by_value = Vec::from_iter(block.clone());
        by_value.sort_by(|&i, &j| solved.cell(j, VALUE).total_cmp(&solved.cell(i, VALUE)));
        for (rank, index) in by_value.into_iter().enumerate() {
            assert_eq!((ranks[index], solved.values[block.start + rank]), (rank, solved.cell(index, VALUE)));
        }
    }
}

fn the_merge_matrices_are_singular_vectors_and_multiply_the_children<T: RealScalar>(solved: &Solved) {
    let [u, v] = [Side::Left, Side::Right].map(|side| solved.merged::<T>(side, |i, j| f64::from(i == j)));
    let order = solved.z.len();
    let random = normal::<T>(1, order, 2 * order);
    let product = solved.merged::<T>(Side::Right, |i, j| random[(i, j)].re);
    for (nth, block) in solved.blocks.iter().enumerate() {
        let own = |vectors: &HostMatrix| vectors.block(block.clone(), 0..block.len());
        let square = |entry: &dyn Fn(usize, usize) -> f64| {
            HostMatrix::from_fn(block.len(), block.len(), |i, j| entry(block.start + i, block.start + j))
        };
        let joint = solved.joint(nth);
        let broken_arrow =
            square(&|i, j| if i == joint { solved.z[j] } else { solved.child_values[i] * f64::from(i == j) });
        let values = square(&|i, j| solved.values[i] * f64::from(i == j));
        assert_orthonormal::<T>("U", &own(&u));
        assert_orthonormal::<T>("V", &own(&v));
        assert_close::<T>("U S V'", &own(&u).times(&values).times(&own(&v).transposed()), &broken_arrow);

        let children = square(&|i, j| random[(i, j)].re * f64::from((i <= joint) == (j <= joint)));
        assert_close::<T>("the product", &own(&product), &children.times(&own(&v)));
    }
}

fn check_stages<T: RealScalar>(gpu: &Device) {
    let check = |(seed, order, depth): (u64, usize, u32)| {
        let solved = Solved::new::<T>(gpu, seed, order.next_multiple_of(2 << depth), depth);
        deflation_keeps_one_index_of_each_cluster(&solved);
        the_secular_roots_are_those_of_bisection(&solved);
        z_is_refitted_by_loewners_formula_and_the_values_are_sorted(&solved);
        the_merge_matrices_are_singular_vectors_and_multiply_the_children::<T>(&solved);
    };
    for_some(12, (0..1000u64, 16..70usize, 0..3u32), check);
}

#[test]
fn each_stage_of_a_merge_matches_its_reference_in_f32() {
    devices_for::<f32>().for_each(check_stages::<f32>);
}

#[test]
fn each_stage_of_a_merge_matches_its_reference_in_f64() {
    devices_for::<f64>().for_each(check_stages::<f64>);
}
