//! The rule for every guess about a file: take a reading only if no other does as well.

/// The reading with the strongest evidence, or `None` if there is no reading. Fails with two
/// readings if their evidence is equal and they `differ` in what they make of the file.
pub(super) fn best<Evidence: Ord, Reading>(
    readings: impl IntoIterator<Item = (Evidence, Reading)>,
    differ: impl Fn(&Reading, &Reading) -> bool,
) -> Result<Option<Reading>, [Reading; 2]> {
    let mut readings = Vec::from_iter(readings);
    readings.sort_by(|a, b| b.0.cmp(&a.0));
    let mut readings = readings.into_iter();
    let Some((most, first)) = readings.next() else {
        return Ok(None);
    };
    match readings.find(|(evidence, other)| *evidence == most && differ(&first, other)) {
        Some((_, rival)) => Err([first, rival]),
        None => Ok(Some(first)),
    }
}

/// The number that comes most often, or the largest of those, and how often it comes.
pub(super) fn commonest(numbers: impl Iterator<Item = usize>) -> Option<(usize, usize)> {
    let mut numbers = Vec::from_iter(numbers);
    numbers.sort_unstable();
    let runs = numbers.chunk_by(|a, b| a == b);
    runs.map(|run| (run[0], run.len())).max_by_key(|run| run.1)
}
