//! `site`: one look, rendered and written.

use crate::render::html;
use crate::verbs::look::ProjectView;
use crate::verbs::site::{Published, Site};
use crate::verbs::{Call, Report, Verb};

impl Verb for Site {
    const NAME: &'static str = "site";
    type Data = Published;

    fn run(self, call: &Call) -> anyhow::Result<Report<Published>> {
        let look = ProjectView::at_repository(call, self.with_board)?;
        let files = html::site(&look)?;
        self.publish(call, look, &files)
    }
}
