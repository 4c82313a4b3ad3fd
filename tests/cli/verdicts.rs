//! Verdicts that must be true.
