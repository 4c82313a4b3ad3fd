//! Verdicts on PyTorch's weights.
