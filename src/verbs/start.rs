use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::steps::arguments;
use super::steps::claiming::Taken;
use super::steps::workspace::Workspace;
use super::{Call, Report, Verb};
use crate::domain::board::{Claim, Edit, limits};
use crate::domain::facts::joining::{self, Joining};
use crate::domain::finding::Finding;
use crate::domain::repair::Action;
use crate::domain::rules::{behind_trunk, identifier_taken, idle};
use crate::domain::{Oid, text};
use crate::host::git::landing::Landing;

/// Announce this session and take its claims; run again, it adds to them
#[derive(Debug, clap::Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Start {
    /// What you are about to do, in a few words
    pub intent: String,
    /// A file or folder to claim
    #[arg(long = "path", value_name = "PATH")]
    #[serde(default)]
    pub paths: Vec<PathBuf>,
    /// An identifier to reserve, such as adr:0007
    #[arg(long = "id", value_name = "SERIES:VALUE")]
    #[serde(default)]
    pub ids: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Started {
    #[serde(flatten)]
    pub joining: Joining,
    #[serde(flatten)]
    pub taken: Taken,
}

impl Verb for Start {
    const NAME: &'static str = "start";
    type Data = Started;

    fn run(self, call: &Call) -> anyhow::Result<Report<Started>> {
        let intent = arguments::words("the intent", &self.intent, limits::INTENT)?;
        let mut workspace = Workspace::remembered(call)?;
        let mut wanted = arguments::claims(workspace.repo, &workspace.policy, &self.paths, &self.ids)?;
        workspace.catch_up()?;
        let position = workspace.position()?;
        let mut findings = workspace.obstacles(&position, &wanted)?;
        let mut update = workspace.session_update(Some(&position), true);
        update.spent = spent_work(&workspace);
        if findings.iter().any(Finding::refuses) {
            // The session is shown all the same, so that nobody has to guess why it is quiet.
            let Taken { paths, ids, .. } = Taken::new(&std::mem::take(&mut wanted), false);
            let paths_again = paths.clone();
            let again = Action::Start {
                intent: intent.clone(),
                paths,
                ids: ids.iter().map(ToString::to_string).collect(),
            };
            let rest = Action::Start { intent: intent.clone(), paths: paths_again, ids: Vec::new() };
            for repair in findings
                .iter_mut()
                .filter(|finding| finding.rule == identifier_taken::RULE.name)
                .flat_map(|finding| &mut finding.repair)
            {
                repair.actions.retain(|action| matches!(action, Action::ClaimNext { .. }));
                repair.actions.insert(0, rest.clone());
            }
            let late = findings.iter_mut().filter(|finding| finding.rule == behind_trunk::RULE.name);
            late.filter(|_| !self.paths.is_empty() || !self.ids.is_empty()).for_each(|finding| {
                finding.hints.push("the session is on the board as late, and holds no claim yet".to_owned());
                finding.repair.iter_mut().for_each(|repair| repair.actions.push(again.clone()));
            });
        }
        let earlier = workspace
            .view
            .session()
            .filter(|session| session.intent != intent && !workspace.view.worker.named);
        let shared = earlier.map(|session| text::quoted(&session.intent, 60));
        let claim = Claim { wanted, ..Claim::default() };
        let attempt =
            workspace.attempt(claim, &update, |claim| Edit::Start { intent: intent.clone(), claim })?;
        if let Some(earlier) =
            shared.filter(|_| workspace.view.session().is_some_and(|session| session.intent == intent))
        {
            workspace.notes.push(format!(
                "this continues the checkout's session, which was {earlier}; a second worker here is told apart only by MAJORDOMUS_SESSION=NAME"
            ));
        }
        findings.extend(attempt.findings);
        let workplans = workspace.workplans();
        let unheld = workspace.unheld(&workplans);
        if !findings.iter().any(Finding::refuses) {
            findings.extend(idle::check(&workspace.view, &unheld).map(|finding| finding.lenient_if(true)));
        }
        let joining = joining::derive(&workspace.evidence(&position, &unheld)?);
        let report = workspace.report(Started { joining, taken: attempt.taken }, findings);
        Ok(Report { not_yet: attempt.is_contested, ..report })
    }
}

/// Work of this branch that has landed already, here or on the remote, and must not close the new session.
fn spent_work(workspace: &Workspace) -> Option<Oid> {
    let (trunk, tip) = (workspace.last_trunk()?, workspace.head.commit.as_ref()?);
    let branch = workspace.head.branch.as_deref().filter(|branch| *branch != trunk.branch)?;
    let local =
        workspace.repo.branch_tip(&trunk.branch).ok()?.filter(|local| Some(local) != trunk.tip.as_ref());
    trunk.tip.iter().chain(&local).find_map(|on| {
        match workspace.repo.landing(Some(branch), tip, on, &trunk.branch) {
            Ok(Landing::Landed(work)) => Some(work),
            _ => None,
        }
    })
}
