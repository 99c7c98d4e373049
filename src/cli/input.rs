//! What a command reads from stdin: an answer, or an argument that should stay out of the shell's history.

use crate::error::{Error, Result};

/// The argument itself, or a line of stdin if it is `-`. `what` names it in the error.
pub fn argument_or_line(argument: &str, what: &str) -> Result<String> {
    if argument != "-" {
        return Ok(argument.to_owned());
    }
    line().ok_or_else(|| Error::invalid_request(format!("Can't read {what} from stdin.")))
}

pub fn agrees(question: &str) -> bool {
    is_yes(&ask(question))
}

/// Typing the name counts as yes too.
pub fn confirm_deletion(name: &str, contents: &str) -> Result<()> {
    let answer = ask(&format!("This erases {name} for good, with {contents}. Go on?"));
    if is_yes(&answer) || answer.eq_ignore_ascii_case(name) {
        return Ok(());
    }
    Err(Error::invalid_request("Nothing was deleted. --yes deletes without asking."))
}

fn ask(question: &str) -> String {
    eprint!("{question} [y/N] ");
    line().unwrap_or_default().trim().to_owned()
}

fn is_yes(answer: &str) -> bool {
    answer.eq_ignore_ascii_case("y") || answer.eq_ignore_ascii_case("yes")
}

fn line() -> Option<String> {
    std::io::stdin().lines().next()?.ok()
}
