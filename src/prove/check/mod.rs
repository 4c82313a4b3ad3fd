//! The checker: the trusted part of the prover.
//!
//! A [`Certificate`] names a network, a machine and an inductive invariant. The invariant is a set
//! of *regions*, each a box or an ellipsoid of hidden states that belongs to one state of the
//! machine. The checker makes one pass over it, and searches for nothing. It confirms that the
//! start lies in the first region, and that every symbol takes every region into a region of the
//! machine's next state, with the machine's output. A Transformer has no regions: every window of
//! tokens that it can meet is run on intervals.
//!
//! # What is trusted
//!
//! A proof is sound if this folder is right, and these things that it uses from outside:
//!
//! - `network`: the weights, their layout (`Shape`), the per-symbol matrices of a
//!   second-order cell, and `transformer::step`, which is run here on intervals. Inference must
//!   compute the equations that are bounded here, within `interval::ALLOWANCE`.
//! - `machine` and `word`: a machine's table, the matching of symbols by name (`reordered`,
//!   `with_outputs`), and protocols (`within`, `covers`, `claim`, `allowed`).
//! - `tape`, for a controller: which observations a tape can give a machine.
//! - `network::storage` and `format::json`: that a file is read as the network and the machine
//!   that it holds.
//! - IEEE 754 arithmetic in `f64`, and the standard library's `exp`, `tanh` and `acosh`.
//!
//! Nothing else is trusted. This folder imports nothing from `prove::search`, and every
//! certificate that the prover returns comes from a constructor in `verify`, which checks it.
//! A fault in the search can lose a proof, but cannot make a false one.
//!
//! # The files
//!
//! | file | its job |
//! |---|---|
//! | `certificate` | what a proof consists of, and its file format |
//! | `verify` | the conditions that a certificate must meet |
//! | `assumptions` | what the bounds assume of a network, and where each is checked |
//! | `claim` | the machine, in the network's symbols |
//! | `closed_loop` | whether a controller's protocol holds all that its tape can give |
//! | `image`, `step` | where one symbol takes a box |
//! | `first_order`, `second_order` | the same, for each kind of cell |
//! | `hidden`, `mixture` | bounds on a hidden vector, on its output and on centroid weights |
//! | `ellipsoid` | whether an ellipsoid holds an image |
//! | `form_step`, `head` | where one symbol takes an ellipsoid, and the output there |
//! | `form` | affine arithmetic that allows for `f32` rounding |
//! | `windows` | the check for a Transformer |
//! | `short_words` | the length up to which every word is right, where there is no proof |
//! | `interval` | interval arithmetic that allows for `f32` rounding |

pub(super) mod assumptions;
pub(super) mod certificate;
pub(super) mod claim;
pub(super) mod closed_loop;
pub(super) mod ellipsoid;
mod first_order;
pub(super) mod form;
pub(super) mod form_step;
mod head;
mod hidden;
pub(super) mod image;
pub(super) mod interval;
mod mixture;
mod second_order;
pub(super) mod short_words;
pub(super) mod step;
mod verify;
pub(super) mod windows;
