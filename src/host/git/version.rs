//! Whether the git on `PATH` is recent enough.

use super::Repo;
use crate::host::{Error, Result};

const OLDEST: [u32; 2] = [2, 39];

impl Repo {
    pub fn require_recent_git(&self) -> Result<()> {
        let said = self.git(["version"]).text()?;
        let numbers: Vec<u32> = said.split([' ', '.']).filter_map(|word| word.parse().ok()).take(2).collect();
        if numbers.len() == 2 && numbers[..] < OLDEST[..] {
            let [major, minor] = OLDEST;
            return Err(Error::Other(format!(
                "{said} is too old; majordomus needs git {major}.{minor} or later"
            )));
        }
        Ok(())
    }
}
