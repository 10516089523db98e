//! Which remote holds the trunk or the board.

use crate::domain::{policy, text};

#[derive(Debug, Clone, PartialEq)]
pub enum Authority {
    /// The clone has no remote and the policy knows of none, so it is its own authority.
    Local,
    Remote(String),
    /// With the reason.
    Unknown(String),
}

impl Authority {
    /// `named` is a remote's name, and what named it.
    pub fn choose(remotes: &[&str], named: Option<(&str, &str)>) -> Self {
        let usual = ["upstream", "origin"].into_iter().find(|usual| remotes.contains(usual));
        match (named, usual, remotes) {
            (Some((name, _)), ..) if remotes.contains(&name) => Self::Remote(name.to_owned()),
            (Some((name, by)), ..) => {
                let name = text::clean(name, 60);
                let add = format!("add it with `git remote add {} URL`", text::shell_word(&name));
                let same = usual.or(remotes.first().copied()).filter(|_| by != "board.remote").map(|other| {
                    format!(", or if {other} is that very repository and no fork of it, run `git config majordomus.remote {}`", text::shell_word(other))
                });
                Self::Unknown(format!(
                    "{by} names the remote {name}, which this clone lacks; {add}{}",
                    same.unwrap_or_default()
                ))
            }
            (None, Some(name), _) | (None, None, &[name]) => Self::Remote(name.to_owned()),
            (None, None, []) => Self::Local,
            (None, None, _) => Self::Unknown(format!(
                "of the remotes {}, none is upstream or origin; choose with `git config majordomus.remote NAME`",
                text::list(remotes, 5)
            )),
        }
    }

    /// The source of the trunk. `chosen` is the value of `git config majordomus.remote`.
    pub fn of_trunk(remotes: &[&str], chosen: Option<&str>, policy: &policy::TrunkSettings) -> Self {
        let by_user = chosen.map(|name| (name, "majordomus.remote"));
        let by_policy = policy.remote.as_deref().map(|name| (name, "trunk.remote"));
        match Self::choose(remotes, by_user.or(by_policy)) {
            Self::Local if policy.has_remote => Self::Unknown(
                "the project has a remote, and this clone has none; add it with `git remote add origin URL`"
                    .to_owned(),
            ),
            source => source,
        }
    }

    pub fn remote(&self) -> Option<&str> {
        if let Self::Remote(name) = self { Some(name) } else { None }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fork_follows_upstream_and_an_unclear_choice_is_not_guessed() {
        assert_eq!(Authority::choose(&["origin", "upstream"], None).remote(), Some("upstream"));
        assert_eq!(Authority::choose(&["work"], None).remote(), Some("work"));
        assert_eq!(Authority::choose(&[], None), Authority::Local);
        assert!(matches!(Authority::choose(&["a", "b"], None), Authority::Unknown(_)));
        assert!(matches!(
            Authority::choose(&["origin"], Some(("gone", "the policy"))),
            Authority::Unknown(_)
        ));
    }

    #[test]
    fn a_clone_without_the_projects_remote_is_no_authority() {
        let alone = policy::Policy::default().trunk;
        let shared = policy::TrunkSettings { has_remote: true, ..alone.clone() };
        assert_eq!(Authority::of_trunk(&[], None, &alone), Authority::Local);
        assert!(matches!(Authority::of_trunk(&[], None, &shared), Authority::Unknown(_)));
        assert_eq!(Authority::of_trunk(&["origin", "upstream"], None, &shared).remote(), Some("upstream"));
    }
}
