//! Within one clone all names are shown. This adds the clone's own details to the board that everybody sees.

use std::collections::BTreeMap;

use super::{Board, Session, Worker, limits};
use crate::domain::work::record::intent_of;
use crate::domain::work::{Details, Kind, Work};
use crate::domain::{CloneId, WorkId, text};

pub fn anonymous_name(user: &str, session_id: &str) -> String {
    let person = text::clean(user.split_whitespace().next().unwrap_or("worker"), limits::NAME - 5);
    format!("{}-{}", person.to_lowercase(), session_id.get(..4).unwrap_or(session_id))
}

impl Session {
    pub fn is_anonymous(&self) -> bool {
        self.name == anonymous_name(&self.user, &self.id)
    }
}

impl Board {
    /// Fills in what `reader`'s clone knows and has not published, and an intent wherever none was typed.
    pub fn add_details(&mut self, details: &BTreeMap<WorkId, Details>, reader: &Worker) {
        for work in self.work.iter_mut().filter(|work| work.clone == reader.clone) {
            let Some(details) = details.get(&work.id) else { continue };
            work.branch = details.branch().cloned().or(work.branch.take());
            work.target = details.target.clone();
            work.paths.clone_from(&details.paths);
            work.details = Some(details.clone());
        }
        for place in 0..self.sessions.len() {
            let session = &self.sessions[place];
            if session.clone == reader.clone && session.is_anonymous() {
                let name = self.private_name(session, reader);
                self.rename_session(&session.id.clone(), name);
            }
        }
        for work in self.work.iter_mut().filter(|work| work.intent.is_empty()) {
            work.intent = derived_intent(work);
        }
        for place in 0..self.sessions.len() {
            if self.sessions[place].intent.is_empty() {
                let intent = self.current_work(&self.sessions[place]).map(derived_intent);
                self.sessions[place].intent = intent.unwrap_or_else(|| "new work".to_owned());
            }
        }
    }

    fn private_name(&self, session: &Session, reader: &Worker) -> String {
        let of_work = self.work_of(session).find_map(|work| Some(work.details.as_ref()?.by.as_str()));
        let wish = if session.id == reader.id { Some(reader.name.as_str()) } else { of_work };
        wish.map_or_else(|| session.name.clone(), |wish| self.unused_name(&session.id, wish))
    }

    /// Returns the records of one clone, oldest first.
    pub fn work_of_clone<'b>(&'b self, clone: &CloneId) -> impl DoubleEndedIterator<Item = &'b Work> {
        self.work.iter().filter(move |work| work.clone == *clone)
    }
}

fn derived_intent(work: &Work) -> String {
    match (work.kind, work.remote_branch()) {
        (Kind::Topic, Some(remote)) => intent_of(work.branch.as_ref().unwrap_or(remote)),
        (_, Some(branch)) => format!("work on {branch}"),
        (_, None) => work.label(),
    }
}
