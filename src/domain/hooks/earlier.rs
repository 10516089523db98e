//! How a script of ours finds the folder of the hook that it runs first. The script may have been copied, and the
//! clone may be seen at another path or by another user. Only then does finding the folder start a process.

use super::Event;
use super::shim::one_line;

/// Appended to a hooks folder's name, gives the folder to which hooks move when they are in a shim's way.
pub const ANNEX: &str = ".majordomus";
/// The hooks folders that are all ours. They are not in our state folder, which people may delete as a cache.
pub const FOLDER: &str = "majordomus-hooks";
pub const WORKTREE_FOLDER: &str = "majordomus-worktree-hooks";

const BESIDE: &str = "earlier=${0%/*}; earlier=${earlier%/}.majordomus";
const IN_GIT_FOLDER: &str = "earlier=$(git rev-parse --git-common-dir)/";
/// The folder that git would use if the clone itself did not set `core.hooksPath`.
const ASK_GIT: &str = "earlier=$(git config --show-scope --type=path --get-all core.hooksPath | { found=; \
    while read -r scope value; do case $scope in (system | global) found=${value:-/dev/null} ;; esac; done; \
    printf %s \"${found:-$(git rev-parse --git-common-dir)/hooks}\"; })";

/// One line of sh, which sets `earlier`.
#[derive(Debug, Clone, PartialEq)]
pub struct Earlier(pub(super) String);

impl Earlier {
    /// The annex of whichever folder holds the script.
    pub fn beside() -> Self {
        Self(BESIDE.to_owned())
    }

    /// The annex of `folder`, which is named from the common git folder, wherever the script is.
    pub fn annex_of(folder: &str, event: Event) -> Self {
        let (name, annex) = (event.name(), one_line(&format!("{folder}{ANNEX}")));
        Self(format!("{BESIDE}; [ -e \"$earlier/{name}\" ] || {IN_GIT_FOLDER}{annex}"))
    }

    /// The `folder` that `annex_of` was given.
    pub fn annexed(&self) -> Option<String> {
        let (_, word) = self.0.strip_prefix(BESIDE)?.split_once(IN_GIT_FOLDER)?;
        shlex::split(word)?.pop()?.strip_suffix(ANNEX).map(str::to_owned)
    }

    /// A value of `core.hooksPath` from the clone's own configuration, which is the same for every user.
    pub fn configured(value: &str) -> Self {
        Self(match value.strip_prefix("~/") {
            Some(rest) => format!("earlier=$HOME/{}", one_line(rest)),
            None => format!("earlier={}", one_line(value)),
        })
    }

    /// Whatever the configuration of the user says. For the one with this `home` that is `folder`, or git's default.
    pub fn of_user(home: &str, folder: Option<&str>) -> Self {
        let known = folder.map_or(format!("${{0%{FOLDER}/*}}hooks"), one_line);
        Self(format!("earlier={known}; {} && [ -e \"$earlier\" ] || {ASK_GIT}", is_home(home)))
    }

    /// Whether, for the user with this `home`, it finds the same folder as `right`.
    pub fn agrees_with(&self, right: &Self, home: &str) -> bool {
        self == right || (self.may_ask_git() && right.may_ask_git() && !self.0.contains(&is_home(home)))
    }

    /// For a file that a team shares, without what it knows of one user.
    pub fn portable(self) -> Self {
        if self.may_ask_git() { Self(ASK_GIT.to_owned()) } else { self }
    }

    /// Where the hook is once `uninstall` has emptied the annexes. `None` if it takes the script's own place.
    pub fn after_uninstall(&self) -> Option<Self> {
        match self.annexed() {
            Some(folder) => Some(Self(format!("{IN_GIT_FOLDER}{}", one_line(&folder)))),
            None => (*self != Self::beside()).then(|| self.clone()),
        }
    }

    fn may_ask_git(&self) -> bool {
        self.0.ends_with(ASK_GIT)
    }
}

fn is_home(home: &str) -> String {
    format!("[ \"$HOME\" = {} ]", one_line(home))
}
