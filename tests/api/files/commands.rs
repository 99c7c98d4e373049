//! The file commands and `today`, through the built binary.

use super::*;
use crate::support::laptop::Laptop;

/// Whether it succeeded, its stdout and its stderr.
fn run(laptop: &Laptop, line: &str, stdin: &str) -> (bool, String, String) {
    let ran = laptop.run_with(&Vec::from_iter(line.split(' ')), stdin);
    (ran.code == 0, ran.out, ran.err)
}

fn ok(laptop: &Laptop, line: &str, stdin: &str) -> String {
    let (succeeded, stdout, stderr) = run(laptop, line, stdin);
    assert!(succeeded, "{line}: {stderr}");
    stdout
}

#[test]
fn the_demo_moves_from_one_store_to_another() {
    let (old, new) = (Laptop::new(), Laptop::new());
    ok(&old, "demo", "");
    let file = ok(&old, "export --project demo", "");
    assert!(ok(&new, "import - --project demo", &file).starts_with("Imported the export into the new project `demo`"));
    assert_eq!(ok(&new, "export --project demo", ""), file);
    assert!(ok(&new, "today --project demo", "").contains("Cold DMs on X\n      0 of 6 · replied\n      Behind pace"));
    let today = ok(&new, "today --project demo --limit 1", "");
    let first_list = today.lines().nth(2).unwrap();
    assert!(first_list == "WAITING FOR OUR ANSWER (1 of 2)" && today.contains("Waiting for 2 days"), "{today}");
    assert!(today.contains("PLAYBOOK\n  Tone") && today.contains("Off limits: designers.example"), "{today}");
    assert!(ok(&new, "export --project demo --format csv --of actions", "").starts_with("\u{FEFF}id,occurred_at,"));
    assert!(!run(&new, "export --project nope", "").0);
}

#[test]
fn an_import_names_what_it_cannot_read_and_the_flag_that_helps() {
    let (laptop, sheet) = (Laptop::new(), "Name,Stage,Follow-up\nAna,replied,03/02/2031\nBo,perhaps,\n");
    let (succeeded, _, stderr) = run(&laptop, "import -", sheet);
    assert!(!succeeded && stderr.contains("--day-first"), "{stderr}");
    let (succeeded, stdout, stderr) = run(&laptop, "import - --day-first", sheet);
    assert!(!succeeded && stdout.is_empty() && stderr.contains("row 3, column B") && stderr.contains("--skip-invalid"));

    let summary: Value =
        serde_json::from_str(&ok(&laptop, "import - --month-first --skip-invalid --json", sheet)).unwrap();
    assert_eq!((&summary["imported"], &summary["timezone"]), (&json!(1), &json!("Asia/Shanghai")));
    assert!(ok(&laptop, "export --format csv", "").contains("2031-03-02 09:00:00"));
}

#[test]
fn a_file_past_the_limit_is_refused_unread() {
    let laptop = Laptop::new();
    for (start, size, cause) in [("Name\n", 65 << 20, "64 MiB"), ("{\"type\"", 3 << 30, "2 GiB")] {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        file.write_all(start.as_bytes()).unwrap();
        file.as_file().set_len(size).unwrap();
        assert!(run(&laptop, &format!("import {}", file.path().display()), "").2.contains(cause));
    }
}

#[test]
fn today_lines_up_wide_text_and_obeys_none_of_it() {
    let laptop = Laptop::new();
    assert!(ok(&laptop, "today", "").contains("growthlog import"));
    let sheet = "Name,Channel,Follow-up\nA\u{1b}[2J\u{202E}\u{9b}na,线下活动,2031-03-04T20:00Z\nBo,email,2031-03-06\n";
    ok(&laptop, "import -", sheet);
    let page = ok(&laptop, "today", "");
    let list = "Nothing is due today.\n\nUPCOMING\n  Due 5 Mar 2031, 04:00  discovered  线下活动  A [2J  na\n  \
                Due 6 Mar 2031, 09:00  discovered  email     Bo\n";
    assert!(page.contains(list), "{page}");
}

#[test]
fn an_import_shows_how_it_read_a_sheet_and_takes_corrections() {
    let laptop = Laptop::new();
    let sheet = "Wer,Status,Company,City\nAna,Done,Acme,Oslo\nAna,New,Globex,\n";
    let (succeeded, _, stderr) = run(&laptop, "import - --dry-run --column Wer=name", sheet);
    assert!(!succeeded && stderr.contains("Done → not understood (1 row)"), "{stderr}");
    let shown = ok(&laptop, "import - --column Wer=name --stage Done=converted --encoding latin1", sheet);
    for line in ["Wer → name", "Into the note: City", "Done → converted (1 row)", "row 3: Ana → Ana (Globex)"] {
        assert!(shown.contains(line), "{shown}");
    }
    assert!(run(&laptop, "import - --column Wer=nome", "").2.contains("first_name"));
}

/// Its new opportunities go in side by side. They share authors and channels, and some have a second row.
#[test]
fn a_large_sheet_goes_in_whole_and_its_export_restores_and_is_deleted_again() {
    let post = |n: usize| format!("https://x.com/user{}/status/{}", n % 7, 1000 + n);
    let mut sheet = String::from("URL,Stage,Channel,Last contact\n");
    sheet.extend((0..2100).map(|n| format!("{},contacted,list {},2025-01-13\n", post(n), n % 40)));
    sheet.extend((0..100).map(|n| format!("{},replied,,2025-01-14\n", post(n))));
    let (laptop, copy) = (Laptop::new(), Laptop::new());
    assert!(ok(&laptop, "import -", &sheet).starts_with("Imported 2200 rows"));
    assert_eq!(ok(&laptop, "check", ""), "default: no differences.\n");
    ok(&copy, "import - --project copy", &ok(&laptop, "export", ""));
    for briefing in [ok(&laptop, "call get_briefing", ""), ok(&copy, "call get_briefing --project copy", "")] {
        let briefing: Value = serde_json::from_str(&briefing).unwrap();
        assert_eq!([&briefing["funnel"]["contacted"], &briefing["funnel"]["replied"]], [2000, 100]);
    }

    let holds_posts = || {
        let file = std::fs::read(copy.path("data/growthlog.db")).unwrap();
        String::from_utf8_lossy(&file).contains("https://x.com/user")
    };
    assert!(holds_posts());
    ok(&copy, "project delete copy --yes", "");
    assert!(!holds_posts());
}
