//! Conversions from and to ndarray, nalgebra and faer keep every entry in its place, whatever the strides.

use std::sync::LazyLock;

use givens::{Complex, Device};

static GPU: LazyLock<Device> = LazyLock::new(|| Device::new().unwrap());

fn entry(row: usize, col: usize) -> Complex<f32> {
    Complex::new(row as f32, col as f32)
}

#[test]
fn ndarray() -> givens::Result<()> {
    use givens::interop::ndarray_017::{download, upload};
    use ndarray_017::{Array3, Axis, s};

    let batch = Array3::from_shape_fn((2, 3, 4), |(member, row, col)| entry(10 * member + row, col));
    let views = [batch.view(), batch.view().permuted_axes([0, 2, 1]), batch.t(), batch.slice(s![..;-1, 1.., ..;2])];
    for view in views {
        let uploaded = upload(&GPU, &view)?;
        assert!(uploaded.read_row_major()?.iter().eq(&view));
        assert_eq!(download(&uploaded)?, view);
        let matrix = view.index_axis(Axis(0), 1);
        assert_eq!(download(&upload(&GPU, &matrix)?)?, matrix);
        assert_eq!(download(&upload(&GPU, &matrix.column(1))?)?, matrix.column(1));
    }
    Ok(())
}

#[test]
fn nalgebra() -> givens::Result<()> {
    use givens::interop::nalgebra_035::{
        download, download_batch, download_vector, upload, upload_batch, upload_vector,
    };
    use nalgebra_035::{DMatrix, Matrix2x3};

    let matrix = DMatrix::from_fn(4, 5, entry);
    let uploaded = upload(&GPU, &matrix.view((1, 2), (2, 2)))?;
    assert_eq!(uploaded.read_row_major()?, [entry(1, 2), entry(1, 3), entry(2, 2), entry(2, 3)]);
    assert_eq!(download(&uploaded)?, matrix.view((1, 2), (2, 2)));
    assert_eq!(download_vector(&upload_vector(&GPU, &matrix.column(3))?)?, matrix.column(3));

    let matrices = [Matrix2x3::from_fn(entry), -Matrix2x3::from_fn(entry)];
    let batch = upload_batch(&GPU, &matrices)?;
    assert_eq!(batch.member(1)?.row(1)?.read()?, [-entry(1, 0), -entry(1, 1), -entry(1, 2)]);
    assert_eq!(download_batch::<_, 2, 3>(&batch)?, matrices);
    assert!(download_batch::<_, 3, 2>(&batch).is_err());
    Ok(())
}

#[test]
fn faer() -> givens::Result<()> {
    use givens::interop::faer_024::{download, download_vector, upload, upload_vector};

    let matrix = faer_024::Mat::from_fn(2, 3, entry);
    let view = matrix.transpose().reverse_rows();
    let uploaded = upload(&GPU, view)?;
    assert_eq!(uploaded.row(0)?.read()?, [entry(0, 2), entry(1, 2)]);
    assert_eq!(download(&uploaded)?, view);
    assert_eq!(download_vector(&upload_vector(&GPU, view.col(1))?)?, view.col(1));
    Ok(())
}
