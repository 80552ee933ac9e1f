//! Tells a card number from other digits. One number in ten passes the Luhn check, so its issuer must be real too.

pub(super) const SHORTEST: usize = 13;
pub(super) const LONGEST: usize = 19;

/// `digits` are ASCII.
pub(super) fn is_card_number(digits: &[u8]) -> bool {
    let prefix = digits.iter().take(4).fold(0, |number, digit| number * 10 + u32::from(digit - b'0'));
    let is_issued = match prefix {
        // Visa
        4000..=4999 => matches!(digits.len(), 13 | 16 | 19),
        // American Express
        3400..=3499 | 3700..=3799 => digits.len() == 15,
        // Diners Club
        3000..=3059 | 3095 | 3600..=3699 | 3800..=3999 => matches!(digits.len(), 14 | 16),
        // Mastercard, then RuPay and Troy
        2221..=2720 | 5100..=5599 | 8100..=8299 | 9792 => digits.len() == 16,
        // Mir, JCB, then Maestro, Discover, UnionPay and the national schemes among them
        2200..=2205 | 3528..=3589 | 5000..=5099 | 5600..=6999 => matches!(digits.len(), 16 | 18 | 19),
        _ => false,
    };
    is_issued && passes_luhn(digits)
}

pub(super) fn passes_luhn(digits: &[u8]) -> bool {
    let weighted = digits.iter().rev().enumerate().map(|(place, digit)| {
        let product = u32::from(digit - b'0') << (place % 2);
        product / 10 + product % 10
    });
    weighted.sum::<u32>().is_multiple_of(10)
}
