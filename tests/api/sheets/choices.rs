//! Correcting how a sheet is read, and the report that shows it.

use serde_json::{Value, json};

use super::*;

fn choices(value: Value) -> Choices {
    serde_json::from_value(value).unwrap()
}

#[test]
fn a_word_that_could_mean_two_things_names_its_cell_and_its_flag() {
    let sheet = read(sample("notion.csv"), None).unwrap();
    assert_problems(&sheet, &["row 7, column B (Status): \"Done\" is not a stage"]);
    assert!(sheet.problems[0].cause.contains("--stage \"Done=STAGE\""));

    let sheet = read_with(sample("notion.csv"), choices(json!({ "stages": { "done": "converted" } }))).unwrap();
    assert_problems(&sheet, &[]);
    assert_eq!(sheet.rows[5].stage, Some(Stage::Converted));
    assert_eq!([sheet.rows[2].followup, sheet.rows[3].followup], [time("2027-01-13T13:30"), time("2027-01-13T01:00")]);

    let sheet = read("Name,Opt out\nAnn,maybe\nBo,2026-05-01\nCy,Yes.", None).unwrap();
    assert_problems(&sheet, &["row 2, column B (Opt out): \"maybe\" is neither yes nor no"]);
    assert!(sheet.problems[0].cause.contains("--column \"Opt out=other\""));
    assert_eq!(sheet.rows.iter().map(|row| row.do_not_contact).collect::<Vec<_>>(), [true, true]);
}

#[test]
fn a_suggested_flag_gives_a_shell_nothing_to_run() {
    let sheet = read("Name,Stage\nAnn,it's $(date)", None).unwrap();
    assert!(sheet.problems[0].cause.contains(r"--stage 'it'\''s $(date)=STAGE'"), "{}", sheet.problems[0]);
}

#[test]
fn choices_outrank_the_usual_meanings_and_the_report_shows_them() {
    let sheet = "Wer,Name,Phase,Score,Status\nAnn,Acme,1,9,won\nBo,Acme,2,3,\nCy,Acme,Lost,,,late";
    let chosen = choices(json!({
        "columns": { "wer": "name", "Phase": "stage", "Score": "ignore", "Status": "note" },
        "stages": { "1": "replied", "2": "none", "Lost": "do_not_contact" },
    }));
    let sheet = read_with(sheet, chosen).unwrap();
    assert_eq!(outline(&sheet.rows), ["Ann | - | replied", "Bo | - | -", "Cy | - | dropped, do not contact"]);
    assert_eq!(sheet.rows[0].note, text("Name: Acme\nStatus: won"));
    assert_eq!(sheet.rows[1].note, text("Name: Acme\nPhase: 2"));

    let report = json!(sheet.report);
    let fields: Vec<_> = report["columns"].as_array().unwrap().iter().map(|column| &column["field"]).collect();
    assert_eq!(fields, ["name", "other", "stage", "ignore", "note", "other"]);
    let unheaded = json!({ "sheet": null, "column": "F", "heading": null, "field": "other", "filled": 1, "cut": 0 });
    assert_eq!(report["columns"][5], unheaded);
    assert_eq!(report["stages"][0], json!({ "word": "1", "stage": "replied", "rows": 1 }));
}

#[test]
fn a_field_has_one_name_in_flags_and_in_json() {
    for (field, name) in sheet::Field::NAMES {
        assert_eq!((json!(field), name.parse()), (json!(name), Ok(field)));
    }
}

#[test]
fn a_choice_for_a_heading_that_is_not_there_is_refused() {
    let error = read_with("Name,Phase\nAnn,won", choices(json!({ "columns": { "Fase": "stage" } }))).unwrap_err();
    assert_eq!(error.to_string(), "--column names the heading \"Fase\", which the sheet doesn't have");
}

#[test]
fn an_encoding_is_named_and_never_guessed() {
    assert!(refusal(sample("gbk.csv")).contains("--encoding"));
    let sheet = read_with(sample("gbk.csv"), choices(json!({ "encoding": "GBK" }))).unwrap();
    assert_eq!(outline(&sheet.rows), ["林小舟 | - | contacted"]);
    let unknown = read_with("Name\nAnn", choices(json!({ "encoding": "klingon" })));
    assert!(matches!(unknown, Err(SheetError::UnknownEncoding(_))));
}
