//! An address that is found is an address by itself, and is the same person however a mail program writes it.
#![no_main]

use growthlog::domain::people::email::{addresses_in, is_only_an_address};

libfuzzer_sys::fuzz_target!(|text: &str| {
    for address in addresses_in(text) {
        assert!(is_only_an_address(&address), "{address} is no address alone");
        for spelling in [format!("Gina <{address}>"), format!("mailto:{address}"), format!("{address} (Gina)")] {
            assert_eq!(addresses_in(&spelling), [address.as_str()]);
        }
    }
});
