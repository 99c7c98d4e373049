//! Money, counts and rates.

use serde_json::Number;

use crate::domain::amount;
use crate::domain::billing::terms::written_usd;
use crate::domain::figures::spelling;

/// Currencies by how many decimals their amounts are written with, at least. Any other unit is written as it was given.
#[rustfmt::skip]
const CURRENCIES: [(usize, &[&str]); 2] = [
    (2, &[
        "aed", "ars", "aud", "brl", "cad", "chf", "cny", "czk", "dkk", "egp", "eur", "gbp", "hkd", "huf", "idr", "ils",
        "inr", "kes", "mxn", "myr", "ngn", "nok", "nzd", "php", "pkr", "pln", "ron", "rub", "sar", "sek", "sgd", "thb",
        "try", "twd", "uah", "usd", "zar",
    ]),
    (0, &["btc", "clp", "eth", "isk", "jpy", "krw", "vnd"]),
];

/// "1,249.30 USD", "0.000001 BTC", "3 seats". It is never rounded.
pub fn amount(value: &Number, unit: Option<&str>) -> String {
    let figure = figure(value, unit);
    let Some(unit) = unit else { return figure };
    match currency(unit) {
        Some((code, _)) => format!("{figure} {}", code.to_uppercase()),
        None => format!("{figure} {unit}"),
    }
}

/// What growthlog itself costs, written as the command line and the mails write it: "$0.07".
pub fn dollars(usd: amount::Amount) -> String {
    written_usd(usd)
}

/// The number of an [`amount`].
pub fn figure(value: &Number, unit: Option<&str>) -> String {
    // JSON writes a small or a large number with an exponent, and a decimal never does.
    let exact = amount::parse(&value.to_string()).unwrap_or_default();
    let sign = if exact < amount::Amount::ZERO { "-" } else { "" };
    let digits = exact.abs().to_string();
    let (whole, decimals) = digits.split_once('.').unwrap_or((&digits, ""));
    let width = unit.and_then(currency).map_or(0, |(_, decimals)| decimals);
    if decimals.is_empty() && width == 0 {
        return format!("{sign}{}", in_thousands(whole));
    }
    format!("{sign}{}.{decimals:0<width$}", in_thousands(whole))
}

/// A currency's code and decimals.
fn currency(unit: &str) -> Option<(&'static str, usize)> {
    let unit = spelling::currency(unit).unwrap_or(unit);
    CURRENCIES.iter().find_map(|(decimals, codes)| {
        let code = codes.iter().find(|code| code.eq_ignore_ascii_case(unit))?;
        Some((*code, *decimals))
    })
}

pub fn whole(count: u64) -> String {
    in_thousands(&count.to_string())
}

fn in_thousands(digits: &str) -> String {
    let mut grouped = String::new();
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            grouped.push(',');
        }
        grouped.push(digit);
    }
    grouped
}

/// A count and its noun, which takes an s unless the count is one.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", whole(count), if count == 1 { "" } else { "s" })
}

pub fn percent(share: f64) -> String {
    format!("{:.0}%", share * 100.0)
}

/// To two decimals, unless a slow pace would then read as none.
pub fn per_day(pace: f64) -> String {
    let rounded = if pace.abs() < 0.01 { pace } else { (pace * 100.0).round() / 100.0 };
    let number = Number::from_f64(rounded).unwrap_or(0.into());
    format!("{} a day", figure(&number, None))
}

pub fn float(number: &Number) -> f64 {
    number.as_f64().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_amount_is_written_in_full_and_money_with_its_decimals() {
        for (value, unit, written) in [
            ("49.3", Some("usd"), "49.30 USD"),
            ("0.005", Some("USD"), "0.005 USD"),
            ("-1234567", Some("eur"), "-1,234,567.00 EUR"),
            ("1e-6", Some("btc"), "0.000001 BTC"),
            ("1e12", Some("jpy"), "1,000,000,000,000 JPY"),
            ("300", Some("元"), "300.00 CNY"),
            ("2.5", Some("seats"), "2.5 seats"),
            ("0", None, "0"),
        ] {
            assert_eq!(amount(&value.parse().unwrap(), unit), written);
        }
    }

    #[test]
    fn a_slow_pace_does_not_read_as_none() {
        assert_eq!([0.001, 0.857, 1500.0].map(per_day), ["0.001 a day", "0.86 a day", "1,500 a day"]);
    }
}
