//! Which certificates are trusted, and what to say about one that is not.

use std::path::{Path, PathBuf};

use rustls::CertificateError;
use rustls::pki_types::CertificateDer;
use rustls_native_certs::{load_certs_from_paths, load_native_certs};

use crate::host::env;

const FILE: &str = "SSL_CERT_FILE";
const FOLDERS: &str = "SSL_CERT_DIR";

/// As in gh, each variable replaces only its own half of the system's store: the bundle, or the folders.
pub fn roots() -> Vec<CertificateDer<'static>> {
    let (file, folders) = (env::path(FILE), env::raw(FOLDERS));
    if file.is_none() && folders.is_none() {
        return load_native_certs().certs;
    }
    let folders = folders.map(|list| std::env::split_paths(&list).collect());
    let system = openssl_probe::probe().cert_file;
    load(
        file.or(system).as_deref(),
        folders,
        openssl_probe::candidate_cert_dirs().map(Path::to_owned).collect(),
    )
}

fn load(
    file: Option<&Path>,
    named: Option<Vec<PathBuf>>,
    system: Vec<PathBuf>,
) -> Vec<CertificateDer<'static>> {
    let mut roots = load_certs_from_paths(file, None).certs;
    for folder in named.unwrap_or(system) {
        roots.extend(load_certs_from_paths(None, Some(&folder)).certs);
    }
    roots
}

pub fn distrust(server: &str, fault: &CertificateError) -> String {
    let unusable = env::path(FILE).filter(|file| load_certs_from_paths(Some(file), None).certs.is_empty());
    // rustls passes this fault on without a type of its own.
    let advice = if matches!(fault, CertificateError::Other(cause) if format!("{cause:?}").contains("CaUsedAsEndEntity"))
    {
        format!(
            "it is marked as an authority's, and so cannot also be the server's, even in {FILE}. Make it again with \
             openssl's `-addext basicConstraints=critical,CA:FALSE`, and put that in the file"
        )
    } else if let Some(file) = unusable {
        format!("{FILE} names {}, from which no PEM certificate can be read", file.display())
    } else {
        format!("a private authority belongs in the system's store, or in the file that {FILE} names")
    };
    format!("the certificate of {server} is not trusted ({fault}); {advice}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_of_the_user_adds_to_the_folders_of_the_system() {
        let root = tempfile::tempdir().unwrap();
        let [file, system, named] =
            [("file", "AQ=="), ("system", "Ag=="), ("named", "Aw==")].map(|(name, body)| {
                let folder = root.path().join(name);
                std::fs::create_dir(&folder).unwrap();
                let pem = format!("-----BEGIN CERTIFICATE-----\n{body}\n-----END CERTIFICATE-----\n");
                std::fs::write(folder.join("root.pem"), pem).unwrap();
                folder
            });
        let loaded = |named| -> Vec<u8> {
            load(Some(&file.join("root.pem")), named, vec![system.clone()])
                .iter()
                .map(|root| root[0])
                .collect()
        };
        assert_eq!(loaded(None), [1, 2]);
        assert_eq!(loaded(Some(vec![named])), [1, 3]);
    }
}
