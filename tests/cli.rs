//! The `givens` command, run as a user runs it.

use std::fs;
use std::process::{Command, Output};

use givens::io::{self, Dense};
use givens::{Complex, Order, Scalar};
use serde_json::Value;
use tempfile::TempDir;

/// [[3, 0], [4, 5]], whose singular values are √45 and √5.
const A: &str = "%%MatrixMarket matrix coordinate real general\n2 2 3\n1 1 3\n2 1 4\n2 2 5\n";

/// A scratch folder that holds `a.mtx`, in which the command runs.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write_text("a.mtx", A);
        folder
    }

    fn write_text(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    fn write<T: Scalar>(&self, name: &str, shape: &[usize], values: &[T]) {
        let dense = Dense::new(shape, Order::RowMajor, values.to_vec()).unwrap();
        io::write(self.0.path().join(name), &dense.into()).unwrap();
    }

    fn run(&self, line: &str) -> Output {
        let mut command = Command::new(env!("CARGO_BIN_EXE_givens"));
        command.current_dir(self.0.path()).args(line.split_whitespace()).output().unwrap()
    }

    /// Standard output and standard error of a run that ends with this status.
    #[track_caller]
    fn expect(&self, status: i32, line: &str) -> (String, String) {
        let Output { status: found, stdout, stderr } = self.run(line);
        let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(found.code(), Some(status), "givens {line}\n{stdout}{stderr}");
        (stdout, stderr)
    }

    #[track_caller]
    fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.expect(0, &format!("{line} --json")).0).unwrap()
    }

    #[track_caller]
    fn refuses(&self, line: &str, words: &[&str]) {
        let (stdout, stderr) = self.expect(1, line);
        let message = stderr.lines().last().unwrap_or_default();
        assert!(
            stdout.is_empty() && words.iter().all(|word| message.contains(word)),
            "givens {line}\n{stdout}{stderr}"
        );
    }

    fn read(&self, name: &str) -> io::Contents {
        io::read(self.0.path().join(name)).unwrap()
    }

    #[track_caller]
    fn assert_holds(&self, name: &str, shape: &[usize], want: &[impl Into<Complex<f64>> + Copy]) {
        let got = self.read(name).into_dense::<Complex<f64>>().unwrap();
        assert_eq!(got.shape(), shape, "{name}");
        let got = got.into_vec(Order::RowMajor);
        let close = got.iter().zip(want).all(|(got, &want)| (got - want.into()).norm() < 1e-5);
        assert!(close && got.len() == want.len(), "{name} holds {got:?}");
    }
}

#[test]
fn svd_prints_values_residual_and_device() {
    let folder = Folder::new();
    let summary = folder.json("svd a.mtx");
    assert!((summary["singular_values"][0].as_f64().unwrap() - 45f64.sqrt()).abs() < 1e-5, "{summary}");
    assert!(summary["residual"].as_f64().unwrap() < 1e-5, "{summary}");
    assert!(summary["seconds"]["total"].as_f64().unwrap() >= summary["seconds"]["compute"].as_f64().unwrap());
    let (text, _) = folder.expect(0, "svd a.mtx");
    for words in ["2.23606", "residual:", summary["device"]["name"].as_str().unwrap()] {
        assert!(text.contains(words), "{text}");
    }
}

#[test]
fn svd_writes_the_shapes_that_its_options_ask_for() {
    let folder = Folder::new();
    folder.write("batch.npy", &[2, 3, 2], &[0f32, 2.0, 1.0, 0.0, 0.0, 0.0, 3.0, 0.0, 0.0, 0.0, 0.0, -4.0]);
    assert_eq!(folder.expect(0, "svd batch.npy --full -o deep/out").0, "");
    folder.assert_holds("deep/out/s.npy", &[2, 2], &[2.0, 1.0, 4.0, 3.0]);
    assert_eq!(folder.read("deep/out/u.npy").shape(), [2, 3, 3]);
    assert!(!folder.read("deep/out/vt.npy").is_double());

    let (_, notes) = folder.expect(0, "svd a.mtx --values-only -o deep/out");
    assert!(notes.contains("u.npy is from an earlier job"), "{notes}");
    let summary = folder.json("svd a.mtx --rank 1 -o top");
    folder.assert_holds("top/s.npy", &[1], &[45f64.sqrt()]);
    assert!((summary["residual"].as_f64().unwrap() - 0.1f64.sqrt()).abs() < 1e-5, "{summary}");
}

#[test]
fn every_svd_method_gives_the_values() {
    let folder = Folder::new();
    for method in ["auto", "jacobi", "bidiagonal"] {
        folder.expect(0, &format!("svd a.mtx --values-only --method {method} -o {method}"));
        folder.assert_holds(&format!("{method}/s.npy"), &[2], &[45f64.sqrt(), 5f64.sqrt()]);
    }
    folder.expect(2, "svd a.mtx --method jacobi --rank 1");
}

#[test]
fn a_batch_has_the_json_keys_of_a_matrix() {
    let folder = Folder::new();
    folder.write("batch.npy", &[2, 2, 2], &[3.0, 0.0, 4.0, 5.0, 1.0, 0.0, 0.0, 1.0]);
    for command in ["svd", "qr"] {
        let [one, many] = ["a.mtx", "batch.npy"].map(|name| folder.json(&format!("{command} {name}")));
        assert!(one.as_object().unwrap().keys().eq(many.as_object().unwrap().keys()), "{one}\n{many}");
    }
}

#[test]
fn help_describes_every_option() {
    let folder = Folder::new();
    for command in ["svd", "qr", "lstsq", "spmv", "rotg", "larfg", "convert", "devices", "selftest"] {
        let (help, _) = folder.expect(0, &format!("{command} --help"));
        let pieces: Vec<_> = help
            .lines()
            .flat_map(|line| line.trim().split("  "))
            .map(str::trim)
            .filter(|piece| !piece.is_empty())
            .collect();
        for pair in pieces.windows(2).filter(|pair| pair[0].starts_with('-') && pair[0].contains("--")) {
            assert!(pair[1].starts_with(char::is_uppercase) && !pair[1].starts_with("Possible"), "{command}: {pair:?}");
        }
    }
}

#[test]
fn qr_has_the_signs_of_each_method() {
    let folder = Folder::new();
    folder.expect(0, "qr a.mtx -o out");
    folder.assert_holds("out/r.npy", &[2, 2], &[-5.0, -4.0, 0.0, 3.0]);
    folder.expect(0, "qr a.mtx --method givens -o out");
    folder.assert_holds("out/q.npy", &[2, 2], &[0.6, -0.8, 0.8, 0.6]);
}

#[test]
fn lstsq_solves_and_says_when_it_cuts_the_rank() {
    let folder = Folder::new();
    folder.write("b.npy", &[2], &[3.0, 14.0]);
    for method in ["svd", "qr"] {
        let (_, notes) = folder.expect(0, &format!("lstsq a.mtx b.npy --method {method} -o out"));
        assert!(!notes.contains("rank"), "{notes}");
        folder.assert_holds("out/x.npy", &[2], &[1.0, 2.0]);
    }
    assert!(folder.expect(0, "lstsq a.mtx b.npy --rcond 0.5").1.contains("rank 1"));
}

#[test]
fn spmv_mixes_real_and_complex_input_and_shows_its_layout() {
    let folder = Folder::new();
    folder.write("x.npy", &[2], &[Complex::new(1f32, 0.0), Complex::new(0.0, 1.0)]);
    assert_eq!(folder.json("spmv a.mtx x.npy --transpose --format ell -o out")["layout"], "ell");
    folder.assert_holds("out/y.npy", &[2], &[Complex::new(3.0, 4.0), Complex::new(0.0, 5.0)]);
}

#[test]
fn rotg_and_larfg_write_all_their_parts() {
    let folder = Folder::new();
    folder.write("three.mtx", &[1], &[3.0]);
    folder.write("four.npy", &[1], &[4.0]);
    folder.expect(0, "rotg three.mtx four.npy -o out");
    for (name, want) in [("r", 5.0), ("c", 0.6), ("s", 0.8), ("z", 1.0 / 0.6)] {
        folder.assert_holds(&format!("out/{name}.npy"), &[1], &[want]);
    }
    folder.write("x.npy", &[2], &[3f32, 4.0]);
    folder.expect(0, "larfg x.npy -o out");
    folder.assert_holds("out/beta.npy", &[], &[-5.0]);
    folder.assert_holds("out/tau.npy", &[], &[1.6]);
    folder.assert_holds("out/v.npy", &[1], &[0.5]);
}

#[test]
fn a_refused_job_names_file_and_cause_and_keeps_old_results() {
    let folder = Folder::new();
    folder.expect(0, "svd a.mtx -o out");
    folder.write("nan.npy", &[2, 2], &[1.0, 2.0, f64::NAN, 4.0]);
    for command in ["svd", "qr", "larfg", "lstsq a.mtx"] {
        folder.refuses(&format!("{command} nan.npy -o out"), &["nan.npy", "NaN or infinity", "[1, 0]"]);
    }
    folder.write_text("comma.mtx", &A.replace("2 2 5", "2 2 0,5"));
    folder.write_text("vast.mtx", &A.replace("2 2 3", "2000000 2000000 3"));
    folder.write("long.npy", &[3], &[1.0; 3]);
    folder.write("huge.npy", &[2, 2], &[3e38f32; 4]);
    folder.refuses("svd huge.npy -o out", &["huge.npy", "past the range of f32"]);
    folder.refuses("svd comma.mtx -o out", &["comma.mtx", "line 5", "decimal point"]);
    folder.refuses("svd vast.mtx -o out", &["vast.mtx", "too large"]);
    folder.refuses("svd absent.mtx -o out", &["absent.mtx"]);
    folder.refuses("svd long.npy -o out", &["long.npy", "expected a matrix"]);
    folder.refuses("spmv a.mtx long.npy -o out", &["a.mtx and long.npy", "3"]);
    folder.refuses("svd a.mtx -o a.mtx/out", &["needs a folder"]);
    folder.refuses("svd a.mtx --device no-such-card -o out", &["no-such-card"]);
    folder.assert_holds("out/s.npy", &[2], &[45f64.sqrt(), 5f64.sqrt()]);
    assert_eq!(folder.0.path().join("out").read_dir().unwrap().count(), 3);
}

#[test]
#[cfg(unix)]
fn new_results_keep_the_permissions_and_links_of_old_ones() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Folder::new();
    let [q, r] = ["q.npy", "r.npy"].map(|name| folder.0.path().join(name));
    folder.write_text("q.npy", "old");
    fs::set_permissions(&q, fs::Permissions::from_mode(0o640)).unwrap();
    folder.write_text("linked", "old");
    symlink("linked", &r).unwrap();
    folder.expect(0, "qr a.mtx -o .");
    assert_eq!(folder.read("q.npy").shape(), [2, 2]);
    assert_eq!(q.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    assert!(r.is_symlink());
    folder.assert_holds("linked", &[2, 2], &[-5.0, -4.0, 0.0, 3.0]);
}

#[test]
#[cfg(unix)]
fn a_signal_leaves_the_old_results_and_no_temporary_file() {
    use std::os::unix::process::ExitStatusExt;
    let folder = Folder::new();
    let (path, count) = (folder.0.path(), || folder.0.path().read_dir().unwrap().count());
    folder.write_text("q.npy", "old");
    // Nothing reads this pipe, so the command stays in the middle of writing.
    assert!(Command::new("mkfifo").arg(path.join("r.npy")).status().unwrap().success());
    let before = count();
    let mut command = Command::new(env!("CARGO_BIN_EXE_givens"));
    let mut child = command.current_dir(path).args(["qr", "a.mtx", "-o", "."]).spawn().unwrap();
    while count() == before {
        assert_eq!(child.try_wait().unwrap(), None);
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    // SAFETY: `kill` touches no memory, and the id is the child's until it is waited for.
    let sent = unsafe { libc::kill(child.id() as libc::pid_t, libc::SIGTERM) };
    assert_eq!(sent, 0);
    assert_eq!(child.wait().unwrap().signal(), Some(libc::SIGTERM));
    assert_eq!((count(), fs::read_to_string(path.join("q.npy")).unwrap()), (before, "old".into()));
}

#[test]
fn without_f64_the_default_is_single_and_double_is_refused() {
    let folder = Folder::new();
    assert!(folder.expect(0, "svd a.mtx --webgpu-limits --backend wgpu -o out").1.contains("single precision"));
    assert!(!folder.read("out/s.npy").is_double());
    folder.refuses("svd a.mtx --webgpu-limits --backend wgpu --precision double", &["no f64"]);
}

#[test]
fn wrong_usage_ends_with_status_2() {
    let folder = Folder::new();
    for line in
        ["", "svd", "svd a.mtx --full --values-only", "svd a.mtx --rank 0", "lstsq a.mtx a.mtx --method qr --rcond 0.1"]
    {
        folder.expect(2, line);
    }
}

#[test]
fn convert_goes_both_ways() {
    let folder = Folder::new();
    assert_eq!(folder.json("convert a.mtx a.npy")["shape"], serde_json::json!([2, 2]));
    folder.expect(0, "convert a.npy b.mtx.gz");
    folder.assert_holds("b.mtx.gz", &[2, 2], &[3.0, 0.0, 4.0, 5.0]);
    folder.refuses("convert a.mtx a.csv", &["a.csv", ".npy"]);
}

#[test]
fn a_listed_device_can_be_chosen_by_its_index() {
    let folder = Folder::new();
    let listed = &folder.json("devices")[0];
    assert_eq!(&folder.json("svd a.mtx --device 0")["device"], listed);
    assert!(["discrete", "integrated", "other", "software"].contains(&listed["kind"].as_str().unwrap()), "{listed}");
    folder.refuses("svd a.mtx --device 99", &["has index 99"]);
    folder.refuses("svd a.mtx --device 987654", &["\"987654\" in its name"]);
}

#[test]
fn selftest_reports_the_device_and_each_check() {
    let (report, _) = Folder::new().expect(0, "selftest --quick");
    for words in [env!("CARGO_PKG_VERSION"), "driver", "ok     SVD", "All checks passed"] {
        assert!(report.contains(words), "{report}");
    }
}
