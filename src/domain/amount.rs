//! Numbers that are summed exactly.

use std::collections::BTreeMap;

use rust_decimal::prelude::ToPrimitive;
use serde_json::Number;

pub type Amount = rust_decimal::Decimal;

/// The number as it was written, rounded to 6 decimals.
pub fn parse(text: &str) -> Option<Amount> {
    // The float decides what is a number, and spells out an exponent of any size, which a decimal would refuse.
    let float: f64 = text.parse().ok()?;
    let plain = if text.contains(['e', 'E']) { format!("{float:.7}") } else { text.to_owned() };
    Some(plain.parse::<Amount>().ok()?.round_dp(6).normalize())
}

/// A whole amount is a JSON integer.
pub fn to_json(amount: Amount) -> Number {
    amount.normalize().to_string().parse().unwrap_or_else(|_| Number::from(0))
}

pub fn to_count(amount: Amount) -> u64 {
    amount.to_u64().unwrap_or(0)
}

pub fn to_float(amount: Amount) -> f64 {
    amount.to_f64().unwrap_or(0.0)
}

/// Adds to one of several sums. A sum that comes to zero is removed, so equal totals are equal maps.
pub fn add_to<Name: Ord>(sums: &mut BTreeMap<Name, Amount>, name: Name, amount: Amount) {
    let sum = sums.remove(&name).unwrap_or_default() + amount;
    if !sum.is_zero() {
        sums.insert(name, sum.normalize());
    }
}

/// To three decimals, as rates and paces are shown.
pub fn rounded(number: f64) -> f64 {
    (number * 1000.0).round() / 1000.0
}
