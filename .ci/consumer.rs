//! A user's first program, built outside the checkout.

fn main() -> givens::Result<()> {
    let gpu = givens::Device::new()?;
    let a = givens::Matrix::from_row_major(&gpu, 2, 2, &[3.0f32, 0.0, 4.0, 5.0])?;
    let s = a.svd()?.s().read()?;
    assert!((s[0] - 45f32.sqrt()).abs() < 1e-4 && (s[1] - 5f32.sqrt()).abs() < 1e-4, "{s:?}");
    println!("singular values {s:?} from {}", gpu.info());
    Ok(())
}
