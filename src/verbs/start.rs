use crate::domain::board::op::Activity;
use crate::domain::repair::Action;
use crate::verbs::shared::collisions::look;
use crate::verbs::shared::session::own_work;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::board::{Claim, Edit, Wanted, issues, limits};
use crate::domain::facts::joining::{self, Joining};
use crate::domain::finding::Finding;
use crate::domain::note::Note;
use crate::domain::rules::idle;
use crate::verbs::shared::arguments;
use crate::verbs::shared::facts;
use crate::verbs::shared::position;
use crate::verbs::shared::session::claim;
use crate::verbs::shared::session::claim::Taken;
use crate::verbs::shared::session::close;
use crate::verbs::shared::session::write;
use crate::verbs::shared::workspace::Workspace;
use crate::verbs::{Call, Report, Verb, agents};

/// Announce this session and take its claims; run again, it adds to them
#[derive(Debug, clap::Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Start {
    /// What you are about to do, in a few words. An issue that it names, as in "fix #42", is taken if it is free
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
        let workspace = &mut Workspace::remembered(call)?;
        arguments::reject_issues(workspace.repo, &self.paths)?;
        let mentioned = issues::mentioned(&intent);
        let mut wanted = arguments::claims(workspace.repo, &workspace.policy, &self.paths, &self.ids)?;
        close::catch_up(workspace)?;
        let intent = agents::call::intent_to_give(workspace, intent);
        let position = position::of_checkout(workspace)?;
        let named: Vec<_> = wanted.iter().filter_map(Wanted::path).cloned().collect();
        let claim::Taken { paths, ids, .. } = claim::Taken::new(&wanted, false);
        let ids = ids.iter().map(ToString::to_string).collect();
        let again = (!wanted.is_empty()).then(|| Action::Start { intent: intent.clone(), paths, ids });
        let mut findings = claim::obstacles(workspace, &position, &wanted, again.as_slice())?;
        let status = write::status(workspace, Some(&position), own_work::shown(workspace, Activity::Entered));
        if findings.iter().any(Finding::refuses) {
            // The session is shown all the same, so that nobody has to guess why it is quiet.
            wanted.clear();
        }
        let earlier = workspace.view.own.open_session(&workspace.view.worker.id).filter(|session| {
            !session.intent.is_empty() && session.intent != intent && !workspace.view.worker.named
        });
        let shared = earlier.map(|session| session.intent.clone());
        let claim = Claim { wanted, ..Claim::default() };
        let mut attempt =
            claim::attempt(workspace, claim, &status, |claim| Edit::Start { intent: intent.clone(), claim })?;
        if let Some(earlier) =
            shared.filter(|_| workspace.view.session().is_some_and(|session| session.intent == intent))
        {
            workspace.notes.push(Note::Continues(earlier));
        }
        findings.extend(attempt.findings);
        if !attempt.is_contested
            && !findings.iter().any(Finding::refuses)
            && workspace.view.session().is_some()
        {
            // Mentioning an issue that another holds must cost neither the session nor the other issues.
            for issue in mentioned {
                let claim = Claim { wanted: vec![Wanted::Item(issue)], ..Claim::default() };
                let of_issue = claim::attempt(workspace, claim, &status, Edit::Claim)?;
                attempt.is_contested |= of_issue.is_contested;
                attempt.taken.items.extend(of_issue.taken.items);
                findings.extend(of_issue.findings.into_iter().map(|finding| finding.lenient_if(true)));
            }
        }
        let look = look::at_command(workspace, &look::Scope::default(), true);
        let collisions = look::findings(workspace, &look, |collision| {
            named.iter().any(|path| path.contains(&collision.path))
        });
        findings.extend(collisions.into_iter().map(|finding| finding.lenient_if(true)));
        let workplans = facts::workplans(workspace);
        let unheld = facts::unheld(workspace, &workplans);
        if !findings.iter().any(Finding::refuses) {
            findings.extend(idle::check(&workspace.view, &unheld).map(|finding| finding.lenient_if(true)));
        }
        let joining = joining::derive(&facts::evidence(workspace, &position, &unheld)?);
        let report = workspace.report(Started { joining, taken: attempt.taken }, findings);
        Ok(Report { not_yet: attempt.is_contested, ..report })
    }
}
