//! A number may be free when its file is committed and taken by the time that it lands, so a branch's numbered
//! files are compared with the trunk's again, new or not.

use super::judge::bearers;
use super::workspace::Workspace;
use crate::domain::facts::identifiers::{self, NewUse};
use crate::domain::finding::Finding;
use crate::domain::path::RepoPath;
use crate::domain::rules::identifier_taken;
use crate::host;

impl Workspace<'_> {
    /// Adds a finding for each number that `tip` and the trunk give to different files. `is_final` says that `tip`
    /// is about to land, or to be vouched for.
    pub fn add_duplicates(&self, tip: &str, is_final: bool, findings: &mut Vec<Finding>) {
        // A session whose branch was merged here closes at the next command, so the repair must open another.
        let goes_on = self.view.session().is_some_and(|session| session.branch == self.head.branch);
        let start = (!goes_on).then(|| self.origin().start(Vec::new(), Vec::new()));
        let mut found = match self.duplicates(tip) {
            Ok(duplicates) => identifier_taken::recheck(&duplicates, is_final, start),
            // A partial clone may lack the trunk's folders, and the other rules must still be heard.
            Err(fault) => vec![identifier_taken::unverified(&fault.to_string())],
        };
        found.retain(|new| !findings.iter().any(|old| (old.rule, &old.subject) == (new.rule, &new.subject)));
        findings.extend(self.policy.enforce(found));
    }

    fn duplicates(&self, tip: &str) -> host::Result<Vec<NewUse>> {
        let Some((trunk, label)) = self.trunk_tip().zip(self.last_trunk().map(|trunk| trunk.label())) else {
            return Ok(Vec::new());
        };
        let (repo, mut duplicates) = (self.repo, Vec::new());
        for series in self.policy.identifiers.iter().filter(|series| !series.is_tags()) {
            let folder = [RepoPath::from(series.folder())];
            let ours = repo.entry_ids(tip, &folder)?;
            if ours == [None] || ours == repo.entry_ids(trunk, &folder)? {
                continue;
            }
            let Some(base) = repo.merge_base(tip, trunk)? else { continue };
            if ours == repo.entry_ids(&base, &folder)? {
                continue;
            }
            let (before, own) = (bearers(repo, series, &base, None)?, bearers(repo, series, tip, None)?);
            let theirs = bearers(repo, series, trunk, Some(&label))?;
            duplicates.extend(identifiers::duplicates(series, &before, own, theirs));
        }
        Ok(duplicates)
    }
}
