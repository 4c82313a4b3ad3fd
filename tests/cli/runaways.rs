//! Inputs that must not take unbounded time or memory.
