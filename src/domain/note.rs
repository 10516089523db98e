//! What the reader should know and no rule covers, such as what could not be asked.

use std::time::Duration;

use super::agents::Agent;
use super::board::Wanted;
use super::facts::identifiers::TRAILER;
use super::hooks::{Event, Manager};
use super::path::RepoPath;
use super::policy::FILE;
use super::policy::series::Identifier;
use super::repair::Repair;
use super::text::{clean, count, list, quoted};
use super::{BranchName, CommitId, short, time};

#[derive(Debug, Clone, PartialEq, derive_more::Display)]
pub enum Note {
    // What could not be asked or written.
    #[display("unverified: {_0}{}", _1.map(|behind| format!(" (last known: {behind} behind)")).unwrap_or_default())]
    Unverified(String, Option<usize>),
    #[display("the board is unverified: {_0}")]
    BoardUnverified(String),
    #[display("the board is read-only here: {_0}")]
    BoardReadOnly(String),
    #[display("unverified, so not checked: {}", clean(_0, 400))]
    NotChecked(String),
    #[display("{_0}")]
    NoTrunk(String),
    #[display("there is no remote, so this holds for this clone only")]
    ThisCloneOnly,
    #[display("there is no policy, so the board lives in this clone and nothing is published")]
    BoardIsPrivate,
    #[display(
        "the project has a policy now, and what you held in this clone alone is not on its board: {_0}"
    )]
    HeldInPrivate(String),
    #[display("whoever can read {_0} will see {}", _1.summary())]
    Publishes(String, super::policy::Publish),
    #[display("{_0} could not be withdrawn, as {_1}; run `majordomus uninstall` again later")]
    NotWithdrawn(&'static str, String),
    #[display("{_0} is pushed, and keeps its tasks and numbers until it lands")]
    StaysInReview(String),
    #[display(
        "Claude Code keeps a personal MCP server in your own settings; to add it, run `claude mcp add majordomus -- majordomus mcp`"
    )]
    PersonalServer,
    #[display("the policy has closed the board, so nothing was recorded")]
    BoardClosed,
    #[display("nothing was recorded: {_0}")]
    NotRecorded(String),
    #[display(
        "clones have no refs of their own here, so unpushed work is not published and racing writers retry: {_0}"
    )]
    NoCloneRefs(String),
    #[display("your lease ends in {}, and was not renewed: the remote is slow, and background jobs here end with their command; raise `fetch_timeout` under [trunk] in {FILE}", time::rough(*_0))]
    LeaseNotRenewed(Duration),
    #[display("the board was not updated: {_0}")]
    NotUpdated(String),
    #[display("not yet published, so it binds only this clone until the next contact: {_0}")]
    Unpublished(String),
    #[display("the board answers, but has not yet decided who is first; run the same command again")]
    Contested,
    #[display("your entry is shown as you asked for it; it is not yet published, and somebody may be first")]
    ShownUnpublished,

    #[display("not compared for collisions: {_0}, as {_1}{}", if *_2 > 0 { format!("; `majordomus collisions` names {_2} more") } else { String::new() })]
    NotCompared(String, String, usize),

    #[display("whether some of your commits have landed already is unverified, so none was left out: {_0}")]
    LandedCommitsUnknown(String),
    #[display(
        "{_0} was rewritten before it landed, and your branch keeps its earlier commits; `git diff {_1}...HEAD` shows whether they bring back anything that it dropped"
    )]
    KeepsEarlierParent(String, String),

    // Sessions and claims.
    #[display("{_0}{}", _1.as_ref().map(|(purpose, command)| format!("; {purpose}: {command}")).unwrap_or_default())]
    News(String, Option<(&'static str, Repair)>),
    #[display("a sub-agent adds to the checkout's session, whose intent stays {}", quoted(_0, 60))]
    IntentKept(String),
    #[display(
        "this continues the checkout's session, which was {}; a second worker here is told apart only by MAJORDOMUS_SESSION=NAME",
        quoted(_0, 60)
    )]
    Continues(String),
    #[display("{name}{} loses {} and is told so", if *had_expired { ", whose lease had expired," } else { "" }, list(lost, 3))]
    Loses { name: String, had_expired: bool, lost: Vec<Wanted> },
    #[display("{name} has finished work{} that touches {} and has not landed", branch.as_ref().map(|branch| format!(" on {branch}")).unwrap_or_default(), list(met, 3))]
    Unlanded { name: String, branch: Option<BranchName>, met: Vec<Wanted> },
    #[display("{_0} stays claimed as part of {_1}, which can only be released whole")]
    PartOfClaim(Wanted, RepoPath),
    #[display("the collision in {} no longer refuses your work; nothing is claimed for it", list(_0, 3))]
    Accepted(Vec<RepoPath>),
    #[display(
        "a second file may now bear {_0}; for `check --range` in CI, give its commit the trailer `{TRAILER}: {_0}`"
    )]
    DuplicateAllowed(Identifier),
    #[display("you did not hold {_0}")]
    NotHeld(Wanted),
    #[display("the receipt is for HEAD, and the session last committed on {_0}")]
    ReceiptForHead(String),
    #[display("the gate passed, but there is no receipt")]
    NoReceipt,
    #[display("the uncommitted work in {} is not handed over", list(_0, 3))]
    StaysBehind(Vec<RepoPath>),
    #[display("{_0} is the trunk; for another branch, run `majordomus review BRANCH`")]
    ReviewOfTrunk(String),
    #[display("{branch} is not on {remote}, so others may not be able to read it until you push it there")]
    NotPushed { branch: BranchName, remote: String },
    #[display("{task} is not on offer: {why}")]
    NotOnOffer { task: String, why: String },

    // `update` and `await`.
    #[display("completed the update that was stopped")]
    UpdateCompleted,
    #[display("undid the update that was stopped")]
    UpdateUndone,
    #[display("undid the update that was stopped, except in {}, edited since{}", list(_0, 5), stash(*_1))]
    UpdateUndoneExcept(Vec<RepoPath>, bool),
    #[display("an update was stopped, and what you have done since is kept{}", stash(*_0))]
    UpdateOvertaken(bool),
    #[display("an update has not ended: {_0}")]
    UpdateUnsettled(String),
    #[display("{_0} was rewritten; the commits that it dropped, up to {}, were left out", short(_1))]
    DroppedLeftOut(String, CommitId),
    #[display("{_0} was rewritten, and this branch still has commits that it dropped, up to {}", short(_1))]
    DroppedKept(String, CommitId),
    #[display("a submodule is left at an older commit, which `commit -a` would record; run `{_0}`")]
    StaleSubmodule(Repair),
    #[display("this is {_0} as last fetched, since the remote is unverified: {_1}")]
    AsLastFetched(String, String),
    #[display("which files both sides changed is not known: {_0}")]
    OverlapUnknown(String),
    #[display("there is no handle to resume with, so the next call begins anew: {_0}")]
    NoHandle(String),
    #[display("over MCP a call blocks for at most {}; resume to wait longer", time::exact(*_0))]
    McpLimit(Duration),

    // Tasks.
    #[display("{}; see `{_1}`", count(*_0, "older task warning"))]
    OlderWarnings(usize, Repair),
    #[display("the workplans could not be read: {_0}")]
    WorkplansUnread(String),
    #[display("{_0}")]
    Gap(String),
    #[display("{FILE}:{_0}: {_1}")]
    PolicyMistake(usize, String),
    #[display("`paths` under [tasks] in {FILE} is empty, so there are no workplans")]
    NoTaskPaths,
    #[display("no workplan was found in {}; `paths` under [tasks] in {FILE} says where to look", list(_0, 5))]
    NoWorkplans(Vec<RepoPath>),
    #[display("{} in the workplans cannot be read; see `{_1}`", count(*_0, "place"))]
    UnreadablePlaces(usize, Repair),
    #[display("not waiting, but also for a person only: {}", list(_0, 10))]
    ComingGates(Vec<String>),
    #[display("not found here or in a peer, so not judged: {}", list(_0, 5))]
    Unresolved(Vec<String>),
    #[display("{_0} is a Backlog.md project; to use its tasks, add to {FILE} {}", list(_1, 2))]
    BacklogUnused(RepoPath, Vec<String>),
    #[display("`backlog` under [tasks] in {FILE} names {_0}, which has no Backlog.md configuration{}", _1.as_ref().map(|other| format!("; there is one for {other}")).unwrap_or_default())]
    NoBacklog(RepoPath, Option<RepoPath>),
    #[display("Backlog.md has no tasks in {_0}, and no workplan was found")]
    BacklogEmpty(RepoPath),
    #[display(
        "passed over {}, as Backlog.md does: a task's file name starts with its `task_prefix` in lower case",
        list(_0, 3)
    )]
    PassedOver(Vec<RepoPath>),

    // Set-up.
    #[display("the trunk has {} more than once, as in {} and {}{}", list(ids, 3), example[0], example[1], if *spans_folders { "; a series is one run of numbers, so use one series for each folder" } else { "" })]
    RepeatedNumbers { ids: Vec<Identifier>, example: [RepoPath; 2], spans_folders: bool },
    #[display(
        "the series {_0} covers Django or Alembic migrations, which go by their parents and not by number; remove it from [identifiers] in {FILE}, and `migration-fork` still guards them"
    )]
    SeriesOverChain(String),
    #[display(
        "set has_remote = true under [trunk] in {FILE}, so that a checkout without a remote is unverified"
    )]
    RemoteUnrecorded,
    #[display("the policy that is there stays as it is; set announce = \"{_0}\" under [board] in {FILE}")]
    AnnounceKept(&'static str),
    #[display("there is no {FILE}, so the hooks enforce nothing; `{_0}` sets one up")]
    NoPolicy(Repair),
    #[display("this clone has a policy but no working hooks; run `{_0}`")]
    NoHooks(Repair),
    #[display("there is no {FILE}, so these are the defaults, and nothing enforces them")]
    DefaultHandbook,
    #[display("{}", _0.consent())]
    Consent(Agent),
    #[display(
        "{} may now call every majordomus tool without asking, for anybody who uses these settings: `finish` runs the gate commands in policy.toml outside its sandbox, `update` changes the checkout, and `claim` can take over",
        _0.title()
    )]
    Permitted(Agent),
    #[display(
        "{} was started in the subfolder {_1}, where it does not load {_2} by itself. If you got no briefing, your edits are not checked and no hook brings news: tell the user to start it at the top of the work tree",
        _0.title()
    )]
    StartedInSubfolder(Agent, RepoPath, &'static str),
    #[display("commit {}, so that every worktree and clone has the same", list(_0, usize::MAX))]
    CommitFiles(Vec<String>),
    #[display("the hooks stay silent until there is a policy; run `{_0}`")]
    SilentUntilPolicy(Repair),
    #[display("git's own hooks are not installed here; run `{_0}`")]
    NoGitHooks(Repair),
    #[display("{} still calls majordomus; `{_1}` ends that", _0.title())]
    AgentRemains(Agent, Repair),
    #[display("your shell turns git's hooks off, so run `majordomus check` before each commit and push")]
    HooksOffInShell,
    #[display(
        "{} had uncommitted content before, which may be private; look at it before you commit the change",
        list(_0, usize::MAX)
    )]
    MixedWithOwnEdits(Vec<String>),
    #[display("commit the change, so that every worktree and clone has it: {_0}")]
    CommitChange(Repair),
    #[display("{_0} is kept for you, but git does not run it")]
    Kept(String),
    #[display("this git is too old for the hooks in its configuration, so they move to files")]
    HooksMoveToFiles,
    #[display("this worktree had no hooks, so {_0} is copied here")]
    HooksCopied(String),
    #[display("{_0} reaches majordomus too, so findings may show twice")]
    RunsTwice(String),
    #[display(
        "{from} is left as it is; this clone's core.hooksPath now names {to}, which goes on running its hooks"
    )]
    Redirected { from: String, to: String },
    #[display("{} passes on only one ref of a push, and skips new tags and branches on commits that the remote has; `majordomus check --range` in CI sees the rest", _0.name())]
    OneRefOnly(Manager),
    #[display("{} in {_1} is unverified: {_2}", _0.name())]
    HookUnverified(Event, String, String),
    #[display("another tool had moved the shim to {_0}, so the hook that it chained is there now")]
    PutBack(String),
    #[display("{_0} still reaches majordomus, through lines that are yours to remove")]
    StillReaches(String),

    // The cockpit and the site.
    #[display(
        "{_0} has a newer {FILE}; the bounds and the handbook are this checkout's until `majordomus update`"
    )]
    PolicyIsOlder(String),
    #[display("replaced {_0}, which majordomus had not written")]
    Replaced(String),
    #[display("the board is unverified, and its page says so: {_0}")]
    PageUnverified(String),
    #[display("{_0} is no part of this site, but stays, as it is not a file that majordomus wrote")]
    Stays(&'static str),
}

fn stash(is_stashed: bool) -> &'static str {
    if is_stashed { "; your uncommitted work from before it is in git's stash" } else { "" }
}
