fn main() -> std::process::ExitCode {
    sendoff::runtime::main()
}
