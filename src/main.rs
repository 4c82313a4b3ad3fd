fn main() -> std::process::ExitCode {
    // candle is told its threads by these variables alone. Its own workers would only spin against
    // our parallel jobs. Its matrix products run on our pool, and without a count it would look one
    // up for each of them.
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    for (variable, threads) in [("CANDLE_NUM_THREADS", 1), ("RAYON_NUM_THREADS", cores)] {
        // SAFETY: no other thread exists yet.
        unsafe { std::env::set_var(variable, threads.to_string()) };
    }
    nerode::internal::main()
}
