use std::path::PathBuf;
use std::process::Command;

use super::Folder;

/// A self-signed certificate for 127.0.0.1, in PEM files.
pub struct Certificate {
    pub file: PathBuf,
    pub key_file: PathBuf,
    pub folder: Folder,
}

impl Certificate {
    pub fn new() -> Self {
        let folder = Folder::new();
        let made = Command::new("openssl")
            .args([
                "req",
                "-x509",
                "-newkey",
                "rsa:2048",
                "-nodes",
                "-days",
                "2",
                "-subj",
                "/CN=sendoff-test",
            ])
            .args(["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", "key.pem", "-out", "certificate.pem"])
            .current_dir(&folder.path)
            .output()
            .expect("openssl is installed");
        assert!(made.status.success(), "{}", String::from_utf8_lossy(&made.stderr));
        Self { file: folder.path.join("certificate.pem"), key_file: folder.path.join("key.pem"), folder }
    }

    /// The text of the certificate and of its key.
    pub fn pem(&self) -> [String; 2] {
        [&self.file, &self.key_file].map(|path| std::fs::read_to_string(path).unwrap())
    }
}
