//! The numbers of a host's issues, which are taken as tasks are. No tracker is asked whether they exist.

const MAX_DIGITS: usize = 9;

/// Returns the name on the board of an issue that is typed as `#42`.
pub fn parse(typed: &str) -> Option<String> {
    let digits = typed.strip_prefix('#')?.trim_start_matches('0');
    let is_number =
        (1..=MAX_DIGITS).contains(&digits.len()) && digits.bytes().all(|byte| byte.is_ascii_digit());
    is_number.then(|| format!("#{digits}"))
}

/// Returns the issues that `intent` mentions. `owner/name#42` is another project's, and `#007700` is a colour.
pub fn mentioned(intent: &str) -> Vec<String> {
    let words = intent.split(|c: char| !c.is_alphanumeric() && c != '#' && c != '_');
    let mut issues = Vec::new();
    for issue in words.filter(|word| !word.starts_with("#0")).filter_map(parse) {
        if !issues.contains(&issue) {
            issues.push(issue);
        }
    }
    issues
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_issue_is_a_hash_and_a_number() {
        assert_eq!(parse("#042").as_deref(), Some("#42"));
        assert_eq!(["#", "#0", "#4x", "42", "#-1"].map(parse), [None, None, None, None, None]);
        assert_eq!(mentioned("Fix #42, (#7) and #42; not a/b#9, #1a2b3c, #007700 or C#"), ["#42", "#7"]);
    }
}
