//! What the command does with files, pipes and terminals.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use tempfile::tempdir;

const GOOD: &str = "// Kept.\nfunc.func @f() {\n  return\n}\n";

fn bufsat(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_bufsat"));
    command.current_dir(folder).args(arguments).env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

fn feed(command: &mut Command, input: impl AsRef<[u8]>) -> Output {
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_ref()).unwrap();
    child.wait_with_output().unwrap()
}

#[track_caller]
fn assert_fails_with(output: &Output, words: &str) {
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(1) && errors.contains(words), "{}: {errors}", output.status);
}

#[test]
fn stdin_goes_to_stdout_and_reports_to_stderr() {
    let output = feed(&mut bufsat(tempdir().unwrap().path(), &["opt", "--stats", "--timing"]), GOOD);
    assert_eq!(output.stdout, GOOD.as_bytes());
    let report = String::from_utf8(output.stderr).unwrap();
    assert!(report.contains("ms  parse") && report.contains("1  functions"), "{report}");
}

#[test]
fn a_large_input_is_read_whole_from_a_pipe_and_from_a_file() {
    let folder = tempdir().unwrap();
    for size in [(256 << 10) - 1, 256 << 10, (256 << 10) + 1, 1 << 20] {
        let last = "func.func private @last()\n";
        let text = format!("//{}\n{last}", "x".repeat(size - last.len() - 3));
        fs::write(folder.path().join("in.mlir"), &text).unwrap();
        assert!(feed(&mut bufsat(folder.path(), &["opt"]), &text).stdout == text.as_bytes(), "{size}");
        assert!(feed(&mut bufsat(folder.path(), &["opt", "in.mlir"]), "").stdout == text.as_bytes(), "{size}");
    }
}

#[test]
fn an_output_file_is_replaced_whole_or_not_at_all() {
    let folder = tempdir().unwrap();
    let (out, mut command) =
        (folder.path().join("out"), bufsat(folder.path(), &["opt", "-split-input-file", "-o", "out"]));
    fs::write(&out, "old").unwrap();
    assert_fails_with(&feed(&mut command, format!("{GOOD}// -----\nfunc.func @g( {{")), "<stdin>:6:");
    assert_eq!(fs::read_to_string(&out).unwrap(), "old");
    assert!(feed(&mut command, GOOD).status.success());
    assert_eq!(fs::read_to_string(&out).unwrap(), GOOD);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn a_link_keeps_its_target_and_the_target_its_mode() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempdir().unwrap();
    let target = folder.path().join("target");
    fs::write(&target, "old").unwrap();
    fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
    symlink("target", folder.path().join("link")).unwrap();
    assert!(feed(&mut bufsat(folder.path(), &["opt", "-o", "link"]), GOOD).status.success());
    assert_eq!(fs::read_to_string(&target).unwrap(), GOOD);
    assert_eq!(fs::metadata(&target).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_closed_pipe_is_a_quiet_end() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = feed(bufsat(tempdir().unwrap().path(), &["opt"]).stdout(writer), GOOD);
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    let full = fs::File::options().write(true).open("/dev/full").unwrap();
    assert_fails_with(&feed(bufsat(tempdir().unwrap().path(), &["opt"]).stdout(full), GOOD), "cannot write the output");
}

#[test]
fn input_that_is_not_text_is_named() {
    let folder = tempdir().unwrap();
    assert_fails_with(&feed(&mut bufsat(folder.path(), &["opt"]), b"ML\xefR\x0d"), "convert it: mlir-opt");
    assert_fails_with(&feed(&mut bufsat(folder.path(), &["opt"]), b"//\n// caf\xe9\n"), "<stdin>:2:7");
    assert_fails_with(&feed(&mut bufsat(folder.path(), &["opt", "absent.mlir"]), ""), "cannot read absent.mlir");
}

#[test]
fn colour_follows_the_terminal_and_no_color() {
    let folder = tempdir().unwrap();
    let is_coloured = |variables: &[&str]| {
        let variables = variables.iter().map(|name| (name, "1"));
        feed(bufsat(folder.path(), &["opt"]).envs(variables), "?").stderr.contains(&0x1b)
    };
    assert!(!is_coloured(&[]) && is_coloured(&["CLICOLOR_FORCE"]) && !is_coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[test]
fn version_completions_and_man_pages_are_made() {
    let folder = tempdir().unwrap();
    let printed =
        |arguments: &[&str]| String::from_utf8(feed(&mut bufsat(folder.path(), arguments), "").stdout).unwrap();
    assert_eq!(printed(&["--version"]), format!("bufsat {}\n", env!("CARGO_PKG_VERSION")));
    for shell in ["bash", "zsh", "fish"] {
        assert!(printed(&["completions", shell]).contains("one-shot-bufferize"), "{shell}");
    }
    printed(&["man", "man1"]);
    assert!(fs::read_to_string(folder.path().join("man1/bufsat-opt.1")).unwrap().contains("workspace"));
}

#[test]
fn a_file_over_the_size_limit_is_refused_unread() {
    let folder = tempdir().unwrap();
    fs::File::create(folder.path().join("sparse")).unwrap().set_len(5 << 30).unwrap();
    assert_fails_with(&feed(&mut bufsat(folder.path(), &["opt", "sparse"]), ""), "over the limit of 4000000000 bytes");
}

#[test]
fn deep_nesting_is_refused_on_its_line() {
    let (folder, depth) = (tempdir().unwrap(), 100_000);
    let refuses = |flags: &[&str], text: String, words: &str| {
        fs::write(folder.path().join("deep"), text).unwrap();
        let output = bufsat(folder.path(), flags).stdin(Stdio::null()).output().unwrap();
        assert_fails_with(&output, words);
        assert_fails_with(&output, "--> deep:");
    };
    for (start, repeated) in [
        ("", "\"a.b\"() ({\n"),
        ("", "a.b {\n"),
        ("!type = ", "tuple<"),
        ("#attribute = ", "["),
        ("#map = affine_map<(i) -> (", "("),
    ] {
        refuses(&["opt", "deep"], start.to_owned() + &repeated.repeat(depth), "more than 200 deep");
    }
    refuses(&["opt", "deep"], format!("#map = affine_map<(i) -> ({}i)>", "i mod 3 + ".repeat(depth)), "operators deep");
    refuses(&["opt", "deep"], format!("!type = tensor<{}f32>", "1x".repeat(depth)), "more than 256 dimensions");
    let doubling = String::from_iter((0..99).map(|level| format!("!t{} = tuple<!t{level}, !t{level}>\n", level + 1)));
    refuses(&["opt", "deep"], format!("!t0 = i1\n{doubling}"), "more than 1000000 parts");
    for flag in ["--rules", "--ops"] {
        refuses(&["opt", flag, "deep"], "(".repeat(depth) + &")".repeat(depth), "more than 1024 atoms and lists");
    }
}

#[test]
fn nesting_near_the_limit_is_rewritten_and_run() {
    let branch = |inner: String, level: usize| {
        let (ty, next) = ("tensor<4xi32>", level - 1);
        format!(
            "%r{level} = scf.if %c -> {ty} {{\n{inner}\nscf.yield %r{next} : {ty} }} else {{ scf.yield %t : {ty} }}"
        )
    };
    let body = (1..=190).fold("%r0 = arith.addi %t, %t : tensor<4xi32>".into(), branch);
    let text =
        format!("func.func @f(%t: tensor<4xi32>, %c: i1) -> tensor<4xi32> {{ {body} return %r190 : tensor<4xi32> }}");
    let output = feed(&mut bufsat(tempdir().unwrap().path(), &["opt", "--verify"]), text);
    assert_eq!(String::from_utf8_lossy(&output.stderr), "verified @f in 7 runs\n");
}

#[test]
fn line_ends_and_a_byte_order_mark_change_no_result() {
    let folder = tempdir().unwrap();
    let normal = |text: &str| feed(&mut bufsat(folder.path(), &["opt", "--print=normal"]), text).stdout;
    assert!(String::from_utf8_lossy(&normal(GOOD)).contains("@f()"));
    for variant in [GOOD.replace('\n', "\r\n"), GOOD.replace('\n', "\r"), format!("\u{feff}{}", GOOD.trim_end())] {
        assert_eq!(normal(&variant), normal(GOOD), "{variant:?}");
    }
}
