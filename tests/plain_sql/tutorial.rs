use std::path::Path;

use tokio::process::Command;

use crate::support::{Database, Folder, postgresql, steady_port};

const PAGE: &str = include_str!("../../docs/tutorial.md");

fn blocks(language: &str) -> impl Iterator<Item = &'static str> {
    PAGE.split("```").skip(1).step_by(2).filter_map(move |block| block.strip_prefix(language))
}

#[tokio::test]
async fn the_tutorials_commands_print_what_it_shows() {
    let (database, folder) = (Database::empty().await, Folder::new());
    let commands =
        String::from_iter(blocks("sh\n")).replace("127.0.0.1:3000", &format!("127.0.0.1:{}", steady_port()));
    let folders = [Path::new(env!("CARGO_BIN_EXE_sendoff")), &postgresql::program("psql")]
        .map(|program| program.parent().unwrap().display().to_string());
    let mut shell = Command::new("bash");
    shell.args([
        "-ec",
        &format!("exec 2>&1; trap 'jobs -p | xargs -r kill 2>/dev/null || true' EXIT\n{commands}"),
    ]);
    shell
        .env("PATH", format!("{}:{}", folders.join(":"), std::env::var("PATH").unwrap()))
        .env("no_proxy", "127.0.0.1");
    let ended = shell.env("DATABASE_URL", &database.url).current_dir(&folder.path).output().await.unwrap();
    let printed = String::from_utf8(ended.stdout).unwrap();
    assert!(ended.status.success(), "{printed}");

    let shown = Vec::from_iter(blocks("text\n").flat_map(str::lines));
    assert!(shown.len() > 5);
    let mut lines = printed.lines().map(str::trim_end);
    for expected in shown {
        assert!(
            lines.any(|line| line.starts_with(expected.trim_end_matches("..."))),
            "{expected:?} is not in:\n{printed}"
        );
    }
}
