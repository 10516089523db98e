//! Tells the companions of a numbered file from a second use of its number. `7_users.up.sql` and `7_users.down.sql` are
//! one *entry* of their series, while `7_schema.users.sql` and `7_schema.orders.sql` are two.

const DIRECTIONS: [&str; 5] = ["up", "down", "do", "undo", "rollback"];
/// What migration tools put between the dots to mark a variant of one migration: a dialect, a way to run it, or the
/// file that another one describes.
const VARIANTS: [&str; 15] = [
    "postgres",
    "postgresql",
    "mysql",
    "mariadb",
    "sqlite",
    "sqlite3",
    "cockroach",
    "tx",
    "autocommit",
    "designer",
    "snapshot",
    "sql",
    "test",
    "spec",
    "d",
];

/// Returns what all files of one entry have in common. `rest` is a path from the end of its identifier on.
pub fn title(rest: &str) -> String {
    if let Some((folder, _)) = rest.split_once('/') {
        return folder.to_owned();
    }
    let (stem, extension) = rest.rsplit_once('.').unwrap_or((rest, ""));
    let mut parts: Vec<&str> = stem.split('.').collect();
    let is_page = ["md", "mdx", "rst", "adoc"].contains(&extension);
    if is_page && parts.len() > 1 {
        parts.pop_if(|last| is_language(last));
    }
    let is_marker =
        |part: &str| DIRECTIONS.iter().chain(&VARIANTS).any(|marker| marker.eq_ignore_ascii_case(part));
    let kept: Vec<&str> = parts.iter().copied().filter(|part| !is_marker(part)).collect();
    let title = kept.join(".");
    match title.rsplit_once(['-', '_']) {
        // The separator stays, so that `7_top_up.sql` is not taken for a part of `7_top.sql`.
        Some((_, last)) if kept.len() == parts.len() && !is_page && ["up", "down"].contains(&last) => {
            title[..title.len() - last.len()].to_owned()
        }
        _ => title,
    }
}

/// As in `de`, `pt-BR` and `zh_CN`.
fn is_language(part: &str) -> bool {
    let (language, region) = part.split_once(['-', '_']).unwrap_or((part, ""));
    language.len() == 2
        && language.bytes().all(|byte| byte.is_ascii_lowercase())
        && region.len() <= 4
        && region.bytes().all(|byte| byte.is_ascii_alphabetic())
}

#[cfg(test)]
mod tests {
    use super::title;

    #[test]
    fn companions_are_one_entry() {
        for (one, other) in [
            ("_users.up.sql", "_users.down.sql"),
            ("_v1.2_users.tx.up.sql", "_v1.2_users.tx.down.sql"),
            ("_users.postgres.up.sql", "_users.mysql.down.sql"),
            (".do.users.sql", ".undo.users.sql"),
            (".users.sql", ".users.rollback.sql"),
            ("-users-up.sql", "-users-down.sql"),
            ("_Users.cs", "_Users.Designer.cs"),
            ("__users.sql", "__users.sql.conf"),
            ("_users/up.sql", "_users/metadata.toml"),
            ("-use-queues.md", "-use-queues.pt-BR.md"),
            ("-use-queues.md", "-use-queues.png"),
        ] {
            assert_eq!(title(one), title(other));
        }
    }

    #[test]
    fn a_dot_in_a_title_joins_nothing() {
        for (one, other) in [
            ("_v1.2_users.sql", "_v1.3_orders.sql"),
            ("__schema.users.sql", "__schema.orders.sql"),
            (".do.users.sql", ".do.orders.sql"),
            (".users.sql", ".orders.sql"),
            ("_v1.2/up.sql", "_v1.3/up.sql"),
            ("_scale_up.up.sql", "_scale_down.up.sql"),
            ("_top_up.sql", "_top.sql"),
            ("-node.js-upgrade.md", "-node.js-removal.md"),
        ] {
            assert_ne!(title(one), title(other));
        }
    }
}
