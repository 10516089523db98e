//! Tags, releases and their assets.

use serde::{Deserialize, Serialize};

use super::Rest;
use crate::domain::forge::observation::{Release, Tag};
use crate::host::forge::client::{Client, Fields, encoded};
use crate::host::forge::github::{MAX_TAG_DEPTH, too_deep};
use crate::host::forge::{ForgeResult, Sha, Trouble};

/// Releases are large, so fewer go on a page.
const RELEASES_PER_PAGE: u8 = 30;

/// A ref or a tag object.
#[derive(Serialize, Deserialize)]
struct Pointer {
    #[serde(rename = "ref")]
    name: Option<String>,
    object: Object,
}

#[derive(Serialize, Deserialize)]
struct Object {
    #[serde(rename = "type")]
    kind: String,
    sha: Sha,
}

#[derive(Serialize, Deserialize)]
struct ReleaseReply {
    id: u64,
    tag_name: Option<String>,
    draft: bool,
    #[serde(default)]
    prerelease: bool,
    html_url: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct AssetReply {
    id: u64,
    name: String,
    state: Option<String>,
}

impl Rest {
    pub fn tag(&self, client: &mut Client, name: &str, with_release: bool) -> ForgeResult<Tag> {
        let target = Self::target(client, name)?;
        let release = if with_release && target.is_some() { self.release(client, name)? } else { None };
        Ok(Tag { tag: name.to_owned(), target, release })
    }

    fn target(client: &mut Client, name: &str) -> ForgeResult<Option<String>> {
        let path = name.split('/').map(encoded).collect::<Vec<_>>().join("/");
        let (direct, list) = (format!("/git/ref/tags/{path}"), format!("/git/matching-refs/tags/{path}"));
        let full = Some(format!("refs/tags/{name}"));
        let found = Self::find(client, &direct, &list, None, |pointer: &Pointer| pointer.name == full)?;
        let Some(Pointer { mut object, .. }) = found else { return Ok(None) };
        for _ in 0..=MAX_TAG_DEPTH {
            if object.kind != "tag" {
                return Ok(Some(object.sha.0));
            }
            let tag: Option<Pointer> = client.one(&format!("/git/tags/{}", object.sha.0))?;
            object = tag.ok_or(Trouble::Shifted("tags"))?.object;
        }
        Err(too_deep(name))
    }

    fn release(&self, client: &mut Client, tag: &str) -> ForgeResult<Option<Release>> {
        let direct = format!("/releases/tags/{}", encoded(tag));
        let size = self.paging.size.min(RELEASES_PER_PAGE);
        let list = format!("/releases?per_page={size}");
        // Drafts may share a tag with the published release, so they must not be taken for it.
        let is_it = |release: &ReleaseReply| !release.draft && release.tag_name.as_deref() == Some(tag);
        let Some(release) = Self::find(client, &direct, &list, Some(size.into()), is_it)? else {
            return Ok(None);
        };
        let (assets, uploading) = self.assets(client, release.id)?;
        let ReleaseReply { draft, prerelease, html_url, .. } = release;
        Ok(Some(Release { draft, prerelease, url: html_url, assets, uploading }))
    }

    /// The sorted names of the assets that are uploaded, and of the others.
    pub fn assets(&self, client: &mut Client, release: u64) -> ForgeResult<(Vec<String>, Vec<String>)> {
        let path = format!("/releases/{release}/assets");
        let assets = self.paging.all::<Vec<AssetReply>>(client, "assets", &path, |asset| asset.id)?;
        let mut assets = assets.ok_or(Trouble::Shifted("releases"))?;
        assets.sort_by(|a, b| a.name.cmp(&b.name));
        let names = |uploaded: bool| {
            let chosen =
                assets.iter().filter(|asset| (asset.state.as_deref() == Some("uploaded")) == uploaded);
            chosen.map(|asset| asset.name.clone()).collect()
        };
        Ok((names(true), names(false)))
    }

    /// Something that may not exist yet. A 404 costs a request every round, and may mean that the whole
    /// repository is hidden. So after one, we watch the list in which the thing will appear: that has an
    /// ETag, and proves that we may look.
    fn find<T: Fields>(
        client: &mut Client,
        direct: &str,
        list: &str,
        page_size: Option<usize>,
        is_it: impl Fn(&T) -> bool,
    ) -> ForgeResult<Option<T>> {
        let was_absent = client.replies.absent.contains(direct);
        if !was_absent && let Some(found) = client.one(direct)? {
            return Ok(Some(found));
        }
        client.replies.absent.insert(direct.to_owned());
        match client.get::<Vec<T>>(&client.url(list))? {
            Some(page) => {
                let items = page.body;
                // A full page keeps its ETag, and so its old links, when a new page appears after it.
                let is_whole = page.next.is_none() && Some(items.len()) != page_size;
                let found = items.into_iter().find(is_it);
                if found.is_some() || is_whole {
                    return Ok(found);
                }
            }
            None => client.ensure_repository()?,
        }
        if was_absent { client.one(direct) } else { Ok(None) }
    }
}
