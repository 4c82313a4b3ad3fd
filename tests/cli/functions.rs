//! Functions learned from pairs.
