//! majordomus never panics.

/// A hook lets the work go on after a panic, so the exit code does not show one.
pub fn check(command: &str, output: &str) {
    for sign in ["panicked at", "internal fault"] {
        assert!(!output.contains(sign), "`{command}` crashed:\n{output}");
    }
}
