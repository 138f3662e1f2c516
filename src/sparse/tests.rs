use proptest::prelude::*;
use rand::rngs::StdRng;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};

use super::*;
use crate::testing::inputs::normal;
use crate::testing::ratios::assert_close;
use crate::testing::{Guarded, HostMatrix, Wide, devices, for_each_scalar, for_some};
use crate::{Device, Matrix, Result, Scalar, Vector};

const LAYOUTS: [Layout; 4] = [Layout::Auto, Layout::Ell, Layout::SortedEll, Layout::SlicedEll];

pub(crate) fn exercise<T: Scalar>(gpu: &Device) -> Result<()> {
    let eager = &gpu.tuned(|tuning| (tuning.sparse.fewest_shared_slices, tuning.sparse.fewest_popular_slots) = (0, 0));
    let hubs = gpu.tuning().sparse.held_places(T::ELEMENT);
    let graph = with_hubs::<T>(0, &vec![40; hubs / 2 + 1], hubs / 2);
    let [short, long] = [1, 1100].map(|length| integers::<T>(0, 64, &[length; 2]));
    for (gpu, coo) in [(gpu, &short), (gpu, &long), (eager, &short), (eager, &long), (eager, &graph)] {
        let mut a = SparseMatrix::from_coo(gpu, coo)?;
        for vectors in [1, 2, 4, 8, 16] {
            let x = Matrix::zeros(gpu, vectors, a.cols())?;
            a.spmm(T::default(), &x.transposed(), T::default(), &mut Matrix::zeros(gpu, a.rows(), vectors)?)?;
        }
        a.diagonal()?;
        a.set_values(&Vector::zeros(gpu, a.entries())?)?;
    }
    Ok(())
}

pub(crate) fn tour<T: Scalar>(gpu: &Device) -> Result<()> {
    let a = SparseMatrix::from_coo(&marking::<T>(gpu, 0), &with_hubs::<T>(0, &[150, 40, 7, 0, 90].repeat(9), 30))?;
    let [x, mut y] = [a.cols(), a.rows()].map(|len| Vector::zeros(a.device(), len).unwrap());
    a.spmv(T::narrow(Wide::ONE), &x, T::default(), &mut y)
}

for_each_scalar!(
    products_are_exact_on_integers,
    padding_and_zero_weights_read_nothing,
    values_follow_the_input_order,
    popular_columns_change_no_result
);

/// Sums of these are exact in any order, so one lost or doubled term shows.
fn small_integer<T: Scalar>(rng: &mut StdRng) -> T {
    T::narrow(Wide::new([-2.0, -1.0, 1.0, 2.0][rng.random_range(0..4)], rng.random_range(-1..=1).into()))
}

fn dense_integers<T: Scalar>(seed: u64, rows: usize, cols: usize) -> HostMatrix {
    let mut rng = StdRng::seed_from_u64(seed);
    HostMatrix::from_fn(rows, cols, |_, _| small_integer::<T>(&mut rng).widen())
}

/// Rows of these lengths, with duplicates. The seed also decides whether the entries are sorted, by row, or shuffled.
fn integers<T: Scalar>(seed: u64, cols: usize, lengths: &[usize]) -> Coo<T> {
    let (mut rng, mut triplets) = (StdRng::seed_from_u64(seed), Vec::new());
    for (row, &length) in (0..).zip(lengths) {
        // Some rows stay near the diagonal, so that narrow and wide slices mix.
        let reach = if row / 32 % 2 == 0 { cols.min(lengths.len()) } else { cols } as u32;
        triplets.extend((0..length).map(|_| (row, rng.random_range(0..reach), small_integer(&mut rng))));
    }
    match seed % 3 {
        0 => triplets.sort_by_key(|&(row, col, _)| (row, col)),
        1 => triplets.shuffle(&mut rng),
        _ => {}
    }
    Coo::from_triplets(lengths.len(), cols, triplets, IndexBase::Zero).unwrap()
}

/// Rows of these lengths, with half of their entries in `hubs` columns and the others all over.
fn with_hubs<T: Scalar>(seed: u64, lengths: &[usize], hubs: usize) -> Coo<T> {
    let (mut rng, mut triplets, cols) = (StdRng::seed_from_u64(seed), Vec::new(), 1 << 19);
    for (row, &length) in (0..).zip(lengths) {
        for entry in 0..length {
            let hub = rng.random_range(0..hubs.max(1) as u32).wrapping_mul(0x9e37_79b1) % cols;
            let col = if entry % 2 == 0 { hub } else { rng.random_range(0..cols) };
            triplets.push((row, col, small_integer(&mut rng)));
        }
    }
    Coo::from_triplets(lengths.len(), cols as usize, triplets, IndexBase::Zero).unwrap()
}

fn reference<T: Scalar>(a: &Coo<T>, alpha: Wide, x: &HostMatrix, beta: Wide, y: &HostMatrix) -> HostMatrix {
    let mut y = y.map(|entry| entry * beta);
    for (row, col, value) in a.triplets() {
        (0..x.cols).for_each(|j| y[(row as usize, j)] += alpha * value.widen() * x[(col as usize, j)]);
    }
    y
}

#[track_caller]
fn assert_multiplies_like<T: Scalar>(a: &SparseMatrix<T>, coo: &Coo<T>) {
    let (x, mut y) = (dense_integers::<T>(1, coo.cols(), 1), Vector::zeros(a.device(), coo.rows()).unwrap());
    let want = reference(coo, Wide::ONE, &x, Wide::ZERO, &HostMatrix::read(&y));
    a.spmv(T::narrow(Wide::ONE), &x.to_vector(a.device()), T::default(), &mut y).unwrap();
    assert!(HostMatrix::read(&y) == want, "the product with {a:?} is wrong");
}

/// Small windows, teams and parts, so that a small matrix reaches every path.
fn cramped(gpu: &Device) -> Device {
    gpu.tuned(|tuning| {
        let sparse = &mut tuning.sparse;
        (sparse.window, sparse.steps, sparse.ell_steps, sparse.part_bytes) = (96, 9, 9, 20_000);
    })
}

fn row_lengths() -> impl Strategy<Value = Vec<usize>> {
    let irregular = prop_oneof![20 => 0..4usize, 8 => 0..40usize, 1 => 0..700usize];
    prop_oneof![3 => prop::collection::vec(irregular, 0..250), 1 => (0..20usize, 0..250usize).prop_map(|(len, rows)| vec![len; rows])]
}

fn products_are_exact_on_integers<T: Scalar>(gpu: &Device) {
    let gpus = [0, usize::MAX].map(|slices| cramped(gpu).tuned(|tuning| tuning.sparse.fewest_shared_slices = slices));
    let (cols, vectors) = (prop_oneof![3 => 1..90usize, 1 => Just(70_000)], prop_oneof![Just(1), Just(3)]);
    for_some(20, (0..1000u64, row_lengths(), cols, vectors, 0..4usize), |(seed, lengths, cols, vectors, layout)| {
        let (gpu, coo) = (&gpus[seed as usize / 2 % 2], integers::<T>(seed, cols, &lengths));
        let a = SparseMatrix::from_coo_with(gpu, &coo, LAYOUTS[layout]).unwrap();
        let [x, y] = [cols, lengths.len()].map(|rows| dense_integers::<T>(seed, rows, vectors));
        let want = |factors: &HostMatrix| reference(&coo, factors[(0, 0)], &x, factors[(1, 0)], &y);
        let (factors, mut result) =
            (dense_integers::<T>(seed, 2, 1), Guarded::<T>::new(gpu, seed, std::slice::from_ref(&y)));
        let (on_device, on_host) = (factors.to_vector::<T>(gpu), factors.narrowed::<T>());
        let guarded_x = Guarded::<T>::new(gpu, seed + 1, std::slice::from_ref(&x));
        match seed % 2 {
            0 => a.spmm(&on_device.slice(..1).unwrap(), &guarded_x.view(), on_host[1], &mut result.view_mut()),
            _ => a.spmm(on_host[0], &guarded_x.view(), &on_device.slice(1..).unwrap(), &mut result.view_mut()),
        }
        .unwrap();
        assert!(result.finish() == [want(&factors)]);
    });
}

fn padding_and_zero_weights_read_nothing<T: Scalar>(gpu: &Device) {
    let (gpu, values) = (&cramped(gpu), normal::<T>(1, 2000, 1).narrowed::<T>());
    let triplets =
        (0..).zip(values).map(|(k, value)| (if k < 400 { 7 } else { k * k % 167 * 2 }, k % 71 * 2 + 1, value));
    let coo = Coo::from_triplets(333, 143, triplets, IndexBase::Zero).unwrap();
    let x = normal::<T>(2, 143, 1);
    let holed =
        HostMatrix::from_fn(143, 1, |i, _| if i % 2 == 1 { x[(i, 0)] } else { f64::NAN.into() }).to_vector::<T>(gpu);
    let want = reference(&coo, Wide::ONE, &x, Wide::ZERO, &HostMatrix::identity(333, 1));
    for layout in LAYOUTS {
        let a = SparseMatrix::from_coo_with(gpu, &coo, layout).unwrap();
        let product = || {
            let mut y = HostMatrix::from_fn(333, 1, |_, _| f64::NAN).to_vector::<T>(gpu);
            a.spmv(T::narrow(Wide::ONE), &holed, &Vector::zeros(gpu, 1).unwrap(), &mut y).unwrap();
            HostMatrix::read(&y)
        };
        assert_close::<T>("y", &product(), &want);
        assert_eq!(product(), product());

        let (mut y, nan) = (want.to_vector::<T>(gpu), x.map(|_| f64::NAN.into()).to_vector::<T>(gpu));
        let before = HostMatrix::read(&y);
        a.spmv(T::default(), &nan, T::narrow(Wide::ONE), &mut y).unwrap();
        assert_eq!(HostMatrix::read(&y), before);
    }
}

fn values_follow_the_input_order<T: Scalar>(gpu: &Device) {
    let gpu = &cramped(gpu);
    for_some(8, (0..1000u64, row_lengths(), 1..300usize, 0..4usize), |(seed, lengths, cols, layout)| {
        let old = integers::<T>(seed, cols, &lengths);
        let mut a = SparseMatrix::from_coo_with(gpu, &old, LAYOUTS[layout]).unwrap();
        let mut adjoint = a.adjoint().unwrap();
        assert_eq!(a.transpose().unwrap().to_coo().unwrap(), old.clone().transpose());
        assert_multiplies_like(&adjoint, &old.clone().adjoint());

        let (values, half) = (dense_integers::<T>(seed, old.entries(), 1), old.entries() / 2);
        let mut next = values.narrowed::<T>().into_iter();
        let new = old.map(|_| next.next().unwrap());
        let values = Guarded::<T>::new(gpu, seed, &[values]);
        adjoint.set_values(&values.view()).unwrap();
        a.set_values_at(half, &values.view::<1>().slice(half..).unwrap()).unwrap();
        a.set_values_at(0, &values.view::<1>().slice(..half).unwrap()).unwrap();
        assert_eq!((a.to_coo().unwrap(), adjoint.to_coo().unwrap().adjoint()), (new.clone(), new.clone()));

        let mut diagonal = HostMatrix::from_fn(cols.min(lengths.len()), 1, |_, _| 0.0);
        new.triplets()
            .filter(|(row, col, _)| row == col)
            .for_each(|(i, _, value)| diagonal[(i as usize, 0)] += value.widen());
        assert_eq!(HostMatrix::read(&a.diagonal().unwrap()), diagonal);
    });
}

/// Finds popular columns in a small matrix: 24 for workgroup memory, and 40 more.
fn marking<T: Scalar>(gpu: &Device, fewest_slots: usize) -> Device {
    cramped(gpu).tuned(|tuning| {
        let sparse = &mut tuning.sparse;
        (sparse.fewest_popular_slots, sparse.cached_places) = (fewest_slots, 40);
        // The columns of much longer rows lie so close that their slices are narrow.
        (sparse.steps, sparse.popular_burst_bytes) = (3, 2 * size_of::<T>());
        sparse.held_bytes = sparse.held_bytes.min(32 * size_of::<T>());
    })
}

fn popular_columns_change_no_result<T: Scalar>(gpu: &Device) {
    let (plain, gpu) = (&marking::<T>(gpu, usize::MAX), &marking::<T>(gpu, 0));
    // Every size of team occurs, with empty rows and rows in pieces. The first hub is on the diagonal.
    let lengths: Vec<_> = (0..330).map(|row| if row % 11 == 0 { 150 >> (row / 11 % 6) } else { row % 7 }).collect();
    for seed in 0..2 {
        let coo = with_hubs::<T>(seed, &lengths, 30);
        let [a, unmarked] = [gpu, plain].map(|gpu| SparseMatrix::from_coo(gpu, &coo).unwrap());
        assert_eq!(a.bytes() > unmarked.bytes(), gpu.capabilities().lanes >= 8, "only a list adds bytes");
        assert_eq!(a.to_coo().unwrap(), coo);
        let diagonal = HostMatrix::read(&a.diagonal().unwrap());
        assert!(diagonal == HostMatrix::read(&unmarked.diagonal().unwrap()));

        // A column with no entry must not be read, not even for padding.
        let mut x = HostMatrix::from_fn(coo.cols(), 2, |_, _| f64::NAN);
        let values = dense_integers::<T>(seed, 997, 2);
        for col in coo.column_indices().iter().map(|&col| col as usize) {
            (0..2).for_each(|vector| x[(col, vector)] = values[(col % 997, vector)]);
        }
        let (y, [alpha, beta]) = (dense_integers::<T>(seed, coo.rows(), 2), [2.0, -1.0].map(Wide::from));
        let [by_cols, by_rows] = [&x, &x.transposed()].map(|x| x.to_matrix::<T>(gpu));
        for on_device in [&*by_cols, &by_rows.transposed()] {
            let mut result = Guarded::<T>::new(gpu, seed, std::slice::from_ref(&y));
            a.spmm(T::narrow(alpha), on_device, T::narrow(beta), &mut result.view_mut()).unwrap();
            assert!(result.finish() == [reference(&coo, alpha, &x, beta, &y)]);
        }
    }
}

#[test]
fn a_product_leaves_its_dot_in_terms_at_any_number_of_lanes() {
    let (coo, x) = (integers::<f32>(1, 1100, &[5; 1100]), dense_integers::<f32>(2, 1100, 1));
    let want = reference(&coo, Wide::ONE, &x, Wide::ZERO, &x);
    for (fewest_slices, count) in [(0, 2), (usize::MAX, 5)] {
        let gpu = &devices()[0].tuned(|tuning| tuning.sparse.fewest_shared_slices = fewest_slices);
        let a = SparseMatrix::from_coo(gpu, &coo).unwrap();
        assert_eq!(a.dot_terms(), Some(count));
        let [y, terms] = [1100, count].map(|len| Vector::<f32>::zeros(gpu, len).unwrap());
        a.multiply_with_dots(&x.to_vector::<f32>(gpu).raw, &y.raw, &terms.raw).unwrap();
        assert_eq!(HostMatrix::read(&y), want);
        assert_eq!(HostMatrix::read(&terms).entries.iter().sum::<Wide>(), x.adjoint().times(&want)[(0, 0)]);
    }
}

#[test]
fn columns_of_equal_frequency_get_no_marks() {
    let coo = with_hubs::<f32>(0, &[1; 3000], 60);
    for gpu in devices() {
        let bytes = |fewest_slots| SparseMatrix::from_coo(&marking::<f32>(gpu, fewest_slots), &coo).unwrap().bytes();
        assert_eq!(bytes(0), bytes(usize::MAX));
    }
}

#[test]
fn more_vectors_than_one_pass_takes() {
    for gpu in devices() {
        let (coo, x) = (integers::<f32>(1, 50, &[3, 2000, 0, 40]), dense_integers::<f32>(2, 50, 17));
        let mut y = Matrix::zeros(gpu, 4, 17).unwrap();
        SparseMatrix::from_coo(gpu, &coo).unwrap().spmm(2.0, &x.to_matrix(gpu), 0.0, &mut y).unwrap();
        assert_eq!(HostMatrix::read(&y), reference(&coo, 2.0.into(), &x, Wide::ZERO, &HostMatrix::identity(4, 17)));
    }
}

#[test]
fn ell_keeps_each_rows_order_and_sorts_stably() {
    let triplets = [(3, 4, 1.0), (1, 2, 2.0), (3, 1, 3.0), (4, 4, 4.0), (3, 4, 5.0)];
    let coo = Coo::<f32>::from_triplets(4, 4, triplets, IndexBase::One).unwrap();
    for (base, first) in [(IndexBase::Zero, 0), (IndexBase::One, 1)] {
        let ell = Ell::from_coo(&coo, base).unwrap();
        let row = |ell: &Ell<f32>, row: usize| {
            [0, 32, 64].map(|k| (ell.column_indices()[row + k] - first, ell.values()[row + k]))
        };
        assert_eq!((ell.pitch(), ell.width(), ell.row_lengths(), ell.values().len()), (32, 3, &[1, 0, 3, 1][..], 96));
        assert_eq!(row(&ell, 2), [(3, 1.0), (0, 3.0), (3, 5.0)]);
        let sorted = SortedEll::from_ell(&ell).unwrap();
        assert_eq!(sorted.permutation(), [2, 0, 3, 1].map(|row| row + first));
        assert_eq!((sorted.ell().row_lengths(), row(sorted.ell(), 0)), (&[3, 1, 1, 0][..], row(&ell, 2)));
        for gpu in devices() {
            assert_multiplies_like(&SparseMatrix::from_ell(gpu, &ell).unwrap(), &coo);
            assert_multiplies_like(&SparseMatrix::from_sorted_ell(gpu, &sorted).unwrap(), &coo);
        }
    }
}

#[test]
fn csr_may_count_from_one_and_have_unsorted_rows() {
    let csr = Csr::new(3, 4, vec![1, 3, 3, 4], vec![4, 1, 2], vec![1.0f32, 2.0, 3.0], IndexBase::One).unwrap();
    let triplets: Vec<_> = SparseMatrix::from_csr(&devices()[0], &csr).unwrap().to_coo().unwrap().triplets().collect();
    assert_eq!(triplets, [(0, 3, 1.0), (0, 0, 2.0), (2, 1, 3.0)]);
}

#[test]
fn options_and_a_bare_layout_choose_alike() {
    let (gpu, csr) = (&devices()[0], Csr::new(1, 1, vec![0, 1], vec![0], vec![1.0f32], IndexBase::Zero).unwrap());
    let chosen = [SparseOptions::new(), SparseOptions::new().layout(Layout::Ell), Layout::SortedEll.into()]
        .map(|options| SparseMatrix::from_csr_with(gpu, &csr, options).unwrap().layout());
    assert_eq!(chosen, [Layout::SlicedEll, Layout::Ell, Layout::SortedEll]);
}

#[test]
fn the_automatic_layout_stays_within_one_and_a_half_times_csr() {
    let patterns: [fn(usize) -> usize; 7] = [
        |_| 0,
        |_| 1,
        |row| if row % 4096 == 0 { 32 } else { 0 },
        |row| usize::from(row % 32 == 0),
        |row| if row == 0 { 100_000 } else { 2 },
        |row| 1 << row.trailing_zeros().min(12),
        |row| if row % 512 == 0 { 33 + row % 1001 } else { 0 },
    ];
    let gpu = devices().iter().find(|gpu| gpu.info().supports_f64());
    for (seed, length) in (0..).zip(patterns) {
        let lengths: Vec<_> = (0..20_000).map(length).collect();
        let coo = integers::<f32>(seed, 1 << 20, &lengths);
        let check = |bytes: u64, scalar_bytes: usize| {
            let csr = coo.entries() * (scalar_bytes + 4) + 4 * (lengths.len() + 1);
            assert!(bytes as f64 <= 1.5 * csr as f64, "pattern {seed} takes {bytes} bytes, and CSR {csr}");
        };
        let a = SparseMatrix::from_coo(&devices()[0], &coo).unwrap();
        assert_multiplies_like(&a, &coo);
        check(a.bytes(), 4);
        gpu.inspect(|gpu| {
            check(SparseMatrix::from_coo(gpu, &coo.clone().map(f64::from).map(Wide::from)).unwrap().bytes(), 16)
        });
    }
}

#[test]
fn columns_are_narrow_up_to_the_last_offset_that_fits() {
    let bytes = |reach: u32| {
        let triplets = (0..256).map(|k| (k % 32, k / 32 * 100_000 + if k % 32 == 5 { reach } else { 0 }, 1.0f32));
        let coo = Coo::from_triplets(32, 800_000, triplets, IndexBase::Zero).unwrap();
        let a = SparseMatrix::from_coo(&devices()[0], &coo).unwrap();
        assert_multiplies_like(&a, &coo);
        a.bytes()
    };
    assert_eq!([bytes(65_534), bytes(65_535)], [16 + 8 * 4 + 256 * 6, 16 + 256 * 8]);
}

#[test]
fn a_band_needs_no_offsets_but_at_its_ends() {
    let band = (0..320).flat_map(|i: u32| [i.wrapping_sub(9), i, i + 1].map(|j| (i, j, (i % 7 + j % 5) as f32)));
    let coo = Coo::from_triplets(320, 320, band.filter(|&(_, j, _)| j < 320), IndexBase::Zero).unwrap();
    for gpu in devices() {
        let a = SparseMatrix::from_coo(gpu, &coo).unwrap();
        assert_eq!(pollster::block_on(a.to_coo_async().unwrap()).unwrap(), coo);
        assert_eq!((a.bytes(), &a.to_coo().unwrap()), (10 * (16 + 8 * 4 + 96 * 4) + 2 * 96 * 2, &coo));
        assert_multiplies_like(&a, &coo);
        let (x, mut y) = (dense_integers::<f32>(2, 320, 3), Matrix::zeros(gpu, 320, 3).unwrap());
        a.spmm(1.0, &x.to_matrix(gpu), 0.0, &mut y).unwrap();
        assert_eq!(HostMatrix::read(&y), reference(&coo, Wide::ONE, &x, Wide::ZERO, &x));
    }
}

#[test]
fn a_matrix_larger_than_a_binding_is_split() {
    let gpu = Device::builder().webgpu_limits(true).build().unwrap();
    let (width, one) = (32, crate::Complex::new(1.0f32, 0.0));
    let rows = gpu.info().max_matrix_bytes() as usize / 8 / width + 1000;
    let columns = (0..rows * width).map(|entry| (entry / width % 100 + entry % width) as u32).collect();
    let csr = Csr::new(
        rows,
        131,
        (0..=rows).map(|row| row * width).collect(),
        columns,
        vec![one; rows * width],
        IndexBase::Zero,
    );
    let a = SparseMatrix::from_csr(&gpu, &csr.unwrap()).unwrap();
    let (x, mut y) = (HostMatrix::from_fn(131, 1, |i, _| i as f64), Vector::zeros(&gpu, rows).unwrap());
    a.spmv(one, &x.to_vector(&gpu), one, &mut y).unwrap();
    assert!(HostMatrix::read(&y) == HostMatrix::from_fn(rows, 1, |i, _| (i % 100 * 32 + 496) as f64));
}

#[test]
fn bad_input_is_refused_with_its_numbers() {
    let gpu = &Device::builder().webgpu_limits(true).build().unwrap();
    let coo = |rows, triplets: &[(u32, u32, f32)], base| Coo::from_triplets(rows, 5, triplets.to_vec(), base);
    let csr =
        |starts: &[usize]| Csr::new(2, 2, starts.to_vec(), vec![0, 2], vec![0.0f32; 2], IndexBase::Zero).unwrap_err();
    let arrow = integers::<f32>(0, 9, &(0..70_000).map(|row| if row == 0 { 70_000 } else { 0 }).collect::<Vec<_>>());
    let mut a = SparseMatrix::from_coo(gpu, &integers::<f32>(0, 5, &[1, 2])).unwrap();
    let zeros = |len| Vector::<f32>::zeros(gpu, len).unwrap();
    let refusals = [
        (coo(3, &[(0, 0, 1.0), (3, 0, 1.0)], IndexBase::Zero).unwrap_err(), "entry 1 has the row index 3"),
        (coo(3, &[(3, 5, 1.0), (1, 0, 1.0)], IndexBase::One).unwrap_err(), "entry 2 has the column index 0"),
        (coo(1 << 32, &[], IndexBase::Zero).unwrap_err(), "4294967296 rows"),
        (Coo::new(1, 1, vec![0], vec![], vec![1.0f32], IndexBase::Zero).unwrap_err(), "0 column indices"),
        (csr(&[0, 2]), "need 3 row starts"),
        (csr(&[1, 2, 3]), "from 1 to 3"),
        (csr(&[0, 3, 2]), "row 1 starts at 3"),
        (csr(&[0, 1, 2]), "entry 1 has the column index 2"),
        (Ell::from_coo(&arrow, IndexBase::Zero).unwrap_err(), "padded to 70000 entries, is too large"),
        (SparseMatrix::from_coo_with(gpu, &arrow, Layout::Ell).unwrap_err(), "39199440000 bytes of padding"),
        (
            SparseMatrix::from_coo(gpu, &coo(2_000_000_000, &[], IndexBase::Zero).unwrap()).unwrap_err(),
            "8000000000 bytes",
        ),
        (SparseMatrix::from_coo(gpu, &arrow.map(f64::from)).unwrap_err(), "f64"),
        (a.spmv(1.0, &zeros(4), 0.0, &mut zeros(2)).unwrap_err(), "x is 4 x 1, but must be 5 x 1"),
        (a.spmv(1.0, &zeros(5), 0.0, &mut zeros(3)).unwrap_err(), "y is 3 x 1"),
        (a.spmv(1.0, &Vector::zeros(&devices()[0], 5).unwrap(), 0.0, &mut zeros(2)).unwrap_err(), "different devices"),
        (a.set_values(&zeros(2)).unwrap_err(), "must be 3 x 1"),
        (a.set_values_at(2, &zeros(2)).unwrap_err(), "pass the 3 entries"),
        ("csr".parse::<Layout>().unwrap_err(), "sliced-ell"),
    ];
    for (error, words) in refusals {
        assert!(error.to_string().contains(words), "{error}");
    }
}
