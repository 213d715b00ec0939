//! Readers and writers of files other than YAML.

pub mod vol;
