//! The one comparison, which hooks and commands share.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::candidates::{self, Mark, PAIRS};
use super::clash::{Certainty, Clash, Kind};
use super::inheritance::{self, UnpushedStacks};
use super::muting::{Merging, Muting, Why};
use super::order::{First, Order};
use super::piece::{Piece, Source};
use super::placing::Placed;
use super::repository::{self, Memory, Repository};
use super::standing::Assessed;
use super::unseen::{self, Orderings, Unseen};
use super::{ranges, verdict, views};
use crate::domain::CommitId;
use crate::domain::path::RepoPath;
use crate::domain::work::Answer;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Extent {
    /// This clone's work, against all other work.
    #[default]
    Own,
    /// Every piece against every other.
    All,
    /// Only the trials of a hook, against all other work.
    Trials,
}

/// Pieces are named by their places in `works`.
#[derive(Debug, Default)]
pub struct Comparison {
    /// The unlanded work, and the trials.
    pub works: Vec<Assessed>,
    pub marks: Vec<BTreeMap<RepoPath, Mark>>,
    /// A clash between two pieces is here twice, as each of them sees it.
    pub meetings: Vec<Meeting>,
    pub doubts: Vec<Doubt>,
    pub order: Order,
    /// Some pairs were left out, because too many meet.
    pub is_cut: bool,
    /// The pieces that have a conflict of any kind, or may have.
    pub(super) entangled: BTreeSet<usize>,
}

#[derive(Debug, Clone)]
pub struct Meeting {
    pub ours: usize,
    /// `None` for the target.
    pub theirs: Option<usize>,
    pub clash: Clash,
    pub muted: Option<Why>,
    pub inherited: Option<Inherited>,
}

/// Which side has a clash only because its parent has it, and that parent.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Inherited {
    ByUs(usize),
    ByThem(usize),
}

/// Something that could not be compared.
#[derive(Debug, Clone)]
pub struct Doubt {
    pub ours: usize,
    /// `None` for the target.
    pub theirs: Option<usize>,
    /// The file of which this clone lacks a version, if that is the reason.
    pub path: Option<RepoPath>,
    pub reason: String,
}

impl Comparison {
    /// Whether other unlanded work that collides with the piece at `ours` goes before it.
    pub fn is_queued(&self, ours: usize) -> bool {
        let own = self.meetings.iter().filter(|meeting| meeting.ours == ours && meeting.is_worth_telling());
        let mut rivals = own.filter_map(|meeting| meeting.theirs);
        rivals.any(|theirs| self.order.first_for_worker(ours, theirs) == First::Theirs)
    }
}

impl Meeting {
    /// Whether a finding or news should tell of it. Of a stack, only the parent is named.
    pub fn is_worth_telling(&self) -> bool {
        self.muted.is_none() && !matches!(self.inherited, Some(Inherited::ByThem(_)))
    }
}

type Attributes = HashMap<RepoPath, Merging>;

pub fn compare(
    git: &dyn Repository,
    memory: &dyn Memory,
    works: &[Assessed],
    extent: Extent,
    muting: &Muting,
    orderings: &Orderings,
) -> Answer<Comparison> {
    let works = views::newest_views(works);
    let paths: BTreeSet<&RepoPath> =
        works.iter().flat_map(|work| &work.standing.files).flat_map(Placed::paths).collect();
    let attributes = git.merging(&paths)?;
    let mut marks: Vec<_> = works.iter().map(|work| candidates::marks(&work.standing, &attributes)).collect();
    for (work, marks) in works.iter().zip(&mut marks) {
        for chain in unseen::hidden_chains(orderings.layout, work) {
            marks.entry(chain).or_insert(Mark::Beneath);
        }
    }
    let parents = inheritance::find_parents(&works);
    let mut wanted = BTreeSet::new();
    for (place, Assessed { piece, .. }) in works.iter().enumerate() {
        if extent == Extent::All || piece.is_trial() || extent == Extent::Own && piece.is_followed() {
            // A parent's collisions show which of a piece's are inherited.
            wanted.extend(parents[place].iter().copied().chain([place]));
        }
    }
    let stacks = UnpushedStacks::of(&works);
    let is_rival = |one: usize, other: usize| {
        let [ours, theirs] = [&works[one].piece, &works[other].piece];
        ours.competes_with(theirs)
            && !(ours.is_trial() && theirs.is_trial())
            && !stacks.share_changes(ours, theirs)
    };
    let pairs = candidates::pairs(&marks, |place| wanted.contains(&place), is_rival);

    let mut judge = Judge { git, works: &works, attributes, comparison: Comparison::default() };
    wanted.iter().for_each(|&place| judge.against_target(place));
    judge.between(memory, &pairs);
    for (child, parents) in parents.iter().enumerate() {
        for &parent in parents.iter().filter(|parent| wanted.contains(&child) || wanted.contains(parent)) {
            if let Err(fault) = judge.against_rewritten_parent(child, parent) {
                judge.doubt(child, Some(parent), None, &fault.0);
            }
        }
    }
    let is_asked = |one: usize, other: usize| {
        // The commits of unpushed work are not known, so only its place in a stack shows what it follows.
        let is_hidden_child = |child: usize, parent: usize| {
            works[child].piece.ranges().is_some() && parents[child].contains(&parent)
        };
        (wanted.contains(&one) || wanted.contains(&other))
            && is_rival(one, other)
            && !is_hidden_child(one, other)
            && !is_hidden_child(other, one)
    };
    unseen::find(git, orderings, &works, &is_asked).into_iter().for_each(|found| judge.record_unseen(found));
    let Judge { mut comparison, attributes, .. } = judge;
    views::drop_unpushed_repeats(&works, &mut comparison.meetings);
    for meeting in &mut comparison.meetings {
        let pieces = [meeting.ours].into_iter().chain(meeting.theirs).map(|place| &works[place].piece);
        meeting.muted = muting.why(&meeting.clash, attributes.get(&meeting.clash.path).copied(), pieces);
    }
    inheritance::mark(&mut comparison.meetings, &parents);
    let order = Order::new(works.iter().map(|work| work.piece.rank.clone()).collect(), &parents);
    Ok(Comparison { works, marks, order, is_cut: pairs.len() > PAIRS, ..comparison })
}

/// Collects the meetings and doubts of a comparison.
struct Judge<'a> {
    git: &'a dyn Repository,
    works: &'a [Assessed],
    attributes: Attributes,
    comparison: Comparison,
}

impl Judge<'_> {
    fn is_binary(&self, path: &RepoPath) -> bool {
        self.attributes.get(path) == Some(&Merging::Binary)
    }

    fn doubt(&mut self, ours: usize, theirs: Option<usize>, path: Option<&RepoPath>, reason: &str) {
        self.comparison.entangled.extend([ours].into_iter().chain(theirs));
        self.comparison.doubts.push(Doubt { ours, theirs, path: path.cloned(), reason: reason.to_owned() });
    }

    fn lacks_file(&mut self, ours: usize, theirs: Option<usize>, path: &RepoPath) {
        self.doubt(ours, theirs, Some(path), "this clone lacks a version of that file");
    }

    fn record(&mut self, ours: usize, theirs: Option<usize>, clashes: Vec<Clash>) {
        for mut clash in clashes {
            let mut pieces = [ours].into_iter().chain(theirs).map(|place| &self.works[place].piece);
            if clash.certainty == Certainty::Unverified {
                self.lacks_file(ours, theirs, &clash.path);
                continue;
            }
            if pieces.any(|piece| piece.has_unread(&clash.path)) {
                clash.certainty = Certainty::May;
            }
            self.comparison.entangled.extend([ours].into_iter().chain(theirs));
            self.comparison.meetings.push(Meeting { ours, theirs, clash, muted: None, inherited: None });
        }
    }

    fn record_unseen(&mut self, Unseen { pair: [one, other], clashes }: Unseen) {
        match clashes {
            Ok([ours, theirs]) => {
                self.record(one, Some(other), vec![ours]);
                self.record(other, Some(one), vec![theirs]);
            }
            Err(obstacle) => self.doubt(one, Some(other), obstacle.path.as_ref(), &obstacle.reason),
        }
    }

    /// git has merged every file as text. Those of `blended` that are binary by their attributes conflict as a whole.
    fn with_attributes<'p>(
        &self,
        clashes: &[Clash],
        blended: impl Iterator<Item = &'p RepoPath>,
    ) -> Vec<Clash> {
        let is_replaced = |clash: &&Clash| clash.kind == Kind::Lines && self.is_binary(&clash.path);
        let mut binary: BTreeSet<&RepoPath> =
            clashes.iter().filter(is_replaced).map(|clash| &clash.path).collect();
        for path in blended {
            if self.is_binary(path) {
                binary.insert(path);
            }
        }
        let mut kept: Vec<Clash> = clashes.iter().filter(|clash| !is_replaced(clash)).cloned().collect();
        binary.retain(|path| kept.iter().all(|clash| clash.path != **path));
        kept.extend(binary.into_iter().map(|path| Clash::whole(path, Kind::Binary, Certainty::Certain)));
        kept
    }

    fn against_target(&mut self, place: usize) {
        let Assessed { piece, standing } = &self.works[place];
        self.record(place, None, self.with_attributes(&standing.clashes, standing.blended.iter()));
        let unread = standing.files.iter().filter(|file| file.moved.is_some() && file.is_unread());
        let unread: Vec<&Placed> = unread.filter(|_| !standing.is_merged).collect();
        unread.iter().for_each(|file| self.lacks_file(place, None, file.own.current_path()));
        if let Some(doubt) = standing.doubt.as_ref().filter(|_| unread.is_empty()) {
            self.doubt(place, None, None, doubt);
        }
        let Some(ranges) = piece.ranges() else { return };
        if piece.source == Source::Worktree {
            self.record(place, None, standing.files.iter().flat_map(ranges::target_clashes).collect());
        } else if !piece.lineage.has(&ranges.base) && standing.files.iter().any(Placed::meets_target) {
            // Without hashes, the target's edit may be this work's own. Edits from a pushed base are left out, since
            // what differs between that and the target is mostly the pushed part of the work.
            let reason = "the trunk has changed the same lines; it has landed, or collides with that";
            self.doubt(place, None, None, reason);
        }
    }

    fn between(&mut self, memory: &dyn Memory, pairs: &BTreeSet<(usize, usize)>) {
        let works = self.works;
        let mut for_git = Vec::new();
        for &(one, other) in pairs {
            let pair = [&works[one], &works[other]];
            let contains =
                |one: &Piece, other: &Piece| other.commit().is_some_and(|commit| one.lineage.has(commit));
            if contains(&pair[0].piece, &pair[1].piece) || contains(&pair[1].piece, &pair[0].piece) {
                continue;
            }
            let lacks_files = |(ours, theirs): &(&Placed, &Placed)| {
                (ours.is_unread() || theirs.is_unread()) && !ours.own.has_same_result(&theirs.own)
            };
            let is_partial = pair.iter().any(|work| work.standing.files.iter().any(Placed::is_unread))
                && ranges::common_files(&pair[0].standing.files, &pair[1].standing.files)
                    .iter()
                    .any(lacks_files);
            if pair.iter().all(|work| work.standing.is_merged) && !is_partial {
                for_git.push((one, other));
            } else if let Err(fault) = self.by_ranges(one, other) {
                self.doubt(one, Some(other), None, &fault.0);
            }
        }
        let asked: Vec<_> = for_git.iter().map(|&(one, other)| [&works[one], &works[other]]).collect();
        let verdicts = verdict::judge(self.git, memory, &asked);
        for (((one, other), pair), verdict) in for_git.into_iter().zip(&asked).zip(verdicts) {
            let verdict = match verdict {
                Ok(verdict) => verdict,
                Err(fault) => {
                    self.doubt(one, Some(other), None, &fault.0);
                    continue;
                }
            };
            if verdict.has_conflict {
                self.comparison.entangled.extend([one, other]);
            }
            for (side, (ours, theirs)) in [(one, other), (other, one)].into_iter().enumerate() {
                self.record(
                    ours,
                    Some(theirs),
                    self.with_attributes(&verdict.clashes[side], verdict.blended.iter()),
                );
            }
            // git has no fair verdict on a file that conflicts with the target, so the ranges decide there.
            let stale = verdict::stale_paths(pair);
            if !stale.is_empty() && !verdict::merges_directly(pair) {
                let files = pair.map(|work| &work.standing.files[..]);
                self.record_ranges(one, other, files, |file| file.paths().any(|path| stale.contains(path)));
            }
        }
    }

    /// Nobody means to land both forms of a rewritten parent, so git's merge of the two proves nothing. What collides
    /// is the child's own change, where it meets what the rewrite has changed.
    fn against_rewritten_parent(&mut self, child: usize, parent: usize) -> Answer<()> {
        let [ours, theirs] = [child, parent].map(|place| &self.works[place].piece);
        let (Some(base), Some(own), Some(rewritten)) =
            (ours.outdated_base(theirs), ours.commit(), theirs.commit())
        else {
            return Ok(());
        };
        let since_base = |commit| -> Answer<Vec<Placed>> {
            Ok(repository::footprint(self.git, base, commit)?.into_iter().map(Placed::unmoved).collect())
        };
        let (own, rewritten) = (since_base(own)?, since_base(rewritten)?);
        // A rebase has also brought the target's changes, which are not the parent's.
        let of_parent: BTreeSet<&RepoPath> =
            self.works[parent].standing.files.iter().flat_map(Placed::paths).collect();
        self.record_ranges(child, parent, [&own, &rewritten], |file| {
            file.paths().any(|path| of_parent.contains(path))
        });
        Ok(())
    }

    /// Judges a pair of which git cannot merge one side.
    fn by_ranges(&mut self, one: usize, other: usize) -> Answer<()> {
        let pair = [&self.works[one], &self.works[other]];
        let [ours, theirs] = pair.map(|work| &work.piece);
        if !ours.lineage.shares_commits(&theirs.lineage) {
            self.record_ranges(one, other, pair.map(|work| &work.standing.files[..]), |_| true);
            return Ok(());
        }
        // The two are compared by what each has added to the commits that they share.
        let bases = [ours, theirs].map(|piece| piece.ranges().map(|ranges| &ranges.base));
        let has_base = |base: &&CommitId| ours.lineage.has(base) && theirs.lineage.has(base);
        let mut added = Vec::new();
        if let Some(base) = bases.into_iter().flatten().find(has_base) {
            for piece in [ours, theirs] {
                match (piece.ranges(), piece.commit()) {
                    (Some(ranges), _) if ranges.base == *base => added.push(ranges.files.clone()),
                    (_, Some(commit)) => added.push(repository::footprint(self.git, base, commit)?),
                    _ => {}
                }
            }
        }
        let added: Vec<Vec<Placed>> =
            added.into_iter().map(|files| files.into_iter().map(Placed::unmoved).collect()).collect();
        if let [ours, theirs] = &added[..] {
            self.record_ranges(one, other, [ours, theirs], |_| true);
            return Ok(());
        }
        // Their footprints hold some of the shared commits, so a clash between those proves nothing.
        let common = ranges::common_files(&pair[0].standing.files, &pair[1].standing.files);
        if common.into_iter().any(|(ours, theirs)| !ranges::placed_clashes(ours, theirs, false).is_empty()) {
            let reason = "they change the same lines and share commits, and may or may not be a stack";
            self.doubt(one, Some(other), None, reason);
        }
        Ok(())
    }

    fn record_ranges(
        &mut self,
        one: usize,
        other: usize,
        files: [&[Placed]; 2],
        is_wanted: impl Fn(&Placed) -> bool,
    ) {
        for (ours, theirs) in ranges::common_files(files[0], files[1]) {
            if is_wanted(ours) || is_wanted(theirs) {
                let is_binary = self.is_binary(&ours.on_tip().path);
                self.record(one, Some(other), ranges::placed_clashes(ours, theirs, is_binary));
                let mut mirrored = ranges::placed_clashes(theirs, ours, is_binary);
                mirrored.retain(|clash| clash.certainty != Certainty::Unverified);
                self.record(other, Some(one), mirrored);
            }
        }
    }
}
