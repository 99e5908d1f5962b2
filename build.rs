//! Gathers everything that the console serves into `$OUT_DIR/site`, which the server embeds: the files of
//! `public/`, the style sheets joined into one, and this same crate compiled to WebAssembly.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    if cfg!(feature = "engine") {
        // `sqlx::migrate!` cannot notice a new file by itself.
        println!("cargo::rerun-if-changed=migrations");
    }
    #[cfg(feature = "ssr")]
    site::build()?;
    Ok(())
}

#[cfg(feature = "ssr")]
mod site {
    use std::path::{Path, PathBuf};
    use std::process::Command;
    use std::{env, fs};

    type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

    const WASM_TARGET: &str = "wasm32-unknown-unknown";
    const BROWSER_SOURCES: [&str; 7] =
        ["src/ui", "src/model", "src/apps/mod.rs", "src/format.rs", "src/lib.rs", "Cargo.toml", "Cargo.lock"];

    pub fn build() -> Result<()> {
        let out = PathBuf::from(env::var("OUT_DIR")?);
        let site = out.join("site");
        remove_folder(&site)?;
        fs::create_dir_all(&site)?;
        for file in watched_files("public")? {
            fs::copy(&file, site.join(file.strip_prefix("public")?))?;
        }
        for folder in in_each_app("migrations")? {
            println!("cargo::rerun-if-changed={}", folder.display());
        }
        let mut sheets = watched_files("style")?;
        for folder in in_each_app("style")? {
            sheets.extend(watched_files(folder)?);
        }
        sheets.sort_by_key(|sheet| sheet.file_name().map(ToOwned::to_owned));
        let sheets: std::io::Result<String> = sheets.iter().map(fs::read_to_string).collect();
        fs::write(site.join("console.css"), sheets?)?;

        if wasm_is_wanted() && wasm_target_is_installed()? {
            let bundle = bind(&compile(&out)?, &out)?;
            for name in ["sendoff.js", "sendoff_bg.wasm"] {
                fs::copy(bundle.join(name), site.join(name))?;
            }
            // A debug build's module is far too large for this.
            if env::var("PROFILE")? == "release" {
                compress(&site, "sendoff_bg.wasm")?;
            }
        }
        compress(&site, "console.css")
    }

    /// Writes `NAME.br`, at a strength that would take too long on each request.
    fn compress(site: &Path, name: &str) -> Result<()> {
        let strongest = brotli::enc::BrotliEncoderParams { quality: 11, lgwin: 24, ..Default::default() };
        let mut compressed = Vec::new();
        brotli::BrotliCompress(&mut &fs::read(site.join(name))?[..], &mut compressed, &strongest)?;
        Ok(fs::write(site.join(format!("{name}.br")), compressed)?)
    }

    /// The file or folder of this name in each application that has one.
    fn in_each_app(name: &str) -> Result<Vec<PathBuf>> {
        println!("cargo::rerun-if-changed=src/apps/mod.rs");
        let paths =
            fs::read_dir("src/apps")?.map(|app| Ok(app?.path().join(name))).collect::<Result<Vec<_>>>()?;
        Ok(paths.into_iter().filter(|path| path.exists()).collect())
    }

    /// Lists a folder in name order, and has Cargo run this script again when anything in it changes.
    fn watched_files(folder: impl AsRef<Path>) -> Result<Vec<PathBuf>> {
        println!("cargo::rerun-if-changed={}", folder.as_ref().display());
        let mut files = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
        files.sort();
        Ok(files)
    }

    fn remove_folder(folder: &Path) -> std::io::Result<()> {
        if folder.exists() { fs::remove_dir_all(folder) } else { Ok(()) }
    }

    /// Clippy and docs.rs run nothing that they build.
    fn wasm_is_wanted() -> bool {
        let switches = ["SENDOFF_NO_WASM", "DOCS_RS"];
        for name in switches {
            println!("cargo::rerun-if-env-changed={name}");
        }
        !cfg!(clippy) && switches.iter().all(|name| env::var_os(name).is_none())
    }

    fn wasm_target_is_installed() -> Result<bool> {
        let output = Command::new(env::var("RUSTC")?).args(["--print", "sysroot"]).output()?;
        let targets = Path::new(String::from_utf8(output.stdout)?.trim()).join("lib/rustlib");
        let installed = targets.join(WASM_TARGET).exists();
        if !installed {
            println!("cargo::rerun-if-changed={}", targets.display());
            println!(
                "cargo::warning=The {WASM_TARGET} target is not installed, so the console will use plain \
                 forms and links. For live pages, run `rustup target add {WASM_TARGET}` and build again."
            );
        }
        Ok(installed)
    }

    /// Runs a second Cargo for the browser half, and returns the module that it made.
    fn compile(out: &Path) -> Result<PathBuf> {
        let own = BROWSER_SOURCES.map(PathBuf::from).into_iter().filter(|source| source.exists());
        for source in
            own.chain([in_each_app("mod.rs")?, in_each_app("model")?, in_each_app("pages")?].concat())
        {
            println!("cargo::rerun-if-changed={}", source.display());
        }
        // The outer Cargo holds the lock on its own folder. OUT_DIR is TARGET/PROFILE/build/PACKAGE/out.
        let target = out.ancestors().nth(4).unwrap_or(out).join("browser");
        let (profile, folder) = match env::var("PROFILE")?.as_str() {
            "release" => ("wasm-release", "wasm-release"),
            _ => ("dev", "debug"),
        };
        // The flag changes the markup that Leptos writes and expects, so both halves must agree on it.
        let erased = env::var_os("CARGO_CFG_ERASE_COMPONENTS").is_some();

        let mut cargo = Command::new(env::var("CARGO")?);
        cargo
            .args(["rustc", "--lib", "--crate-type", "cdylib", "--no-default-features"])
            .args(["--features", "hydrate", "--target", WASM_TARGET, "--profile", profile])
            .env("CARGO_TARGET_DIR", &target)
            .env("CARGO_BUILD_BUILD_DIR", &target)
            .env("CARGO_ENCODED_RUSTFLAGS", if erased { "--cfg\x1ferase_components" } else { "" })
            .env_remove("RUSTC_WORKSPACE_WRAPPER");
        // The functions' names are over half of the module, and wasm-bindgen would only drop them.
        cargo.args([
            "--",
            "-Clink-args=--strip-all --keep-section=__wasm_bindgen_unstable --keep-section=target_features",
        ]);
        // These describe the server, and would mislead the build scripts of the browser's dependencies.
        for (name, _) in env::vars_os() {
            if ["CARGO_FEATURE_", "CARGO_CFG_"].iter().any(|start| name.to_string_lossy().starts_with(start))
            {
                cargo.env_remove(name);
            }
        }
        if !cargo.status()?.success() {
            return Err("the console's browser half did not compile".into());
        }
        Ok(target.join(WASM_TARGET).join(folder).join("sendoff.wasm"))
    }

    /// Runs wasm-bindgen, unless the module is the one that it saw last time.
    fn bind(module: &Path, out: &Path) -> Result<PathBuf> {
        let bundle = out.join("bundle");
        let stamp = bundle.join("stamp");
        let version = format!("{:?}", fs::metadata(module)?.modified()?);
        if fs::read_to_string(&stamp).ok().as_ref() != Some(&version) {
            wasm_bindgen_cli_support::Bindgen::new()
                .input_path(module)
                .web(true)?
                .demangle(false)
                .remove_producers_section(true)
                .generate(&bundle)?;
            fs::write(stamp, version)?;
        }
        Ok(bundle)
    }
}
