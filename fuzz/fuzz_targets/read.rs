//! Any bytes are read or refused, with no panic, and what is read survives a second reading with other line breaks.

#![no_main]

use givens::io::{Contents, ReadOptions};
use givens::{Complex, Order};

fn read(bytes: &[u8]) -> givens::io::Result<Contents> {
    ReadOptions::new().memory_limit(1 << 16).read_from(bytes)
}

/// The shape and the bits of the entries, if they fit the limit.
fn bits(contents: Contents) -> Option<(Vec<usize>, Vec<[u64; 2]>)> {
    let dense = contents.into_dense::<Complex<f64>>().ok()?;
    Some((
        dense.shape().to_vec(),
        dense.into_vec(Order::RowMajor).iter().map(|z| [z.re.to_bits(), z.im.to_bits()]).collect(),
    ))
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(contents) = read(bytes) else { return };
    if let Ok(coo) = contents.clone().into_coo::<Complex<f32>>() {
        assert_eq!(coo.rows(), contents.shape().first().copied().unwrap_or(1));
    }
    if bytes.starts_with(b"%") {
        let swapped: Vec<u8> = bytes.iter().map(|&byte| if byte == b'\r' { b'\n' } else { byte }).collect();
        assert_eq!(read(&swapped).map(bits), Ok(bits(contents)));
    }
});
