//! The `welkin` command.

fn main() -> std::process::ExitCode {
    welkin::run_command_line()
}
