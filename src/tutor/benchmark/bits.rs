//! What the tutors of binary arithmetic share.

/// A blank counts as 0. `None` for a sign.
pub(super) fn bit(symbol: &str) -> Option<u8> {
    match symbol {
        "0" | "_" => Some(0),
        "1" => Some(1),
        _ => None,
    }
}

/// A step leftwards over `out` that erases the zeros above the highest 1. Zero keeps one bit.
pub(super) fn trim(symbol: &str) -> String {
    let action = match symbol {
        "0" => "out=_<?",
        "1" => "halt",
        _ => "out=0,halt",
    };
    action.into()
}
