//! Runs that must lose no work.
