//! Which units are money. Currencies are summed apart, and never converted.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Number;

use super::spelling;
use crate::domain::amount::{self, Amount};

/// The ISO 4217 codes of what people pay in.
const CODES: &str = "aed afn all amd ang aoa ars aud awg azn bam bbd bdt bgn bhd bif bmd bnd bob brl bsd btn bwp byn \
    bzd cad cdf chf clp cny cop crc cup cve czk djf dkk dop dzd egp ern etb eur fjd fkp gbp gel ghs gip gmd gnf gtq \
    gyd hkd hnl htg huf idr ils inr iqd irr isk jmd jod jpy kes kgs khr kmf kpw krw kwd kyd kzt lak lbp lkr lrd lsl \
    lyd mad mdl mga mkd mmk mnt mop mru mur mvr mwk mxn myr mzn nad ngn nio nok npr nzd omr pab pen pgk php pkr pln \
    pyg qar ron rsd rub rwf sar sbd scr sdg sek sgd shp sle sos srd ssp std stn svc syp szl thb tjs tmt tnd top try \
    ttd twd tzs uah ugx usd uyu uzs ves vnd vuv wst xaf xcd xcg xof xpf yer zar zmw zwg";
/// Several currencies share each of these, so it stays a unit of its own.
const SHARED_SIGNS: [&str; 2] = ["¥", "kr"];

/// A sum for each currency.
pub type Revenue = BTreeMap<String, Amount>;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Money {
    pub unit: String,
    pub value: Number,
}

impl Money {
    pub fn list(revenue: &Revenue) -> Vec<Self> {
        revenue.iter().map(|(unit, value)| Self { unit: unit.clone(), value: amount::to_json(*value) }).collect()
    }
}

/// The name that a unit is summed under, if it is a currency.
pub fn currency(unit: &str) -> Option<String> {
    let is_known = |name: &String| CODES.split(' ').chain(SHARED_SIGNS).any(|known| known == name);
    Some(unit.to_lowercase()).filter(is_known).or_else(|| Some(spelling::unit_key(unit)).filter(is_known))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_names_and_signs_are_money_and_other_units_are_not() {
        for (unit, name) in [("USD", "usd"), ("Dollars", "usd"), ("元", "cny"), ("chf", "chf"), ("￥", "¥")] {
            assert_eq!(currency(unit).as_deref(), Some(name));
        }
        for unit in ["count", "seats", "min", "day", ""] {
            assert_eq!(currency(unit), None);
        }
    }
}
