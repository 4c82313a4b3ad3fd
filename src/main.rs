fn main() -> std::process::ExitCode {
    nerode::internal::main()
}
