//! Exact arithmetic on small fractions, for constant folding. Longer numbers are left to the host.

/// In lowest terms, with a positive denominator.
#[derive(Clone, Copy)]
pub struct Fraction(pub i64, pub i64);

/// Both parts of an operand are below this, so that no result overflows.
pub const SMALL: f64 = (1_u32 << 31) as f64;

/// `operation` is the ASCII code of its sign. A division by zero has no result.
pub fn evaluate(
    operation: u8,
    Fraction(a, b): Fraction,
    Fraction(c, d): Fraction,
) -> Option<Fraction> {
    let (top, bottom) = match operation {
        b'+' => (a * d + c * b, b * d),
        b'-' => (a * d - c * b, b * d),
        b'*' => (a * c, b * d),
        b'/' if c != 0 => (a * d * c.signum(), b * c.abs()),
        _ => return None,
    };
    if bottom == 1 {
        return Some(Fraction(top, 1));
    }
    let (mut divisor, mut rest) = (bottom, top.abs());
    while rest != 0 {
        (divisor, rest) = (rest, divisor % rest);
    }
    Some(Fraction(top / divisor, bottom / divisor))
}
