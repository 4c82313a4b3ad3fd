fn main() -> std::process::ExitCode {
    // Our tensors are tiny, and whole jobs already run in parallel. candle's own workers would only
    // spin against those jobs, and it takes their number from these variables alone.
    for variable in ["CANDLE_NUM_THREADS", "RAYON_NUM_THREADS"] {
        // SAFETY: no other thread exists yet.
        unsafe { std::env::set_var(variable, "1") };
    }
    nerode::internal::main()
}
