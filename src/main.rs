fn main() -> std::process::ExitCode {
    scr::cli::main()
}
