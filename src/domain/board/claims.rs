//! Exclusion. A claim is granted only by a write that also takes it from whoever had it, so the document
//! never shows two holders, whatever the clocks say.

use super::document::{Board, Session};
use super::op::Holder;
use super::op::{Claim, Conflict, Next, Op, Outcome, Refusal, Wanted};
use super::work::{Stage, Work};
use super::{Terms, limits};
use crate::domain::path::RepoPath;
use crate::domain::policy::series::{self, Identifier};
use crate::domain::text;

impl Session {
    pub fn claims(&self) -> impl Iterator<Item = Wanted> {
        let paths = self.paths.iter().cloned().map(Wanted::Path);
        paths
            .chain(self.ids.iter().cloned().map(Wanted::Id))
            .chain(self.taken.iter().cloned().map(Wanted::Item))
    }

    /// What this session has that stands in the way of `wanted`.
    pub fn in_the_way(&self, wanted: &Wanted, terms: &Terms) -> Vec<Wanted> {
        match wanted {
            Wanted::Id(id) => self.ids.iter().filter(|held| *held == id).cloned().map(Wanted::Id).collect(),
            _ if !self.is_open() => Vec::new(),
            Wanted::Item(item) => {
                self.taken.iter().filter(|held| *held == item).cloned().map(Wanted::Item).collect()
            }
            Wanted::Path(path) => {
                let met = self.paths.iter().filter(|held| {
                    held.meets(path) && self.is_for(held, &terms.target) && !self.has_ceded(path)
                });
                met.filter(|held| {
                    !terms.shared_paths.matches(if held.contains(path) { path } else { held }.as_str())
                })
                .cloned()
                .map(Wanted::Path)
                .collect()
            }
        }
    }

    /// Whether it claims `path` for work that is bound for `target`.
    pub fn holds(&self, path: &RepoPath, target: &str) -> bool {
        !self.has_ceded(path)
            && self.paths.iter().any(|held| held.contains(path) && self.is_for(held, target))
    }

    fn has_ceded(&self, path: &RepoPath) -> bool {
        self.except.iter().any(|ceded| ceded.contains(path))
    }

    pub(super) fn targets_of(&self, held: &RepoPath) -> std::collections::BTreeSet<String> {
        self.targets
            .as_ref()
            .and_then(|targets| targets.get(held))
            .cloned()
            .unwrap_or_else(|| [String::new()].into())
    }

    fn is_for(&self, held: &RepoPath, target: &str) -> bool {
        self.targets
            .as_ref()
            .is_none_or(|targets| targets.get(held).map_or(target.is_empty(), |all| all.contains(target)))
    }

    pub(super) fn add(&mut self, wanted: &Wanted, target: &str) {
        match wanted {
            Wanted::Path(path)
                if !self.holds(path, target) || self.except.iter().any(|ceded| path.contains(ceded)) =>
            {
                self.add_path(path, target)
            }
            Wanted::Id(id) if !self.ids.contains(id) => self.ids.push(id.clone()),
            Wanted::Item(item) if !self.taken.contains(item) => self.taken.push(item.clone()),
            _ => return,
        }
        self.declined = None;
    }

    fn add_path(&mut self, path: &RepoPath, target: &str) {
        // A part of what was ceded cannot be told from the rest, so the folder around it goes instead.
        let around: Vec<RepoPath> =
            self.except.iter().filter(|ceded| ceded.contains(path) && *ceded != path).cloned().collect();
        self.paths.retain(|held| !around.iter().any(|ceded| held.contains(ceded)));
        self.except.retain(|ceded| !ceded.meets(path));
        if self.holds(path, target) {
            return;
        }
        let mut targets = if self.paths.contains(path) { self.targets_of(path) } else { Default::default() };
        targets.insert(target.to_owned());
        let paths = self
            .paths
            .iter()
            .filter(|held| !path.contains(held) || !self.targets_of(held).is_subset(&targets));
        self.paths = paths.chain([path]).cloned().collect();
        if let Some(all) = &mut self.targets {
            all.insert(path.clone(), targets);
            all.retain(|held, targets| {
                self.paths.contains(held) && targets.iter().any(|target| !target.is_empty())
            });
        }
    }

    /// Gives up what stands in the way of `won`. Of a folder it keeps the rest, unless it is 0.1.0's, which could not tell.
    fn cede(&mut self, won: &Wanted, terms: &Terms) -> Vec<Wanted> {
        let mut lost = Vec::new();
        for held in self.in_the_way(won, terms) {
            match held.path().zip(won.path()) {
                Some((folder, part))
                    if !part.contains(folder) && self.knows_work() && self.except.len() < limits::CLAIMS =>
                {
                    self.except.push(part.clone());
                    lost.push(won.clone());
                }
                _ => lost.extend(self.give_up(&held)),
            }
        }
        lost
    }

    /// Lets go of `unwanted` and, for a folder, of all claims beneath it.
    pub(super) fn give_up(&mut self, unwanted: &Wanted) -> Vec<Wanted> {
        match unwanted {
            Wanted::Path(path) => {
                let released =
                    self.paths.extract_if(.., |held| path.contains(held)).map(Wanted::Path).collect();
                self.except.retain(|ceded| self.paths.iter().any(|held| held.contains(ceded)));
                released
            }
            Wanted::Id(id) => self.ids.extract_if(.., |held| held == id).map(Wanted::Id).collect(),
            Wanted::Item(item) => self.taken.extract_if(.., |held| held == item).map(Wanted::Item).collect(),
        }
    }
}

impl Board {
    /// The claims of others that refuse `wanted` to the session `me`.
    pub fn conflicts(&self, me: &str, wanted: &Wanted, terms: &Terms) -> Vec<Conflict> {
        let others = self.sessions.iter().filter(|other| other.id != me && terms.is_certain(other));
        let holders = others.filter(|other| !other.is_open() || terms.is_live(other));
        let conflicts = holders.filter_map(|holder| {
            let held = holder.in_the_way(wanted, terms).into_iter().next()?;
            Some(Conflict { wanted: wanted.clone(), held, holder: terms.holder(holder) })
        });
        let in_work = self.work.iter().filter(|work| {
            work.session != me && terms.vouches_for(&work.clone) && work.holds(wanted, Stage::InReview)
        });
        let in_work = in_work
            .map(|work| (work, self.stage(work, terms)))
            .filter(|(work, stage)| work.holds(wanted, *stage))
            .map(|(work, stage)| {
                let in_review = (stage == Stage::InReview).then(|| work.branch.clone());
                let holder = Holder {
                    name: work.by.clone(),
                    intent: work.intent.clone(),
                    lease_ends: None,
                    user: work.user.clone(),
                    in_review,
                };
                Conflict { wanted: wanted.clone(), held: wanted.clone(), holder }
            });
        // Work and its session may both hold it.
        let mut conflicts: Vec<Conflict> = in_work.chain(conflicts).collect();
        conflicts.dedup_by(|a, b| a.holder.name == b.holder.name);
        conflicts
    }

    /// Gives `session`, which is off the board for the moment, all of the claim or none of it.
    pub(super) fn grant(&mut self, session: &mut Session, claim: &Claim, op: &Op, terms: &Terms) -> Outcome {
        let mut wanted = claim.wanted.clone();
        wanted.extend(
            claim.next.iter().map(|next| Wanted::Id(self.next_identifier(session, next, &claim.wanted))),
        );
        let conflicts: Vec<Conflict> = match claim.take_over {
            Some(_) => Vec::new(),
            None => wanted.iter().flat_map(|one| self.conflicts(&session.id, one, terms)).collect(),
        };
        if !conflicts.is_empty() && !op.provisional {
            return Err(Refusal::Held(conflicts));
        }
        wanted.retain(|one| conflicts.iter().all(|conflict| conflict.wanted != *one));
        wanted.iter().for_each(|one| session.add(one, &terms.target));
        if session.paths.len().max(session.ids.len()).max(session.taken.len()) > limits::CLAIMS {
            let limit = limits::CLAIMS;
            return Err(Refusal::Impossible(format!(
                "a session holds at most {limit} claims of a kind; claim a folder instead"
            )));
        }
        for lost in conflicts.chunk_by(|a, b| a.holder.name == b.holder.name) {
            let (what, holder) =
                (text::list(lost.iter().map(|conflict| &conflict.wanted), 5), &lost[0].holder);
            let intent = text::quoted(&holder.intent, 80);
            session.tell(op.at, format!("you do not hold {what}: {} ({intent}) was first", holder.name));
        }
        for path in wanted
            .iter()
            .filter_map(Wanted::path)
            .filter(|_| claim.take_over.is_some())
            .chain(&claim.accepted)
        {
            session.taken_over.retain(|earlier| !path.contains(earlier));
            session.taken_over.push(path.clone());
        }
        self.evict(session, &wanted, claim.take_over.as_deref(), op, terms);
        self.tell_of_acceptance(session, claim, op);
        Ok(wanted)
    }

    /// The reason goes to those whose work is known to change the files.
    fn tell_of_acceptance(&mut self, session: &Session, claim: &Claim, op: &Op) {
        let why = text::quoted(claim.take_over.as_deref().unwrap_or_default(), limits::INTENT);
        let others = self.work.iter().filter(|work| work.session != session.id && work.state.is_live());
        let met = |work: &Work| {
            (work.session.clone(), text::list(claim.accepted.iter().filter(|path| work.has_changed(path)), 5))
        };
        for (worker, paths) in others.map(met).filter(|(_, paths)| !paths.is_empty()).collect::<Vec<_>>() {
            self.tell(&worker, op.at, format!("{} accepts a collision in {paths}: {why}", session.name));
        }
    }

    /// Takes from the others what `winner` now holds, and tells them.
    fn evict(&mut self, winner: &Session, won: &[Wanted], take_over: Option<&str>, op: &Op, terms: &Terms) {
        let mut losses: std::collections::BTreeMap<String, (String, Vec<Wanted>)> = Default::default();
        for other in self.sessions.iter_mut().filter(|other| other.id != winner.id && terms.is_certain(other))
        {
            let lost: Vec<Wanted> = won.iter().flat_map(|one| other.cede(one, terms)).collect();
            losses.entry(other.id.clone()).or_insert((other.name.clone(), Vec::new())).1.extend(lost);
        }
        for work in
            self.work.iter_mut().filter(|work| work.session != winner.id && terms.vouches_for(&work.clone))
        {
            let (_, lost) = losses.entry(work.session.clone()).or_insert((work.by.clone(), Vec::new()));
            for one in won {
                if work.give_up(one) && work.state.is_live() && !lost.contains(one) {
                    lost.push(one.clone());
                }
            }
        }
        for (loser, (from, lost)) in losses.into_iter().filter(|(_, (_, lost))| !lost.is_empty()) {
            let (what, name) = (text::list(&lost, 5), &winner.name);
            let has_session = self.open_session(&loser).is_some();
            self.tell(
                &loser,
                op.at,
                match take_over {
                    Some(why) => format!(
                        "{name} took over {what} from {}: {}",
                        from,
                        text::quoted(why, limits::INTENT)
                    ),
                    None if has_session => format!("you lost {what} to {name} while your lease had expired"),
                    None => format!("you lost {what} to {name} after your session had closed"),
                },
            );
        }
    }

    fn next_identifier(&self, session: &Session, next: &Next, also: &[Wanted]) -> Identifier {
        let reserved = self
            .sessions
            .iter()
            .chain([session])
            .flat_map(|any| &any.ids)
            .chain(self.work.iter().flat_map(|work| &work.ids));
        let used = reserved.chain(also.iter().filter_map(Wanted::id)).chain(&next.highest);
        if next.whole {
            return series::whole_above(&next.first, used);
        }
        series::above(next.first.series(), used).unwrap_or_else(|| next.first.clone())
    }
}
