//! `collisions --all`: the totals, and each group of work that collides, in landing order.

use super::{Page, Tone};
use crate::domain::collisions::groups::{Member, Overview};
use crate::domain::collisions::piece::Source;
use crate::domain::{text, time};

const WIDTH: usize = 100;
const NAME_WIDTH: usize = 36;
const USER_WIDTH: usize = 16;
/// So many lines are given to groups, so many to the members of one, and so many to conflicts with a target.
const GROUP_LINES: usize = 30;
const MEMBERS: usize = 10;
const BEHIND: usize = 6;

/// `compared` counts all unlanded work.
pub fn write(page: &mut Page, overview: &Overview, compared: usize) {
    write_totals(page, overview, compared);
    let limit = |usual| if overview.is_whole { usize::MAX } else { usual };
    let mut lines = 0;
    for (place, group) in overview.groups.iter().enumerate() {
        lines += group.len().min(MEMBERS + 1) + 2;
        if lines > limit(GROUP_LINES) {
            let rest = text::count(overview.groups.len() - place, "more group");
            page.gap().put(Tone::Faint, format!("and {rest}; `--idle` lists everything")).end();
            break;
        }
        page.heading("these collide, and land in this order");
        write_members(page, group, limit(MEMBERS));
    }
    if !overview.behind.is_empty() {
        page.heading("these conflict with what has landed");
        write_members(page, &overview.behind, limit(BEHIND));
    }
}

fn write_totals(page: &mut Page, overview: &Overview, compared: usize) {
    let colliding: usize = overview.groups.iter().map(Vec::len).sum();
    page.put(Tone::Strong, format!("{} of unlanded work", text::count(compared, "piece")));
    page.line(format!(
        ": {colliding} colliding in {}, {} in conflict with what has landed",
        text::count(overview.groups.len(), "group"),
        overview.behind.len()
    ));
    if overview.idle > 0 && !overview.is_whole {
        let idle = text::count(overview.idle, "idle piece");
        let line = format!(
            "left out: {idle}, {} in conflict with what has landed; see `--idle`",
            overview.idle_behind
        );
        page.put(Tone::Faint, line).end();
    }
}

fn write_members(page: &mut Page, members: &[Member], limit: usize) {
    let shown = &members[..members.len().min(limit)];
    let rows: Vec<[String; 3]> = shown
        .iter()
        .map(|member| {
            [text::clean(&member.name, NAME_WIDTH), text::clean(&member.user, USER_WIDTH), age(member)]
        })
        .collect();
    let widths =
        [0, 1, 2].map(|column| rows.iter().map(|row| row[column].chars().count() + 2).max().unwrap_or(0));
    let room = WIDTH - 2 - widths.iter().sum::<usize>();
    for (member, [name, user, age]) in shown.iter().zip(rows) {
        page.plain("  ").cell(Tone::Strong, name, widths[0]).cell(Tone::Plain, user, widths[1]);
        page.cell(Tone::Faint, age, widths[2]).line(fitting_list(&member.places, room));
    }
    if members.len() > limit {
        page.put(Tone::Faint, format!("  and {} more; `--idle` lists everything", members.len() - limit))
            .end();
    }
}

/// How long ago it last changed, and whether it is on another machine.
fn age(member: &Member) -> String {
    let age = match member.age.as_secs() / time::DAY.as_secs() {
        0 => "today".to_owned(),
        days => format!("{days}d ago"),
    };
    if member.source == Source::Board { format!("{age}, unpushed") } else { age }
}

/// As many of `names` as fit in `room` characters, and a count of the rest.
pub fn fitting_list(names: &[impl ToString], room: usize) -> String {
    let list = |limit| text::list(names.iter().map(ToString::to_string), limit);
    let fitting = (1..=names.len().min(room)).rev().map(list).find(|list| list.chars().count() <= room);
    fitting.unwrap_or_else(|| text::clean(&list(1), room))
}
