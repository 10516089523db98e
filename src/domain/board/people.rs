//! Finds people by their names.

use super::own_view::anonymous_name;
use super::{Board, Item, Terms, Worker};
use crate::domain::text;

/// Whom an ask or a handover is for.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Addressee {
    /// A session's name, or the person's if there is no session.
    pub to: String,
    /// The e-mail address or user name, if any session of that person is meant.
    pub person: Option<String>,
}

impl Item {
    pub fn is_for(&self, worker: &Worker, name: &str) -> bool {
        let mut names = [&worker.email, &worker.user].into_iter();
        self.to.as_ref().is_some_and(|to| to == name || *to == anonymous_name(&worker.user, &worker.id))
            || self
                .person
                .as_ref()
                .is_some_and(|person| names.any(|name| name.to_lowercase() == person.to_lowercase()))
    }
}

impl Board {
    /// `typed` is a session's name, a git user name or the start of an e-mail address. `authors` are the names and
    /// addresses of those who may have no session.
    pub fn addressee(
        &self,
        typed: &str,
        authors: &[(String, String)],
        terms: &Terms,
    ) -> Result<Addressee, String> {
        let wanted = typed.to_lowercase();
        let mut sessions: Vec<_> = self.sessions.iter().collect();
        sessions.sort_by_key(|session| (session.name != typed, !session.is_open(), terms.silence(session)));
        if let Some(session) = sessions.iter().find(|session| session.name.to_lowercase() == wanted) {
            return Ok(Addressee { to: session.name.clone(), person: None });
        }
        let on_board = sessions.iter().map(|session| (&session.name, &session.user, &session.email));
        let people: Vec<_> =
            on_board.chain(authors.iter().map(|(user, email)| (user, user, email))).collect();
        type Test<'t> = &'t dyn Fn(&str, &str) -> bool;
        let tests: [Test; 3] = [
            &|user, email| user == wanted || email == wanted || email.split('@').next() == Some(&wanted),
            &|_, email| email.starts_with(&wanted),
            &|user, _| user.split(' ').any(|word| word == wanted),
        ];
        for test in tests {
            let found: Vec<_> = people
                .iter()
                .filter(|(_, user, email)| test(&user.to_lowercase(), &email.to_lowercase()))
                .collect();
            let Some((name, user, email)) = found.first() else { continue };
            if let Some((_, other, _)) =
                found.iter().find(|(_, other, address)| other != user && address != email)
            {
                return Err(format!(
                    "{typed} could be {} or {}; give more of the name",
                    text::clean(user, 60),
                    text::clean(other, 60)
                ));
            }
            let person = if user.to_lowercase() == wanted || email.is_empty() { user } else { email };
            return Ok(Addressee { to: text::clean(name, 60), person: Some(text::clean(person, 60)) });
        }
        let names = people.iter().flat_map(|(name, user, _)| [name.as_str(), user.as_str()]);
        let nearest = text::nearest(typed, names)
            .map(|name| format!("; the nearest name is {}", text::clean(name, 60)));
        Err(format!("no session or person is called {typed}{}", nearest.unwrap_or_default()))
    }
}
