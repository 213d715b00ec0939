//! Bands, checkpoints, status and logs; and, with `--ignored`, real schedulers and the programs that read our files.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::Value;

use crate::common::{BINARY, Checked, Shot, assert_no_fault, mean};
use crate::scratch::finish;

const SHOT: &str = "frames: 1-3\nrender: {size: [48, 32], quality: draft}\nweather: {intensity: 0.2}\ntracks: {cloud_phase: {1: 0, 3: 99}}";
/// Each frame takes some seconds.
const SLOW: &str = "render: {size: [64, 48], quality: reference, samples: 3000}";
/// All of it must stay text.
const NAME: &str = "it's a \"$(touch pwned)\" `shot` {{Param.X}} 100%";

fn until<T>(what: &str, mut found: impl FnMut() -> Option<T>) -> T {
    let attempt = |_| {
        std::thread::sleep(Duration::from_millis(50));
        found()
    };
    (0..4000).find_map(attempt).unwrap_or_else(|| panic!("gave up waiting for {what}"))
}

fn succeed(command: &mut Command) -> String {
    finish(command, 0).stdout
}

fn cut_short(path: &Path, bytes: u64) {
    fs::File::options().write(true).open(path).unwrap().set_len(path.metadata().unwrap().len() - bytes).unwrap();
}

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

#[test]
fn bands_merge_to_the_bytes_of_a_whole_frame() {
    let more = "look.bloom: {}\nrender.overscan: 0.1\nrender.compression: dwaa\nrender.layers: all\nobjects: [{sphere: {centre_m: [0, 3, -30]}}]";
    let shot = Shot::new(&format!("{SHOT}\n{more}"));
    shot.say("render shot.yaml --frames 2 --out whole.exr").unwrap();
    for band in ["3/3", "1/3"] {
        shot.say(&format!("render shot.yaml --frames 2 --band {band}")).unwrap();
    }
    assert!(
        shot.say("farm merge shot.yaml --frames 2 --bands 3")
            .unwrap_err()
            .contains("is missing; render it with --band 2/3")
    );
    shot.say("render shot.yaml --frames 2 --band 2/3").unwrap();
    shot.say("farm merge shot.yaml --frames 2 --bands 3").unwrap();
    assert!(
        fs::read(shot.folder().join("whole.exr")).unwrap()
            == fs::read(shot.folder().join("out/shot.0002.exr")).unwrap()
    );
    // The frame and its owner.
    assert_eq!(fs::read_dir(shot.folder().join("out")).unwrap().count(), 2);
}

#[test]
fn status_tells_done_missing_stale_and_broken_frames_apart() {
    let shot = Shot::new("frames: 1-7\nrender: {size: [8, 8], quality: draft}");
    shot.say("render shot.yaml --frames 1-4,6").unwrap();
    shot.say("render shot.yaml --frames 4 --seed 2").unwrap();
    cut_short(&shot.folder().join("out/shot.0006.exr"), 9);
    let output = Command::new(BINARY).args(["farm", "status", "shot.yaml"]).current_dir(shot.folder()).checked();
    let words = String::from_utf8(output.stdout).unwrap().split_whitespace().collect::<Vec<_>>().join(" ");
    assert_eq!((&*words, output.status.code()), ("done 3 1-3 missing 2 5,7 stale 1 4 broken 1 6", Some(1)));
    shot.say("render shot.yaml --resume").unwrap();
    assert!(shot.say("farm status shot.yaml --json").unwrap().contains(r#""done":[1,2,3,4,5,6,7]"#));
}

#[test]
#[ignore = "slow"]
fn long_a_killed_frame_carries_on_from_its_checkpoint_to_the_same_bytes() {
    let shot = Shot::new(SLOW);
    let start = |threads: &str| {
        let mut command = Command::new(BINARY);
        command
            .args(["render", "shot.yaml", "--resume", "--checkpoint-s=0", "--log=json", threads])
            .current_dir(shot.folder());
        Running(command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap())
    };
    let (first, checkpoint) = (start("--threads=1"), shot.folder().join("out/.shot.0001.exr.checkpoint"));
    until("a checkpoint", || checkpoint.metadata().ok().filter(|file| file.len() > 12_000));
    drop(first);
    // As if the kill had come in the middle of a write.
    cut_short(&checkpoint, 5);
    let mut second = start("--threads=3");
    let log = std::io::read_to_string(second.0.stderr.take().unwrap()).unwrap();
    assert_no_fault(log.as_bytes());
    let mut events: Vec<Value> = log.lines().map(|line| line.parse::<Value>().unwrap()["event"].clone()).collect();
    events.retain(|event| event != "progress");
    assert_eq!(events, ["planned", "started", "resumed", "wrote", "finished"]);
    shot.say("render shot.yaml --out whole.exr").unwrap();
    assert!(
        fs::read(shot.folder().join("whole.exr")).unwrap()
            == fs::read(shot.folder().join("out/shot.0001.exr")).unwrap()
    );
    assert!(
        !checkpoint.exists() && shot.say("check none.yaml --log json").unwrap_err().starts_with(r#"{"event":"error""#)
    );
}

/// A shot whose folder and file have the awkward name, and its frames from a local render.
struct Job {
    _shot: Shot,
    folder: PathBuf,
}

impl Job {
    fn new(yaml: &str) -> Self {
        let shot = Shot::new("");
        let job = Self { folder: shot.folder().join(NAME), _shot: shot };
        fs::create_dir(&job.folder).unwrap();
        fs::write(job.folder.join(format!("{NAME}.yaml")), yaml).unwrap();
        succeed(&mut job.welkin("render", "--out=local/f.####.exr"));
        job
    }

    fn welkin(&self, command: &str, flags: &str) -> Command {
        let mut welkin = Command::new(BINARY);
        welkin.args(command.split(' ')).arg(format!("{NAME}.yaml")).args(flags.split(' ')).current_dir(&self.folder);
        welkin.args(["--set", "camera={fov_x_deg: 50}"]);
        welkin
    }

    fn assert_same(&self, out: &str) {
        let names = fs::read_dir(self.folder.join("local")).unwrap().map(|entry| entry.unwrap().file_name());
        let names: Vec<_> = names.filter(|name| !name.to_string_lossy().ends_with(".owner")).collect();
        let bytes = |folder: &str, name| fs::read(self.folder.join(folder).join(name)).unwrap();
        assert!(!names.is_empty() && names.iter().all(|name| bytes("local", name) == bytes(out, name)));
        assert!(!self.folder.join("pwned").exists());
    }
}

#[test]
fn a_slurm_script_renders_its_chunk() {
    let job = Job::new(SHOT);
    let script = succeed(
        &mut job
            .welkin("farm slurm", "--dry-run --chunk 2 --cpus 2 --minutes 9 --memory-mib 999 --out=farm/f.####.exr"),
    );
    assert!(script.contains("--array=0-1\n") && script.contains("0) set -- --frames=1-2 ;;"), "{script}");
    for task in ["1", "0"] {
        succeed(Command::new("sh").args(["-c", &script]).env("SLURM_ARRAY_TASK_ID", task).current_dir("/"));
    }
    job.assert_same("farm");
}

#[test]
#[ignore = "slow"]
fn long_a_task_asks_for_more_time_as_the_frames_grow() {
    let job = Job::new(SHOT);
    let [script, larger] = ["--chunk 2", "--frames 1 --size 3840x2160 --quality reference"]
        .map(|flags| succeed(&mut job.welkin("farm slurm", &format!("--dry-run --cpus 2 {flags}"))));
    let minutes =
        |script: &str| script.split_once("--time=").unwrap().1.lines().next().unwrap().parse::<u32>().unwrap();
    assert!(minutes(&larger) > 10 * minutes(&script));
}

/// `WELKIN_SLURM_CONF` names a one-node `slurm.conf`, with `DIR` for a scratch folder.
fn start_slurm(folder: &Path) -> (PathBuf, [Running; 3]) {
    let text = fs::read_to_string(std::env::var("WELKIN_SLURM_CONF").expect("WELKIN_SLURM_CONF is set")).unwrap();
    let (conf, dir) = (folder.join("slurm.conf"), folder.to_str().unwrap());
    fs::write(&conf, text.replace("DIR", dir)).unwrap();
    ["state", "spool"].iter().for_each(|name| fs::create_dir(folder.join(name)).unwrap());
    succeed(Command::new("mungekey").args(["--create", &format!("--keyfile={dir}/key")]));
    let start = |program: &str, flags: String| {
        let log = fs::File::create(folder.join(format!("{program}.log"))).unwrap();
        Running(
            Command::new(program)
                .args(flags.split(' '))
                .env("SLURM_CONF", &conf)
                .stderr(log)
                .stdout(Stdio::null())
                .spawn()
                .unwrap(),
        )
    };
    let munge = start(
        "munged",
        format!(
            "-F --force --socket={dir}/munge.sock --key-file={dir}/key --pid-file={dir}/m.pid --seed-file={dir}/seed"
        ),
    );
    until("munge", || folder.join("munge.sock").exists().then_some(()));
    let daemons = [start("slurmd", "-D -N localhost".into()), start("slurmctld", "-D".into()), munge];
    until("an idle node", || {
        let states = Command::new("sinfo").args(["-h", "-o", "%t"]).env("SLURM_CONF", &conf).checked().stdout;
        (states == b"idle\n").then_some(())
    });
    (conf, daemons)
}

#[test]
#[ignore = "needs root, slurm-wlm and munge"]
fn slurm_retries_a_killed_task_and_gives_the_local_bytes() {
    let (scratch, job) = (tempfile::tempdir().unwrap(), Job::new(&format!("frames: 1-2\n{SLOW}")));
    let (conf, _daemons) = start_slurm(scratch.path());
    let drained = || {
        until("an empty queue", || {
            succeed(Command::new("squeue").arg("-h").env("SLURM_CONF", &conf)).is_empty().then_some(())
        })
    };
    succeed(
        job.welkin("farm slurm", "--chunk 1 --cpus 1 --checkpoint-s 0 --out=farm/f.####.exr").env("SLURM_CONF", &conf),
    );
    until("a checkpoint", || {
        job.folder.join("farm/.f.0001.exr.checkpoint").metadata().ok().filter(|file| file.len() > 12_000)
    });
    let own = format!("{}.*--frames=1$", job.folder.parent().unwrap().display());
    succeed(Command::new("pkill").args(["-KILL", "-f", &own]));
    drained();
    job.assert_same("farm");
    let logs: String = fs::read_dir(job.folder.join("farm/logs"))
        .unwrap()
        .map(|entry| fs::read_to_string(entry.unwrap().path()).unwrap())
        .collect();
    assert!(logs.contains("retry 1 of 2") && logs.contains("carries on from"), "{logs}");
    assert_no_fault(logs.as_bytes());

    succeed(job.welkin("farm slurm", "--bands 2 --cpus 1 --out=bands/f.####.exr").env("SLURM_CONF", &conf));
    drained();
    job.assert_same("bands");

    // The last task of an array has the array's own id. It alone runs into the warning of its time limit, once.
    let slow = scratch.path().join("slow");
    let script = "#!/bin/sh\necho \"start $SLURM_ARRAY_TASK_ID\" >>\"$0.log\"
case $SLURM_ARRAY_TASK_ID/${SLURM_RESTART_COUNT:-0} in 1/0) sleep 170 ;; esac\nexec \"$WELKIN\" \"$@\"\n";
    fs::write(&slow, script).unwrap();
    fs::set_permissions(&slow, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    let mut submit = job.welkin("farm slurm", "--chunk 1 --cpus 1 --minutes 3 --memory-mib 500 --out=late/f.####.exr");
    let id = succeed(submit.arg("--program").arg(&slow).env("SLURM_CONF", &conf).env("WELKIN", BINARY));
    until("the task to be back in the queue", || {
        let queue = succeed(Command::new("squeue").args(["-h", "-o", "%r"]).env("SLURM_CONF", &conf));
        queue.contains("BeginTime").then_some(())
    });
    // Slurm would hold it back for two minutes. With no delay, the node refuses it.
    let now = ["update".into(), format!("JobId={}_1", id.trim()), "StartTime=now+9".into()];
    succeed(Command::new("scontrol").args(now).env("SLURM_CONF", &conf));
    drained();
    job.assert_same("late");
    let starts = fs::read_to_string(slow.with_extension("log")).unwrap();
    assert_eq!(["start 0", "start 1"].map(|start| starts.matches(start).count()), [1, 2]);
}

#[test]
fn a_warning_of_the_time_limit_does_not_end_a_task_that_has_no_retries() {
    let shot = Shot::new("version: 1");
    // It warns the script that started it, and then ends well.
    fs::write(shot.folder().join("render"), "kill -USR1 $PPID; sleep 0.2").unwrap();
    let script =
        shot.say("farm slurm shot.yaml --dry-run --retries 0 --minutes 9 --memory-mib 9 --program sh").unwrap();
    succeed(Command::new("sh").args(["-c", &script]).env("SLURM_ARRAY_TASK_ID", "0").current_dir(shot.folder()));
}

#[test]
#[ignore = "needs openjd-cli"]
fn openjd_runs_the_template_and_gives_the_local_bytes() {
    let job = Job::new(SHOT);
    for (flags, out) in [("--chunk 2", "chunks"), ("--bands 2", "bands")] {
        succeed(
            &mut job.welkin("farm openjd", &format!("{flags} --cpus 2 --template job.yaml --out={out}/f.####.exr")),
        );
        succeed(Command::new("openjd").args(["run", "job.yaml"]).current_dir(&job.folder));
        job.assert_same(out);
    }
}

#[test]
fn a_movie_without_ffmpeg_is_refused_before_any_rendering() {
    let shot = Shot::new(SHOT);
    let output = shot.command("render", "--movie shot.mp4").env("PATH", "").checked();
    assert!(output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains("needs ffmpeg"));
    assert!(!shot.folder().join("out").exists());
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_movie_has_every_frame_and_the_sound() {
    let job = Job::new("frames: 1-11x2\nrender: {size: [47, 31], quality: draft, overscan: 0.1}");
    let movie = job.folder.join(format!("a:{NAME}%d.mp4"));
    succeed(job.welkin("render", "--resume --out=local/f.####.exr").arg("--movie").arg(&movie));
    let streams: Value =
        serde_json::from_str(&succeed(Command::new("ffprobe").args(["-of", "json", "-show_streams"]).arg(&movie)))
            .unwrap();
    let found =
        |path: &str| streams.pointer(&format!("/streams/{path}")).unwrap_or(&Value::Null).to_string().replace('"', "");
    assert_eq!(["0/width", "0/nb_frames", "1/sample_rate"].map(found), ["48", "11", "48000"]);
    assert_eq!(["0/codec_name", "1/codec_name"].map(found), ["h264", "aac"]);
    assert_eq!(
        ["0/color_primaries", "0/color_transfer", "0/color_space"].map(found),
        ["bt709", "iec61966-2-1", "bt709"]
    );
}

#[test]
#[ignore = "needs oiiotool, and Python's OpenEXR"]
fn the_official_library_and_oiiotool_read_every_kind_of_output() {
    let shot = Shot::new(&format!("{SHOT}\nobjects: [{{name: été, sphere: {{centre_m: [0, 3, -30]}}}}]"));
    let mut files = Vec::new();
    for (number, flags) in [
        "render shot.yaml --layers all --set render.overscan=0.1 --set render.pixel_aspect=2",
        "render shot.yaml --layers all --set render.compression=piz --set render.color_space=rec709 --crop 3,4,20,9",
        "render shot.yaml --layers all --set render.compression=dwaa --set render.color_space=aces2065-1",
        "render shot.yaml --layers all --set render.compression=dwaa --set camera.projection=latlong",
        "render shot.yaml --set camera.projection=fisheye --band 1/2",
        "export map shot.yaml --kind sun-shadows --pixels 16",
    ]
    .iter()
    .enumerate()
    {
        files.push(shot.folder().join(shot.say(&format!("{flags} --frames 1 --out {number}.exr")).unwrap().trim()));
    }
    const MEAN: &str = "import OpenEXR, sys; print(OpenEXR.File(sys.argv[1], separate_channels=True).channels()['G'].pixels.mean(dtype=float))";
    for file in files {
        let stats = succeed(Command::new("oiiotool").args(["-a", "--stats"]).arg(&file));
        let counts = stats.lines().filter_map(|line| line.split_once("NanCount:").or(line.split_once("InfCount:")));
        assert_eq!(
            counts.filter(|(_, counts)| counts.split_whitespace().all(|count| count == "0")).count(),
            2,
            "{stats}"
        );
        let theirs: f64 = succeed(Command::new("python3").args(["-c", MEAN]).arg(&file)).trim().parse().unwrap();
        let layer = exr::prelude::read_first_flat_layer_from_file(&file).unwrap().layer_data;
        let green = layer.channel_data.list.iter().find(|channel| channel.name == *"G").unwrap();
        assert!((mean(green.sample_data.values_as_f32().map(f64::from)) / theirs - 1.0).abs() < 1e-3, "{file:?}");
    }
}
