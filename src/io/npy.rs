//! NumPy's `.npy` format. `npyz` reads and writes the header; the entries move in bulk.

use std::io::{Read, Write};

use bytemuck::Pod;
use npyz::{DType, Endianness, NpyHeader, TypeChar, WriterBuilder};

use super::contents::{Layout, Parts};
use super::limits::{checked_count, entry_count, reserve};
use super::read::{Source, warn_of_rounding};
use super::{Contents, Error, Result};
use crate::Order;

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";
/// NumPy's own limit.
const MAX_HEADER_BYTES: usize = 10_000;
const BLOCK_BYTES: usize = 1 << 20;

pub(super) fn read(mut source: Source) -> Result<Contents> {
    let header = read_header(&mut source)?;
    let DType::Plain(dtype) = header.dtype() else { return Err(records()) };
    let (kind, size) = (dtype.type_char(), dtype.size_field() as usize);
    if !matches!(kind, TypeChar::Bool | TypeChar::Int | TypeChar::Uint | TypeChar::Float | TypeChar::Complex) {
        return Err(Error::unsupported(format!("the entries have type '{dtype}', which is not a number")));
    }
    let complex = kind == TypeChar::Complex;
    let width = 1 + usize::from(complex);
    let single = matches!(kind, TypeChar::Float | TypeChar::Complex) && size / width <= 4;

    let shape: Vec<usize> =
        header.shape().iter().map(|&length| usize::try_from(length).unwrap_or(usize::MAX)).collect();
    source.bounds.check_holds(header.len(), size as u64)?;
    let what = format!("an array of shape {shape:?}");
    let count =
        checked_count(&what, entry_count(&shape), width * if single { 4 } else { 8 }, source.bounds.memory_limit)?;

    let mut data = Data { source, count: count * width, big_endian: dtype.endianness() == Endianness::Big };
    let parts = data.decode(kind, size / width)?;
    // Reading on to the end also makes gzip verify its checksum.
    if !data.source.peek(1)?.is_empty() {
        return Err(Error::malformed(format!("more data follows the {count} entries that the header declares")));
    }
    let order = if header.order() == npyz::Order::Fortran { Order::ColumnMajor } else { Order::RowMajor };
    Ok(Contents::new(shape, Layout::Dense(order), complex, parts))
}

fn records() -> Error {
    Error::unsupported("the entries are records with named fields, not plain numbers")
}

/// `npyz` trusts the header's length, nesting and shape, so those are checked before it sees them.
fn read_header(source: &mut Source) -> Result<NpyHeader> {
    let start = source.peek(12)?;
    let (prefix, length) = match start[MAGIC.len()..] {
        [1, _, low, high, ..] => (10, u16::from_le_bytes([low, high]).into()),
        [_, _, a, b, c, d] => (12, u32::from_le_bytes([a, b, c, d]) as usize),
        _ => return Err(Error::malformed("the file is cut short")),
    };
    if length > MAX_HEADER_BYTES {
        return Err(Error::too_large(format!("the header has {length} bytes, and the limit is {MAX_HEADER_BYTES}")));
    }
    let mut header = vec![0; prefix + length];
    source.reader.read_exact(&mut header).map_err(Error::io)?;
    let text = &mut header[prefix..];
    if text.iter().filter(|byte| b"{([".contains(byte)).count() > 2 {
        return Err(records());
    }
    // Python 2 wrote the shape as `(2L, 3L)`.
    for at in 1..text.len() {
        if text[at] == b'L' && text[at - 1].is_ascii_digit() {
            text[at] = b' ';
        }
    }
    let text = String::from_utf8_lossy(text);
    let shape = text.split(['(', ')']).nth(1).unwrap_or_default();
    let mut lengths = shape.split(',').map(str::trim).filter(|length| !length.is_empty());
    if lengths.try_fold(1u64, |count, length| count.checked_mul(length.parse::<u64>().ok()?.max(1))).is_none() {
        return Err(Error::malformed(format!("the shape ({shape}) is too large, or not made of whole numbers")));
    }
    NpyHeader::from_reader(&header[..]).map_err(|error| {
        let cause = error.to_string();
        Error::malformed(format!("the header is broken: {}", cause.split(':').next().unwrap_or_default()))
    })
}

/// The real numbers that follow the header.
struct Data<'a> {
    source: Source<'a>,
    count: usize,
    big_endian: bool,
}

impl Data<'_> {
    fn decode(&mut self, kind: TypeChar, size: usize) -> Result<Parts> {
        let mut rounded = false;
        let mut round = |whole: i128| {
            rounded |= whole as f64 as i128 != whole;
            whole as f64
        };
        let parts = match (kind, size) {
            (TypeChar::Int, 1) => Parts::Double(self.map(|bytes| i8::from_le_bytes(bytes).into())?),
            (TypeChar::Int, 2) => Parts::Double(self.map(|bytes| i16::from_le_bytes(bytes).into())?),
            (TypeChar::Int, 4) => Parts::Double(self.map(|bytes| i32::from_le_bytes(bytes).into())?),
            (TypeChar::Int, _) => Parts::Double(self.map(|bytes| round(i64::from_le_bytes(bytes).into()))?),
            (TypeChar::Bool, _) => Parts::Double(self.map(|[byte]| (byte != 0).into())?),
            (TypeChar::Uint, 1) => Parts::Double(self.map(|[byte]| byte.into())?),
            (TypeChar::Uint, 2) => Parts::Double(self.map(|bytes| u16::from_le_bytes(bytes).into())?),
            (TypeChar::Uint, 4) => Parts::Double(self.map(|bytes| u32::from_le_bytes(bytes).into())?),
            (TypeChar::Uint, _) => Parts::Double(self.map(|bytes| round(u64::from_le_bytes(bytes).into()))?),
            (_, 2) => Parts::Single(self.map(|bytes| npyz::half::f16::from_le_bytes(bytes).to_f32())?),
            (_, 4) => Parts::Single(self.map(f32::from_le_bytes)?),
            (_, 8) => Parts::Double(self.map(f64::from_le_bytes)?),
            _ => Parts::Double(self.long_doubles(&mut rounded)?),
        };
        if rounded {
            warn_of_rounding(self.source.path);
        }
        Ok(parts)
    }

    /// Converts each number, given in little-endian order.
    fn map<const SIZE: usize, R: Pod>(&mut self, mut convert: impl FnMut([u8; SIZE]) -> R) -> Result<Vec<R>> {
        let mut parts = Vec::new();
        if self.source.bounds.length_is_exact {
            reserve(&mut parts, self.count)?;
        }
        let mut block = vec![[0; SIZE]; self.count.min(BLOCK_BYTES / SIZE)];
        while parts.len() < self.count {
            block.truncate(self.count - parts.len());
            self.source.reader.read_exact(block.as_flattened_mut()).map_err(Error::io)?;
            if self.big_endian {
                block.iter_mut().for_each(|bytes| bytes.reverse());
            }
            reserve(&mut parts, block.len())?;
            parts.extend(block.iter().map(|&bytes| convert(bytes)));
        }
        Ok(parts)
    }

    /// NumPy gives one name to every machine's `long double`. This takes the 80-bit format of x86, whose leading bit
    /// is stored and so tells it from the others, and whose last six bytes are padding.
    fn long_doubles(&mut self, rounded: &mut bool) -> Result<Vec<f64>> {
        let (mut well_formed, mut in_range, mut any_digits, mut any_padding) = (true, true, false, false);
        let parts = self.map(|bytes| {
            let bits = u128::from_le_bytes(bytes);
            let (digits, exponent, negative) = (bits as u64, (bits >> 64) as i32 & 0x7fff, bits >> 79 & 1 == 1);
            well_formed &= if exponent == 0 { digits == 0 } else { digits >> 63 == 1 };
            any_digits |= digits != 0;
            any_padding |= bits >> 80 != 0;
            *rounded |= digits.trailing_zeros() < 11;
            let magnitude = match exponent {
                0x7fff if digits << 1 == 0 => f64::INFINITY,
                0x7fff => f64::NAN,
                _ => {
                    // In two halves, since the whole power of two may lie outside the range while the product does not.
                    let power = exponent - 16383 - 63;
                    let magnitude = digits as f64 * 2f64.powi(power / 2) * 2f64.powi(power - power / 2);
                    in_range &= magnitude.is_finite();
                    magnitude
                }
            };
            if negative { -magnitude } else { magnitude }
        })?;
        if !(well_formed && in_range && (any_digits || !any_padding)) {
            return Err(Error::unsupported(
                "these long doubles are not x86's, or past float64's range: save them as float64",
            ));
        }
        Ok(parts)
    }
}

pub(super) fn write(file: &mut dyn Write, contents: &Contents) -> Result<()> {
    if contents.is_sparse() {
        let dense = contents.clone().densified(contents.element());
        return write(file, &dense.map_err(|error| error.in_file(contents.path.as_deref()))?);
    }
    let kind = if contents.complex { 'c' } else { 'f' };
    let dtype = format!("{}{kind}{}", Endianness::of_machine().to_str(), contents.element().bytes());
    let shape: Vec<u64> = contents.shape.iter().map(|&length| length as u64).collect();
    let file = npyz::WriteOptions::new_header_only()
        .dtype(DType::Plain(dtype.parse().expect("NumPy has all four scalar types")))
        .shape(&shape)
        .order(if contents.layout.order() == Order::ColumnMajor { npyz::Order::Fortran } else { npyz::Order::C })
        .writer(file)
        .write_header_only()
        .map_err(Error::io)?;
    let bytes = match &contents.parts {
        Parts::Single(parts) => bytemuck::cast_slice(parts),
        Parts::Double(parts) => bytemuck::cast_slice(parts),
    };
    file.write_all(bytes).map_err(Error::io)
}
