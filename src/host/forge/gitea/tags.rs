//! Tags, releases and their assets.

use serde::{Deserialize, Serialize};

use crate::domain::forge::observation::{Release, Tag};
use crate::host::forge::client::{Client, encoded};
use crate::host::forge::{ForgeResult, Sha, Trouble};

#[derive(Serialize, Deserialize)]
struct TagReply {
    /// The tag object, or the commit if there is none.
    id: Sha,
    /// One step down, so for a tag of a tag it is no commit.
    commit: Object,
}

#[derive(Serialize, Deserialize)]
struct TagObject {
    /// All the way down.
    object: Object,
}

#[derive(Serialize, Deserialize)]
struct Object {
    sha: Sha,
}

/// Unlike GitHub, Gitea shows a draft here to those who may write.
#[derive(Serialize, Deserialize)]
struct ReleaseReply {
    draft: bool,
    #[serde(default)]
    prerelease: bool,
    html_url: Option<String>,
    /// All of them. One is listed only once its upload has finished.
    assets: Option<Vec<AssetReply>>,
}

#[derive(Serialize, Deserialize)]
struct AssetReply {
    name: String,
}

pub fn tag(client: &mut Client, name: &str, with_release: bool) -> ForgeResult<Tag> {
    let target = target(client, name)?;
    let release = if with_release && target.is_some() { release(client, name)? } else { None };
    Ok(Tag { tag: name.to_owned(), target, release })
}

fn target(client: &mut Client, name: &str) -> ForgeResult<Option<String>> {
    let path = name.split('/').map(encoded).collect::<Vec<_>>().join("/");
    match client.one::<TagReply>(&format!("/tags/{path}"))? {
        None => client.ensure_repository().map(|()| None),
        Some(tag) if tag.id == tag.commit.sha => Ok(Some(tag.id.0)),
        Some(tag) => {
            let peeled = client.one::<TagObject>(&format!("/git/tags/{}", tag.id.0))?;
            Ok(Some(peeled.ok_or(Trouble::Shifted("tags"))?.object.sha.0))
        }
    }
}

fn release(client: &mut Client, tag: &str) -> ForgeResult<Option<Release>> {
    let found = client.one::<ReleaseReply>(&format!("/releases/tags/{}", encoded(tag)))?;
    Ok(found.map(|ReleaseReply { draft, prerelease, html_url, assets }| {
        let mut assets: Vec<String> = assets.into_iter().flatten().map(|asset| asset.name).collect();
        assets.sort();
        Release { draft, prerelease, url: html_url, assets, uploading: Vec::new() }
    }))
}
