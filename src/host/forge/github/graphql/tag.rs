//! A tag, and its release.

use serde::Deserialize;
use serde_json::json;

use super::{Connection, in_repository};
use crate::domain::forge::observation::{Release, Tag};
use crate::host::forge::client::Client;
use crate::host::forge::github::rest::Rest;
use crate::host::forge::github::{MAX_TAG_DEPTH, too_deep};
use crate::host::forge::{ForgeResult, Sha, Trouble};

const TAG: &str = include_str!("../queries/tag.graphql");
const PEEL: &str = include_str!("../queries/peel.graphql");

#[derive(Deserialize)]
struct Found {
    #[serde(rename = "ref")]
    reference: Option<RefNode>,
    release: Option<ReleaseNode>,
}

#[derive(Deserialize)]
struct RefNode {
    target: Object,
}

#[derive(Deserialize)]
struct Peeled {
    object: Option<Object>,
}

#[derive(Deserialize)]
struct Object {
    #[serde(rename = "__typename")]
    kind: String,
    oid: Sha,
    target: Option<Box<Object>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ReleaseNode {
    database_id: Option<u64>,
    is_draft: bool,
    is_prerelease: bool,
    url: Option<String>,
    release_assets: Connection<AssetNode>,
}

#[derive(Deserialize)]
struct AssetNode {
    id: String,
    name: String,
}

/// The release is read only if some assets are `awaited`.
pub fn tag(client: &mut Client, rest: &Rest, name: &str, awaited: &[String]) -> ForgeResult<Tag> {
    let ask = |client: &mut Client, after: Option<String>| {
        let (reference, with_release) = (format!("refs/tags/{name}"), !awaited.is_empty());
        let variables = json!({ "ref": reference, "tag": name, "withRelease": with_release, "after": after });
        in_repository::<Found>(client, TAG, variables)
    };
    let found = ask(client, None)?;
    let target = found.reference.map(|reference| peel(client, name, reference.target)).transpose()?;
    let Some(node) = found.release.filter(|_| target.is_some()) else {
        return Ok(Tag { tag: name.to_owned(), target, release: None });
    };
    let next = |after| Ok(ask(client, Some(after))?.release.map(|release| release.release_assets));
    let listed = node.release_assets.all("assets", |asset| asset.id.clone(), next)?;
    let mut listed: Vec<String> = listed.into_iter().map(|asset| asset.name).collect();
    listed.sort();
    // Only REST knows whether an upload has finished, which matters once nothing else is lacking.
    let (assets, uploading) = if !node.is_draft
        && awaited.iter().all(|name| listed.binary_search(name).is_ok())
    {
        let unnumbered = || Trouble::NoGraphql("GitHub's GraphQL API withheld the release's id".to_owned());
        rest.assets(client, node.database_id.ok_or_else(unnumbered)?)?
    } else {
        (listed, Vec::new())
    };
    let release =
        Release { draft: node.is_draft, prerelease: node.is_prerelease, url: node.url, assets, uploading };
    Ok(Tag { tag: name.to_owned(), target, release: Some(release) })
}

fn peel(client: &mut Client, name: &str, mut object: Object) -> ForgeResult<String> {
    for _ in 0..=MAX_TAG_DEPTH {
        if object.kind != "Tag" {
            return Ok(object.oid.0);
        }
        let target = match object.target {
            Some(target) => Some(target),
            None => (in_repository::<Peeled>(client, PEEL, json!({ "oid": object.oid.0 }))?.object)
                .and_then(|tag| tag.target),
        };
        object = *target.ok_or(Trouble::Shifted("tags"))?;
    }
    Err(too_deep(name))
}
