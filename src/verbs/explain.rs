use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::finding::Level;
use crate::domain::{rules, text};
use crate::verbs::{Call, Report, Verb};

/// Explain a rule, with this repository's bounds, or list them all
#[derive(Debug, clap::Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Explain {
    /// The rule's name, as a finding shows it
    pub rule: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Explanation {
    pub rules: Vec<Explained>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Explained {
    pub name: &'static str,
    /// The level in force here.
    pub level: Level,
    pub default: Level,
    pub configurable: bool,
    pub fires: String,
    pub explanation: &'static str,
}

impl Verb for Explain {
    const NAME: &'static str = "explain";
    type Data = Explanation;

    fn run(self, call: &Call) -> anyhow::Result<Report<Explanation>> {
        // Outside a repository the defaults are explained.
        let policy = call.policy().unwrap_or_default();
        let chosen = match &self.rule {
            None => rules::CATALOGUE.to_vec(),
            Some(name) => vec![rules::find(name).ok_or_else(|| {
                let nearest = text::nearest(name, rules::CATALOGUE.iter().map(|rule| rule.name));
                anyhow::anyhow!("there is no rule `{name}`; the nearest is `{}`", nearest.unwrap_or_default())
            })?],
        };
        let explained = chosen.into_iter().map(|rule| Explained {
            name: rule.name,
            level: policy.level(rule),
            default: rule.default,
            configurable: rule.configurable,
            fires: (rule.fires)(&policy),
            explanation: rule.explanation,
        });
        Ok(Report::new(Explanation { rules: explained.collect() }))
    }
}
