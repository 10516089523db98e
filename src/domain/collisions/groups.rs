//! Everybody's collisions as a lead reads them: the groups of work that collides, each in landing order.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::Duration;

use jiff::Timestamp;
use petgraph::unionfind::UnionFind;

use super::collision::Collision;
use super::compare::{Comparison, Meeting};
use super::piece::Source;
use crate::domain::{WorkId, time};

#[derive(Debug, Default)]
pub struct Overview {
    /// Each member collides with another of its group. The largest group comes first.
    pub groups: Vec<Vec<Member>>,
    /// The work that conflicts with its target.
    pub behind: Vec<Member>,
    /// How many idle pieces have a collision, and how many of them have one with their target.
    pub idle: usize,
    pub idle_behind: usize,
    /// Whether idle work is listed too.
    pub is_whole: bool,
}

#[derive(Debug)]
pub struct Member {
    pub name: String,
    pub user: String,
    pub source: Source,
    /// The time since it last changed.
    pub age: Duration,
    /// Where it collides, in its own files.
    pub places: Vec<String>,
}

/// The meetings of each piece, by its place in the comparison.
type Meetings<'a> = BTreeMap<usize, Vec<&'a Meeting>>;

impl Overview {
    /// With `is_whole`, idle work is listed like any other.
    pub fn new(comparison: &Comparison, now: Timestamp, is_whole: bool) -> Self {
        let piece = |place: usize| &comparison.works[place].piece;
        // A pushed branch and what another machine has added to it are one member, shown as the branch.
        let mut shown_as: HashMap<&WorkId, usize> = HashMap::new();
        for (place, work) in comparison.works.iter().enumerate() {
            if work.piece.source != Source::Board || !shown_as.contains_key(&work.piece.id) {
                shown_as.insert(&work.piece.id, place);
            }
        }
        let is_listed = |place: usize| is_whole || !piece(place).rank.is_idle;

        let mut joined = UnionFind::new(comparison.works.len());
        let mut with_others = Meetings::new();
        let mut with_target = Meetings::new();
        let mut idle = BTreeSet::new();
        let mut idle_behind = BTreeSet::new();
        for meeting in comparison.meetings.iter().filter(|meeting| meeting.muted.is_none()) {
            let ours = shown_as[&piece(meeting.ours).id];
            if !is_listed(ours) {
                idle.insert(ours);
                idle_behind.extend(meeting.theirs.is_none().then_some(ours));
                continue;
            }
            // An inherited collision is shown for the parent.
            if meeting.inherited.is_some() {
                continue;
            }
            match meeting.theirs.map(|theirs| shown_as[&piece(theirs).id]) {
                None => with_target.entry(ours).or_default().push(meeting),
                Some(theirs) if is_listed(theirs) => {
                    joined.union(ours, theirs);
                    with_others.entry(ours).or_default().push(meeting);
                    with_others.entry(theirs).or_default();
                }
                Some(_) => {}
            }
        }

        let mut by_group: BTreeMap<usize, Meetings> = BTreeMap::new();
        for (place, meetings) in with_others {
            by_group.entry(joined.find(place)).or_default().insert(place, meetings);
        }
        let mut groups: Vec<_> = by_group.values().map(|group| in_order(comparison, group, now)).collect();
        groups.sort_by(|a, b| b.len().cmp(&a.len()).then_with(|| a[0].name.cmp(&b[0].name)));
        let behind = in_order(comparison, &with_target, now);
        Self { groups, behind, idle: idle.len(), idle_behind: idle_behind.len(), is_whole }
    }
}

fn in_order(comparison: &Comparison, meetings: &Meetings, now: Timestamp) -> Vec<Member> {
    let mut sorted = Vec::from_iter(meetings);
    sorted.sort_by_key(|(place, _)| comparison.order.key(**place));
    let mut members = Vec::new();
    for (&place, meetings) in sorted {
        let piece = &comparison.works[place].piece;
        let mut meetings = meetings.clone();
        meetings.sort_by_key(|meeting| (&meeting.clash.path, meeting.clash.lines));
        let mut places: Vec<String> =
            meetings.iter().map(|meeting| Collision::among_all(comparison, meeting, "").place()).collect();
        places.dedup();
        members.push(Member {
            name: piece.name().to_owned(),
            user: piece.user.clone(),
            source: piece.source,
            age: time::since(now, piece.at),
            places,
        });
    }
    members
}
