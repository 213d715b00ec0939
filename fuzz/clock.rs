#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| welkin::fuzzing::clock(text));
