//! Lines, fields and numbers. A line ends at LF, CRLF or a lone CR.

/// A position in the text. It never passes a line break unless told to.
pub(super) struct Scanner<'a> {
    rest: &'a [u8],
}

/// Spaces and tabs, form feeds, and the Ctrl-Z that ends DOS files.
fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | 0x0b | 0x0c | 0x1a)
}

fn ends_field(byte: u8) -> bool {
    is_blank(byte) || matches!(byte, b'\n' | b'\r')
}

/// A field as it is shown in a message: in quotes, printable and short.
pub(super) fn quoted(field: &[u8]) -> String {
    const SHOWN_BYTES: usize = 40;
    let shown = String::from_utf8_lossy(&field[..field.len().min(SHOWN_BYTES)]);
    format!("{shown:?}{}", if field.len() > SHOWN_BYTES { "..." } else { "" })
}

impl<'a> Scanner<'a> {
    pub(super) fn new(text: &'a [u8]) -> Self {
        Self { rest: text }
    }

    pub(super) fn rest(&self) -> &'a [u8] {
        self.rest
    }

    /// The first byte of the line's next field.
    #[inline]
    pub(super) fn peek_field(&mut self) -> Option<u8> {
        while let [first, rest @ ..] = self.rest {
            if !is_blank(*first) {
                return Some(*first).filter(|&byte| !ends_field(byte));
            }
            self.rest = rest;
        }
        None
    }

    pub(super) fn take_field(&mut self) -> Option<&'a [u8]> {
        self.peek_field()?;
        self.rest.split_off(..self.rest.iter().position(|&byte| ends_field(byte)).unwrap_or(self.rest.len()))
    }

    /// The rest of the line, whose break is passed.
    #[inline]
    pub(super) fn take_line(&mut self) -> &'a [u8] {
        if let [b'\n', rest @ ..] = self.rest {
            self.rest = rest;
            return &[];
        }
        let (line, rest) = self.rest.split_at(memchr::memchr2(b'\n', b'\r', self.rest).unwrap_or(self.rest.len()));
        self.rest = rest.strip_prefix(b"\r\n").or(rest.get(1..)).unwrap_or_default();
        line
    }

    /// Passes the first `length` bytes if they are a whole field.
    #[inline]
    fn accept(&mut self, length: usize) -> bool {
        let whole = length > 0 && self.rest.get(length).is_none_or(|&byte| ends_field(byte));
        if whole {
            self.rest = &self.rest[length..];
        }
        whole
    }

    /// A count or an index; `what` names it in the message.
    #[inline]
    pub(super) fn take_whole_number(&mut self, what: &str) -> Result<u64, String> {
        const SAFE_DIGITS: usize = 19;
        self.peek_field();
        let (mut number, mut length) = (0u64, 0);
        while let Some(digit @ b'0'..=b'9') = self.rest.get(length) {
            number = number.wrapping_mul(10).wrapping_add((digit - b'0').into());
            length += 1;
        }
        if length <= SAFE_DIGITS && self.accept(length) { Ok(number) } else { self.take_unusual_whole_number(what) }
    }

    /// Takes `+3`, and the `3.0e+00` of tools that write every column in one format.
    #[cold]
    fn take_unusual_whole_number(&mut self, what: &str) -> Result<u64, String> {
        let field = self.take_field().ok_or_else(|| format!("the {what} is missing"))?;
        match parse_unusual_number(field) {
            Some(number) if number >= u64::MAX as f64 => Err(format!("the {what} {} is too large", quoted(field))),
            Some(number) if number >= 0.0 && number.fract() == 0.0 && !is_abridged(field, number) => Ok(number as u64),
            _ => Err(format!("the {what} {} is not a whole number of 0 or more", quoted(field))),
        }
    }

    #[inline]
    pub(super) fn take_number(&mut self, what: &str) -> Result<f64, String> {
        self.peek_field();
        match fast_float2::parse_partial::<f64, _>(self.rest) {
            Ok((number, length)) if number.is_finite() && self.accept(length) => Ok(number),
            _ => self.take_unusual_number(what),
        }
    }

    #[cold]
    fn take_unusual_number(&mut self, what: &str) -> Result<f64, String> {
        let field = self.take_field().ok_or_else(|| format!("the {what} is missing"))?;
        let problem = match parse_unusual_number(field) {
            Some(number) if number.is_finite() || !field.iter().any(u8::is_ascii_digit) => return Ok(number),
            Some(_) => "is past the range of double precision",
            None if field.contains(&b',') => "is not a number: write a decimal point, and no commas",
            None => "is not a number",
        };
        Err(format!("the {what} {} {problem}", quoted(field)))
    }
}

/// Whether a whole number in floating-point form may not be what it seems: `1.234e+05` has lost its last digits, and
/// the point of `1.000` may separate thousands.
fn is_abridged(field: &[u8], number: f64) -> bool {
    let mantissa = field.split(u8::is_ascii_alphabetic).next().unwrap_or_default();
    let digits = mantissa.iter().filter(|byte| byte.is_ascii_digit()).count();
    number >= 10f64.powi(digits.min(20) as i32) || (field.ends_with(b".000") && number < 1000.0)
}

/// Also takes Fortran's exponents: `1D+00`, `1Q+00`, and `1.0+100`, whose letter made room for a third digit.
fn parse_unusual_number(field: &[u8]) -> Option<f64> {
    let mut text = field.to_vec();
    if let Some(letter) = text.iter_mut().find(|byte| b"dDqQ".contains(byte)) {
        *letter = b'e';
    } else if let [mantissa @ .., b'0'..=b'9', b'+' | b'-', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9'] = field
        && mantissa.contains(&b'.')
    {
        text.insert(mantissa.len() + 1, b'e');
    }
    fast_float2::parse(text).ok()
}
