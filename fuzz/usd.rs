#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| welkin_fuzz::usd(text));
