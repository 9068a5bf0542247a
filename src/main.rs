//! The `bufsat` command.

fn main() -> std::process::ExitCode {
    bufsat::cli::main()
}
