use std::process::{Command, Stdio};
use std::time::Duration;

use crate::compare::{bench, entries};
use crate::{Desk, Ended};

/// The entry must score 0 for this reason, and the one after it must not suffer.
#[track_caller]
fn assert_survived(desk: &Desk, entry: &str, reason: &str) {
    let ended = desk.ok(&format!("compare in/0.png {entry} --command 'good=sh replay.sh' --format json"));
    let [good, bad] = &entries(&ended.stdout)[..] else { panic!("{ended:?}") };
    assert!(good["name"] == "good" && good["score"].as_f64() > Some(89.0), "{good}");
    assert!(bad["score"] == 0.0 && bad["images"][0]["error"].as_str().unwrap().contains(reason), "{bad}");
    let timed_out = u64::from(reason == "time limit");
    assert_eq!((bad["timed_out"].as_u64(), bad["failed"].as_u64()), (Some(timed_out), Some(1 - timed_out)));
}

/// The file holds the id of a process that the entry started.
fn is_running(desk: &Desk, file: &str) -> bool {
    let state = Command::new("ps").args(["-o", "stat=", "-p", desk.text(file).trim()]).output().unwrap().stdout;
    !state.is_empty() && !state.trim_ascii_start().starts_with(b"Z")
}

#[test]
fn a_misbehaving_command_scores_0_with_the_reason() {
    let desk = bench();
    let answer = |objects: &str| format!("echo '{{\"objects\": [{objects}]}}'");
    for (script, reason) in [
        ("kill -SEGV $$", "SIGSEGV"),
        ("kill -KILL 0", "SIGKILL"),
        ("echo no luck >&2; exit 3", "status 3: no luck"),
        ("true", "printed nothing"),
        ("printf 'rubbish \\377'", "no valid answer"),
        ("yes", "flooded"),
        ("yes >&2", "flooded"),
        (&answer(r#"{"label": 0, "box": [1, 2, 3, 4]}"#), "representative"),
        (&answer(r#"{"label": 0, "representative": true, "box": [9, 9, 3, 4]}"#), "inverted"),
    ] {
        desk.write("bad.sh", script);
        assert_survived(&desk, "--command 'bad=sh bad.sh'", reason);
    }
    assert_survived(&desk, "--command bad=./absent", "cannot start");
}

#[test]
fn a_misbehaving_source_scores_0_with_the_reason() {
    let desk = bench();
    for (body, options, reason) in [
        ("for (;;) ++*(volatile unsigned char *)image;", "--time-limit 2", "time limit"),
        ("*(volatile int *)0 = 1;", "", "crashed"),
        ("*n = 5;", "", "NULL"),
        (
            "volatile char *p = malloc(400 << 20); for (;; w = (w + 4096) % (400 << 20)) p[w] = 1;",
            "--memory-limit 100M",
            "memory",
        ),
    ] {
        let function = "object *my_alg_level3(unsigned char *image, int w, int h, int *n)";
        desk.write("bad.c", format!("#include \"alcon2009.h\"\n{function} {{ {body} return 0; }}"));
        assert_survived(&desk, &format!("--source bad=bad.c {options}"), reason);
    }
}

#[test]
fn children_are_found_and_ended_however_they_detach() {
    let desk = bench();
    let own_session = if cfg!(target_os = "linux") { "setsid" } else { "" };
    for detach in ["", "env -i", own_session] {
        desk.write("bad.sh", format!("{detach} sleep 60 >/dev/null 2>&1 & echo $! > child; sh replay.sh \"$@\""));
        assert_survived(&desk, "--command 'bad=sh bad.sh'", "left child processes");
        assert!(!is_running(&desk, "child"), "{detach}");
    }
}

#[test]
fn an_interrupt_leaves_nothing_running_and_keeps_what_is_finished() {
    let desk = bench();
    desk.write(
        "slow.sh",
        "[ \"$1\" = in/1.png ] || exec sh replay.sh \"$1\"; sleep 60 & echo $! > id; mv id child; wait",
    );
    let mut compare =
        desk.command("compare in --command 'a=sh replay.sh' --command 'b=sh slow.sh' --format json --report r.html");
    let mut running = compare.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    while !desk.path("child").exists() && running.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(10));
    }
    assert!(is_running(&desk, "child"));
    Command::new("sh").args(["-c", &format!("kill -INT {}", running.id())]).status().unwrap();

    let ended = Ended::from(running.wait_with_output().unwrap());
    assert_eq!(ended.status, 130, "{ended:?}");
    assert_eq!(
        Vec::from_iter(entries(&ended.stdout).iter().map(|entry| entry["images"].as_array().unwrap().len())),
        [2, 1]
    );
    assert!(!is_running(&desk, "child") && desk.text("r.html").contains("interrupted"));
}
