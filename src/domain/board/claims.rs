//! Exclusion. A claim is granted only by a write that also takes it from whoever had it, so the document
//! never shows two holders, whatever the clocks say.

use super::document::{Board, Session};
use super::op::{Claim, Conflict, Next, Op, Outcome, Refusal, Wanted};
use super::{Terms, limits};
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
                let met = self.paths.iter().filter(|held| held.meets(path));
                met.filter(|held| {
                    !terms.shared_paths.matches(if held.contains(path) { path } else { held }.as_str())
                })
                .cloned()
                .map(Wanted::Path)
                .collect()
            }
        }
    }

    pub(super) fn add(&mut self, wanted: &Wanted) {
        match wanted {
            Wanted::Path(path) if !self.paths.iter().any(|held| held.contains(path)) => {
                self.paths.retain(|held| !path.contains(held));
                self.paths.push(path.clone());
            }
            Wanted::Id(id) if !self.ids.contains(id) => self.ids.push(id.clone()),
            Wanted::Item(item) if !self.taken.contains(item) => self.taken.push(item.clone()),
            _ => return,
        }
        self.declined = None;
    }

    /// Lets go of `unwanted` and, for a folder, of all claims beneath it.
    pub(super) fn give_up(&mut self, unwanted: &Wanted) -> Vec<Wanted> {
        match unwanted {
            Wanted::Path(path) => {
                self.paths.extract_if(.., |held| path.contains(held)).map(Wanted::Path).collect()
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
        conflicts.collect()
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
        wanted.iter().for_each(|one| session.add(one));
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
        self.evict(session, &wanted, claim.take_over.as_deref(), op, terms);
        Ok(wanted)
    }

    /// Takes from the others what `winner` now holds, and tells them.
    fn evict(&mut self, winner: &Session, won: &[Wanted], take_over: Option<&str>, op: &Op, terms: &Terms) {
        for other in self.sessions.iter_mut().filter(|other| other.id != winner.id && terms.is_certain(other))
        {
            let in_the_way: Vec<Wanted> = won.iter().flat_map(|one| other.in_the_way(one, terms)).collect();
            let lost: Vec<Wanted> = in_the_way.iter().flat_map(|held| other.give_up(held)).collect();
            if lost.is_empty() {
                continue;
            }
            let (what, name) = (text::list(&lost, 5), &winner.name);
            other.tell(
                op.at,
                match take_over {
                    Some(why) => format!(
                        "{name} took over {what} from {}: {}",
                        other.name,
                        text::quoted(why, limits::INTENT)
                    ),
                    None => format!("you lost {what} to {name} while your lease had expired"),
                },
            );
        }
    }

    fn next_identifier(&self, session: &Session, next: &Next, also: &[Wanted]) -> Identifier {
        let reserved = self.sessions.iter().chain([session]).flat_map(|any| &any.ids);
        let used = reserved.chain(also.iter().filter_map(Wanted::id)).chain(&next.highest);
        if next.whole {
            return series::whole_above(&next.first, used);
        }
        series::above(next.first.series(), used).unwrap_or_else(|| next.first.clone())
    }
}
