//! The short name by which a wait is resumed: two characters for the clone, five by chance and a check digit.

use std::fmt;
use std::time::Duration;

use crate::domain::CloneId;
use crate::domain::digest;
use crate::domain::time::DAY;

/// How long a handle lasts after its last use.
pub const LIFE: Duration = DAY.saturating_mul(7);
/// How many a clone keeps.
pub const KEPT: usize = 500;

/// Without 0, 1, i, l and o. Their number is prime, so a weighted sum catches any one slip and any swap.
const SYMBOLS: &[u8; 31] = b"23456789abcdefghjkmnpqrstuvwxyz";
const LENGTH: usize = 8;
const CLONE_PART: usize = 2;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Handle([usize; LENGTH]);

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Flaw {
    Mistyped,
    Foreign,
    Expired,
    /// Well-formed and of this clone, but its file is gone or cannot be read.
    Unknown,
}

impl Handle {
    pub fn new(clone: &CloneId, chance: &str) -> Self {
        let mut digits = [0; LENGTH];
        let drawn = spread(clone).take(CLONE_PART).chain(spread(chance));
        digits[..LENGTH - 1].iter_mut().zip(drawn).for_each(|(digit, value)| *digit = value);
        // The last digit's weight is -1, so this makes the whole sum zero.
        digits[LENGTH - 1] = weighted(&digits);
        Self(digits)
    }

    /// Letter case and surrounding space do not matter.
    pub fn parse(typed: &str) -> Result<Self, Flaw> {
        let value = |symbol: u8| SYMBOLS.iter().position(|known| *known == symbol.to_ascii_lowercase());
        let digits: Option<Vec<usize>> = typed.trim().bytes().take(LENGTH + 1).map(value).collect();
        let digits: Option<[usize; LENGTH]> = digits.and_then(|digits| digits.try_into().ok());
        digits.filter(|digits| weighted(digits) == digits[LENGTH - 1]).map(Self).ok_or(Flaw::Mistyped)
    }

    pub fn is_of(&self, clone: &CloneId) -> bool {
        spread(clone).take(CLONE_PART).eq(self.0.into_iter().take(CLONE_PART))
    }
}

fn spread(seed: &str) -> impl Iterator<Item = usize> {
    let hex = digest([seed], 4 * LENGTH);
    (0..LENGTH)
        .map(move |at| usize::from_str_radix(&hex[4 * at..4 * at + 4], 16).unwrap_or(0) % SYMBOLS.len())
}

fn weighted(digits: &[usize; LENGTH]) -> usize {
    digits[..LENGTH - 1].iter().zip(1..).map(|(digit, weight)| digit * weight).sum::<usize>() % SYMBOLS.len()
}

impl fmt::Display for Handle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|&digit| write!(f, "{}", char::from(SYMBOLS[digit])))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_slip_of_one_character_and_every_swap_is_caught() {
        for chance in 0..40 {
            let handle = Handle::new(&"clone".into(), &chance.to_string());
            let right = handle.to_string().into_bytes();
            assert_eq!(Handle::parse(&format!(" {} ", handle.to_string().to_uppercase())), Ok(handle));
            assert!(handle.is_of(&"clone".into()) && !handle.is_of(&"another".into()));
            for at in 0..LENGTH {
                let slips =
                    SYMBOLS.iter().map(|&symbol| [&right[..at], &[symbol], &right[at + 1..]].concat());
                let swaps = (0..at).map(|other| {
                    let mut swapped = right.clone();
                    swapped.swap(at, other);
                    swapped
                });
                for wrong in slips.chain(swaps).filter(|wrong| *wrong != right) {
                    assert_eq!(Handle::parse(&String::from_utf8(wrong).unwrap()), Err(Flaw::Mistyped));
                }
            }
        }
        for wrong in ["", "2222222", "222222222", "../../aa", "éééé"] {
            assert_eq!(Handle::parse(wrong), Err(Flaw::Mistyped));
        }
    }
}
