//! Reading the sheets that people keep by hand, and what the tests of sheets share.

mod choices;
mod exports;
mod people;
mod stopping;

use std::io::{Cursor, Write};
use std::path::Path;

use chrono::{DateTime, Utc};
use growthlog::domain::people::author::Author;
use growthlog::domain::{opportunity::stage::Stage, opportunity::subject::Subject, place::Place};
use growthlog::files::sheet::{self, Aliases, Choices, DateOrder, Options, Row, Sheet, SheetError};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::support::TestApp;

const LEADS: &str = include_str!("../../cases/sheets/leads.csv");
const WORKBOOK: &[u8] = include_bytes!("../../cases/sheets/leads.xlsx");

fn time(utc: &str) -> Option<DateTime<Utc>> {
    Some(format!("{utc}:00Z").parse().unwrap())
}

fn read_path(path: &Path, choices: Choices) -> Result<Sheet, SheetError> {
    let (zone, now) = (chrono_tz::Asia::Shanghai, time("2027-02-01T12:00").unwrap());
    let options = Options { zone, now, choices, interface: sheet::Interface::CommandLine, is_lenient: false };
    let mut sheet = sheet::read(path, &options)?.into_sheet(&[]);
    // Aliases are tested by what an import does with them.
    sheet.rows.iter_mut().for_each(|row| row.aliases = Aliases::default());
    Ok(sheet)
}

fn read_with(bytes: impl AsRef<[u8]>, choices: Choices) -> Result<Sheet, SheetError> {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(bytes.as_ref()).unwrap();
    read_path(file.path(), choices)
}

fn read(bytes: impl AsRef<[u8]>, order: Option<DateOrder>) -> Result<Sheet, SheetError> {
    read_with(bytes, Choices { order, ..Choices::default() })
}

fn sample(name: &str) -> Vec<u8> {
    std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases/sheets").join(name)).unwrap()
}

/// Each row as `URL or contact | title | stage`.
fn outline(rows: &[Row]) -> Vec<String> {
    let outline = |row: &Row| {
        let subject = match &row.subject {
            Subject::Place(place) => place.url.split_once("://").unwrap().1.trim_start_matches("www."),
            Subject::Contact(contact) => contact,
        };
        let stage = row.stage.map_or("-", Stage::name);
        let flag = if row.do_not_contact { ", do not contact" } else { "" };
        format!("{subject} | {} | {stage}{flag}", row.title.as_deref().unwrap_or("-"))
    };
    rows.iter().map(outline).collect()
}

/// Every opportunity as `URL or contact: stage`, sorted.
async fn everyone(app: &TestApp) -> Vec<String> {
    let listed = app.ok("list_opportunities", json!({ "limit": 100 })).await;
    let line = |it: &Value| {
        format!("{}: {}", it["url"].as_str().or(it["contact"].as_str()).unwrap(), it["stage"].as_str().unwrap())
    };
    let mut lines: Vec<_> = listed["opportunities"].as_array().unwrap().iter().map(line).collect();
    lines.sort();
    lines
}

fn rows(bytes: impl AsRef<[u8]>) -> Vec<Row> {
    let sheet = read(bytes, None).unwrap();
    assert_eq!(sheet.problems, []);
    sheet.rows.into_iter().map(|row| Row { number: 0, ..row }).collect()
}

fn refusal(bytes: impl AsRef<[u8]>) -> String {
    read(bytes, None).unwrap_err().to_string()
}

#[track_caller]
fn assert_problems(sheet: &Sheet, expected: &[&str]) {
    assert_eq!(sheet.problems.len(), expected.len(), "{:#?}", sheet.problems);
    for (problem, start) in sheet.problems.iter().zip(expected) {
        assert!(problem.to_string().starts_with(start), "{problem}");
    }
}

fn about(subject: Subject) -> Row {
    Row {
        number: 0,
        subject,
        title: None,
        stage: None,
        do_not_contact: false,
        channel: None,
        last_contact: None,
        followup: None,
        note: None,
        author: None,
        aliases: Aliases::default(),
    }
}

fn post(number: u8) -> Row {
    about(Subject::Place(Place::parse(&format!("https://example.com/posts/{number}")).unwrap()))
}

fn person(name: &str) -> Row {
    about(Subject::Contact(name.into()))
}

fn text(text: &str) -> Option<String> {
    Some(text.into())
}

#[test]
fn every_cell_lands_in_its_field() {
    let first = Row {
        title: text("CRMs, compared"),
        stage: Some(Stage::Contacted),
        channel: text("forum"),
        last_contact: time("2027-01-13T01:00"),
        followup: time("2027-02-03T01:00"),
        note: text("Said \"maybe\"\nCompany: Acme"),
        ..post(1)
    };
    let rows = rows(LEADS);
    assert_eq!(rows[0], first);
    assert_eq!((&rows[1].subject, &rows[1].note), (&person("Zoë Müller").subject, &text("Two\nlines")));
    assert_eq!((&rows[2].subject, &rows[2].title), (&post(2).subject, &text("王芳")));
}

#[test]
fn a_sheet_reads_the_same_however_it_was_saved() {
    let with = |delimiter: &str| LEADS.replace(',', delimiter).replace(&format!("CRMs{delimiter}"), "CRMs,");
    let heading = LEADS.lines().next().unwrap();
    let chinese = "链接,联系人,标题,状态,渠道,最后联系时间,下次跟进（日期）,备注,Company";
    for saved in [
        with(";"),
        with("\t"),
        with(" | "),
        format!("sep=;\r\n{}", with(";")),
        format!("\u{FEFF}{}", LEADS.replace('\n', "\r\n")),
        LEADS.replace('\n', "\r"),
        format!("Contacts\nKept by Ann, 2027\n\n{LEADS},,,\n\n{heading}\nTotal,3\n"),
        LEADS.replace(",,", ",n/a,"),
        LEADS.replace(' ', "\u{A0}").replace("replied", "Ｒｅｐｌｉｅｄ"),
        LEADS.replace("forum", "ｆｏｒｕｍ."),
        format!("```csv\n{LEADS}```\n"),
        LEADS.replace(heading, chinese).replace("replied", "已回复").replace("contacted", "Reached Out"),
    ] {
        assert_eq!(rows(&saved), rows(LEADS), "{saved}");
    }
    let utf16: Vec<_> = format!("\u{FEFF}{LEADS}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(rows(utf16), rows(LEADS));
}

#[test]
fn a_line_of_a_note_is_not_taken_for_the_headings() {
    let note = "Their form asks for:\nname, email, phone, company, notes";
    let found = rows(format!("Name;Note\nAda;\"{note}\"\nBo;Call back\n"));
    assert_eq!(found, [Row { note: text(note), ..person("Ada") }, Row { note: text("Call back"), ..person("Bo") }]);
}

#[test]
fn what_has_no_field_goes_into_the_note() {
    let rows = rows("Name,URL,Title,Website\nAnn,https://example.com/posts/1,Hi,ann.example,late");
    assert_eq!(
        rows,
        [Row { title: text("Hi"), note: text("Name: Ann\nWebsite: ann.example\nColumn E: late"), ..post(1) }]
    );
}

#[test]
fn a_list_of_one_column_keeps_every_name() {
    assert_eq!(rows("Contacts\nName\nLee, Ann\nClient"), [person("Lee, Ann"), person("Client")]);
}

#[test]
fn an_export_reads_back() {
    let export = "\u{FEFF}id,url,contact,title,channel,stage,next_followup_at,last_action_at,events,note,created_at\n\
                  opp_1,,'@ann,'=1+1,,,2027-02-03T00:00:00.000Z,2027-01-03T10:30:00.000Z,2,'-,2027-01-01T00:00:00.000Z";
    let (followup, last_contact) = (time("2027-02-03T00:00"), time("2027-01-03T10:30"));
    assert_eq!(rows(export), [Row { title: text("=1+1"), followup, last_contact, note: text("-"), ..person("@ann") }]);
}

#[test]
fn an_exports_later_columns_stay_out_of_the_note() {
    let export = "id,url,contact,title,stage,next_followup_at,last_action_at,events,note,created_at,merged,author,\
                  community,variant,do_not_contact\n\
                  opp_1,https://example.com/posts/1,,,replied,,,2,,2027-01-01,opp_3,ann,example.com,b,false\n\
                  opp_2,,Bo,CTO,dropped,,,2,,2027-01-01,,,,,true";
    let bo = Row { title: text("CTO"), stage: Some(Stage::Dropped), do_not_contact: true, ..person("Bo") };
    let author = Some(Author::Named { site: "example.com".into(), name: "ann".into() });
    assert_eq!(rows(export), [Row { stage: Some(Stage::Replied), author, ..post(1) }, bo]);
}

#[test]
fn dates_are_read_in_any_spelling() {
    for (spellings, utc) in [
        (
            "2027/1/13|2027年1月13日|13 Jan 2027|Wed, Jan 13th, 2027|13.01.27|1/13/2027|20270113|46400|13-Jan-27",
            "01:00",
        ),
        ("2027-01-13 14:30|1/13/27 2:30 PM|2027年1月13日 下午2点30分|2027-01-13T01:30:00-05:00|46400.6041667", "06:30"),
        ("January 13, 2027 8:30 AM (GMT+2)|January 13, 2027 1:30 AM (EST)|January 13, 2027 12:30 AM (CST)", "06:30"),
        ("January 13, 2027 12:00 (GMT+5:30) → 13:00|2027/01/13 6:30 → 2027/01/14 7:30 (UTC)|1/13/2027 2:30pm", "06:30"),
    ] {
        for date in spellings.split('|') {
            assert_eq!(rows(format!("Name;Due\nAnn;{date}"))[0].followup, time(&format!("2027-01-13T{utc}")), "{date}");
        }
    }
}

#[test]
fn the_order_of_day_and_month_is_never_guessed() {
    let unsure = "Name,Due\nAnn,03/02/2027\n";
    assert_eq!(rows(format!("{unsure}Bo,13/02/2027"))[0].followup, time("2027-02-03T01:00"));
    assert_eq!(rows(format!("{unsure}Bo,02/13/2027"))[0].followup, time("2027-03-02T01:00"));
    for sheet in [unsure.to_owned(), format!("{unsure}Bo,13/02/2027\nCy,02/13/2027")] {
        let message = refusal(sheet);
        assert!(message.starts_with("row 2, column B (Due): \"03/02/2027\"") && message.contains("--day-first"));
    }
    let told = read(format!("{unsure}Bo,13/02/2027"), Some(DateOrder::MonthFirst)).unwrap();
    assert_eq!(told.rows[0].followup, time("2027-03-02T01:00"));
    assert_problems(&told, &["row 3, column B (Due): \"13/02/2027\" has day and month the other way round"]);
}

#[test]
fn bad_rows_are_named_and_the_others_kept() {
    let (fits, long) = ("名".repeat(100), "名".repeat(101));
    let rows = "\n,Ann,hmm\n,Bo,,2027-02-03\n,Cy,,Jan 2\n,Di,,27-01-02\n,,won\nftp://example.com";
    let sheet =
        format!(",Zed,won\nURL,Name,Stage,Last contact,Note\n{rows}\n,{fits}\n,{long}\n,Ed,,,{}", "x".repeat(2001));
    let sheet = read(sheet, None).unwrap();
    assert_eq!(sheet.rows, [Row { number: 10, ..person(&fits) }]);
    let expected = [
        "row 1, column B: \"Zed\" is in a row above the headings",
        "row 4, column C (Stage): \"hmm\" is not a stage",
        "row 5, column D (Last contact): \"2027-02-03\" is more than a day ahead",
        "row 6, column D (Last contact): \"Jan 2\" lacks its year",
        "row 7, column D (Last contact): \"27-01-02\" may have its year first",
        "row 8, column C (Stage): \"won\" is in a row with neither a URL nor a name",
        "row 9, column A (URL)",
        "row 11, column B (Name)",
        "row 12, column E (Note)",
    ];
    assert_problems(&sheet, &expected);
}

#[test]
fn an_unclosed_quote_swallows_no_rows() {
    for later in ["ok", "\"quoted\"", "a 27\""] {
        let message = refusal(format!("Name,Stage,Note\nAnn,won,\"oops\nBo,lost,{later}\n"));
        assert!(message.starts_with("row 2, column C (Note): \"\"oops\" opens a quote"), "{message}");
    }
}

#[test]
fn a_workbook_gives_its_dates_links_and_merged_cells_from_every_sheet() {
    let (channel, last_contact) = (text("forum"), time("2027-01-04T01:00"));
    let first = Row {
        title: text("CRMs, compared"),
        stage: Some(Stage::Contacted),
        channel: channel.clone(),
        last_contact,
        followup: time("2027-02-03T06:30"),
        note: text("Score: 4.5"),
        ..post(1)
    };
    let second = Row { stage: Some(Stage::Converted), channel, last_contact, ..post(2) };
    assert_eq!(rows(WORKBOOK), [first, second, Row { stage: Some(Stage::Replied), ..person("王芳") }]);
}

#[test]
fn what_a_workbook_holds_besides_is_reported() {
    let sheet = read(include_bytes!("../../cases/sheets/strays.xlsx"), None).unwrap();
    assert_eq!(sheet.rows, [Row { number: 2, ..person("Ann") }]);
    let expected = [
        "sheet \"Leads\", row 3, column B (Follow-up): \"=B2+3\" is not a date",
        "sheet \"Leads\", row 1048576, column XFD",
        "sheet \"More\", row 1, column A",
        "sheet \"Old\", row 2, column A: \"Cy\" is on a hidden sheet",
    ];
    assert_problems(&sheet, &expected);
}

#[test]
fn an_unreadable_file_says_how_to_mend_it() {
    assert!(refusal(b"Name\nZo\xEB").starts_with("line 2 is not UTF-8 text"));
    assert!(refusal("https://example.com/posts/1,won").starts_with("no row of headings"));
    assert!(refusal(&WORKBOOK[..900]).contains("not a readable xlsx workbook"));
}

#[test]
fn a_file_past_a_limit_is_refused() {
    let large = tempfile::NamedTempFile::new().unwrap();
    large.as_file().set_len((64 << 20) + 1).unwrap();
    assert!(matches!(read_path(large.path(), Choices::default()), Err(SheetError::TooLarge(_))));
    assert!(refusal(format!("Name\n{}", "a\n".repeat(200_001))).contains("more than 200000 rows"));
    assert!(refusal(format!("Name,Note\n{}", "a,".repeat(sheet::MAX_COLUMNS))).contains("more than 16384 columns"));

    let mut bomb = zip::ZipWriter::new(Cursor::new(Vec::new()));
    bomb.start_file("xl/sharedStrings.xml", zip::write::SimpleFileOptions::default()).unwrap();
    bomb.write_all(&vec![b' '; 9 << 20]).unwrap();
    assert!(matches!(read(bomb.finish().unwrap().into_inner(), None), Err(SheetError::UnpacksTooLarge(_))));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_bytes_panic_and_no_bad_row_is_kept(
        cells in "([0-9]{1,5}|[-+:/.,;\"' \r\n]|Ann,|Jan|pm|T|Z|年|点|é|2027-01-13 9:30){0,30}",
        noise in prop::collection::vec(any::<u8>(), 0..40),
        at in 0..WORKBOOK.len() - 40,
    ) {
        let mut damaged = WORKBOOK.to_vec();
        damaged[at..at + noise.len()].copy_from_slice(&noise);
        for bytes in [format!("Name,Due\nAnn,{cells}").into_bytes(), noise, damaged] {
            let Ok(sheet) = read(bytes, None) else { continue };
            let mut problems = sheet.problems.iter().filter(|problem| problem.at.sheet.is_none());
            prop_assert!(problems.all(|problem| sheet.rows.iter().all(|row| row.number != problem.at.row)));
        }
    }
}
