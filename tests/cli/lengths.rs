//! Accuracy by length, and the table of architectures by tasks.
