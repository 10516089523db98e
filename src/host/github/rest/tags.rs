//! Tags, releases and their assets.

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::{List, Rest, one};
use crate::domain::forge::observation::{Release, Tag};
use crate::host::github::client::Client;
use crate::host::github::{Answer, MAX_TAG_DEPTH, Sha, Trouble, too_deep};

/// Releases are large, so fewer go on a page.
const RELEASES_PER_PAGE: u8 = 30;

/// A ref or a tag object.
#[derive(Deserialize)]
struct Pointer {
    #[serde(rename = "ref")]
    name: Option<String>,
    object: Object,
}

#[derive(Deserialize)]
struct Object {
    #[serde(rename = "type")]
    kind: String,
    sha: Sha,
}

#[derive(Deserialize)]
struct ReleaseReply {
    id: u64,
    tag_name: Option<String>,
    draft: bool,
    #[serde(default)]
    prerelease: bool,
    html_url: Option<String>,
}

#[derive(Deserialize)]
struct AssetReply {
    id: u64,
    name: String,
    state: Option<String>,
}

impl Rest {
    pub fn tag(&mut self, client: &mut Client, name: &str, with_release: bool) -> Answer<Tag> {
        let target = self.target(client, name)?;
        let release = if with_release && target.is_some() { self.release(client, name)? } else { None };
        Ok(Tag { tag: name.to_owned(), target, release })
    }

    fn target(&mut self, client: &mut Client, name: &str) -> Answer<Option<String>> {
        let path = name.split('/').map(encoded).collect::<Vec<_>>().join("/");
        let (direct, list) = (format!("/git/ref/tags/{path}"), format!("/git/matching-refs/tags/{path}"));
        let full = Some(format!("refs/tags/{name}"));
        let found = self.find(client, &direct, &list, None, |pointer: &Pointer| pointer.name == full)?;
        let Some(Pointer { mut object, .. }) = found else { return Ok(None) };
        for _ in 0..=MAX_TAG_DEPTH {
            if object.kind != "tag" {
                return Ok(Some(object.sha.0));
            }
            let tag: Option<Pointer> = one(client, &format!("/git/tags/{}", object.sha.0))?;
            object = tag.ok_or(Trouble::Shifted("tags"))?.object;
        }
        Err(too_deep(name))
    }

    fn release(&mut self, client: &mut Client, tag: &str) -> Answer<Option<Release>> {
        let direct = format!("/releases/tags/{}", encoded(tag));
        let size = self.page_size.min(RELEASES_PER_PAGE);
        let list = format!("/releases?per_page={size}");
        // Drafts may share a tag with the published release, so they must not be taken for it.
        let is_it = |release: &ReleaseReply| !release.draft && release.tag_name.as_deref() == Some(tag);
        let Some(release) = self.find(client, &direct, &list, Some(size.into()), is_it)? else {
            return Ok(None);
        };
        let (assets, uploading) = self.assets(client, release.id)?;
        let ReleaseReply { draft, prerelease, html_url, .. } = release;
        Ok(Some(Release { draft, prerelease, url: html_url, assets, uploading }))
    }

    /// The sorted names of the assets that are uploaded, and of the others.
    pub fn assets(&self, client: &mut Client, release: u64) -> Answer<(Vec<String>, Vec<String>)> {
        let list = List { what: "assets", path: &format!("/releases/{release}/assets"), field: None };
        let assets = self.all(client, list, |asset: &AssetReply| asset.id)?;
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
    fn find<T: DeserializeOwned>(
        &mut self,
        client: &mut Client,
        direct: &str,
        list: &str,
        page_size: Option<usize>,
        is_it: impl Fn(&T) -> bool,
    ) -> Answer<Option<T>> {
        let was_absent = self.absent.contains(direct);
        if !was_absent && let Some(found) = one(client, direct)? {
            return Ok(Some(found));
        }
        self.absent.insert(direct.to_owned());
        match client.get(&client.url(list))? {
            Some(page) => {
                let items = page.read::<Vec<T>>()?;
                // A full page keeps its ETag, and so its old links, when a new page appears after it.
                let is_whole = page.next.is_none() && Some(items.len()) != page_size;
                let found = items.into_iter().find(is_it);
                if found.is_some() || is_whole {
                    return Ok(found);
                }
            }
            None => drop(one::<IgnoredAny>(client, "")?.ok_or_else(|| client.no_repository())?),
        }
        if was_absent { one(client, direct) } else { Ok(None) }
    }
}

/// As one segment of a path.
fn encoded(text: &str) -> String {
    let encode = |byte: u8| match byte {
        b'-' | b'_' | b'.' | b'~' => char::from(byte).to_string(),
        _ if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    text.bytes().map(encode).collect()
}
