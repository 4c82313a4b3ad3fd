//! Numbers and users' text inside sentences.

/// To the nearest tenth of a percent. Only a perfect score shows as 100%, and only none as 0%.
pub(crate) fn percent(share: f64) -> String {
    match (share * 1000.0).round() {
        1000.0 if share < 1.0 => ">99.9%".to_owned(),
        0.0 if share > 0.0 => "<0.1%".to_owned(),
        tenths => format!("{}%", tenths / 10.0),
    }
}

pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// At most the first `most` characters of `text`, and an ellipsis if there were more.
pub(crate) fn shortened(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

#[test]
fn percentages_are_rounded_but_never_to_all_or_none() {
    let shown = [2.0 / 3.0, 0.9996, 1.0, 0.0004, 0.0, 0.29].map(percent);
    assert_eq!(shown, ["66.7%", ">99.9%", "100%", "<0.1%", "0%", "29%"]);
}
