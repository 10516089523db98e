//! Follows pushed work on the remote: commits that others have added to it, and branches that have vanished.

use super::RemoteRefs;
use super::refresher::Round;
use crate::domain::work::landing::has_arrived;
use crate::domain::work::{Push, Stage, Work};
use crate::domain::{BranchName, CommitId};
use crate::host::Result;
use crate::host::git::mirror::Mirror;

/// How many branches, or pull requests, one round takes up. The next goes on.
const BATCH: usize = 50;

impl Round<'_> {
    /// `earlier` is the listing before this round's.
    pub(super) fn follow_work(&self, earlier: &RemoteRefs) -> Result<()> {
        let (remotes, repo, ledger) = (self.remotes, self.remotes.repo, self.remotes.ledger()?);
        let (board, listed) = (ledger.view(&remotes.terms(&ledger)), remotes.refs()?);
        let pushed = board
            .work
            .iter()
            .filter(|work| work.stage != Stage::Landed)
            .filter_map(|work| Some((work, work.pushed.as_ref()?)));
        let (present, absent): (Vec<(&Work, &Push)>, Vec<_>) =
            pushed.partition(|(_, push)| listed.heads.contains_key(&push.branch));
        let moved = present.iter().filter_map(|(_, push)| {
            listed.heads.get_key_value(&push.branch).filter(|(_, tip)| **tip != push.patches.tip)
        });
        let reviewed = board
            .items
            .iter()
            .filter(|item| item.tip.is_some() && item.answers.is_empty())
            .filter_map(|item| item.branch.as_ref());
        let reviewed = reviewed
            .filter(|branch| board.work.iter().all(|work| work.remote_branch() != Some(branch)))
            .filter_map(|branch| listed.heads.get_key_value(branch));
        let unwanted = remotes.unwanted();
        let is_needed = |name: &BranchName, tip: &CommitId| {
            !unwanted.has(tip) || board.work.iter().any(|work| work.target.branch() == Some(name))
        };
        let targets = listed
            .heads
            .iter()
            .filter(|(name, tip)| remotes.exempt.matches(name) && is_needed(name, tip))
            .rev();
        self.bring(
            moved.chain(reviewed).chain(targets).map(|(name, tip)| (format!("refs/heads/{name}"), tip)),
        )?;

        let mut refs = listed.clone();
        refs.vanished.retain(|tip, _| absent.iter().any(|(_, push)| push.patches.tip == *tip));
        let mut unexplained: Vec<_> = absent
            .into_iter()
            .filter(|(_, push)| !listed.vanished.contains_key(&push.patches.tip))
            .take(BATCH)
            .collect();
        let trunk = remotes.observation().trunk;
        // If git cannot tell, the pull requests are asked.
        let has_landed = |push: &Push| {
            let trunk = trunk.as_ref().and_then(|trunk| trunk.tip.as_ref());
            trunk.is_some_and(|trunk| {
                has_arrived(repo, &push.patches.tip, Some(&push.patches), trunk) == Ok(true)
            })
        };
        let landed = unexplained.extract_if(.., |(_, push)| has_landed(push));
        refs.vanished.extend(landed.map(|(_, push)| (push.patches.tip.clone(), Vec::new())));
        // The board may tell of a push that came after the listing, so only a second one shows that a branch is gone.
        if !unexplained.is_empty()
            && let Ok(again) = self.list(false)
        {
            let (pulls, mirror) = (&again.pulls[..again.pulls.len().min(BATCH)], Mirror::open(repo)?);
            self.bring(pulls.iter().map(|(name, head)| (name.clone(), head)))?;
            mirror.keep(
                pulls
                    .iter()
                    .filter(|(_, head)| repo.has(head))
                    .map(|(name, head)| (name.as_str(), head.as_str())),
            );
            let trunk_stayed = trunk
                .as_ref()
                .is_some_and(|trunk| again.refs.heads.get(&trunk.branch) == listed.heads.get(&trunk.branch));
            for (_, push) in unexplained
                .into_iter()
                .filter(|(_, push)| trunk_stayed && !again.refs.heads.contains_key(&push.branch))
            {
                let pushed = &push.patches.tip;
                let last_seen = earlier.heads.get(&push.branch).filter(|tip| *tip != pushed).cloned();
                refs.vanished
                    .insert(pushed.clone(), last_seen.into_iter().chain(mirror.pulls_with(pushed)).collect());
            }
        }
        if refs == listed { Ok(()) } else { repo.state.write(remotes.refs_file(), &refs) }
    }

    /// Fetches a batch of those refs whose commits are not at hand. One may vanish meanwhile, and the next round knows.
    fn bring<'t>(&self, refs: impl Iterator<Item = (String, &'t CommitId)>) -> Result<()> {
        let lacking: Vec<String> = self
            .remotes
            .repo
            .lacking(refs, |(_, tip)| tip)
            .into_iter()
            .take(BATCH)
            .map(|(name, _)| name)
            .collect();
        if !lacking.is_empty() {
            Mirror::open(self.remotes.repo)?.fetch(self.remote, &lacking, true, self.time_left())?;
        }
        Ok(())
    }
}
