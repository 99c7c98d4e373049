//! What a `claim` reads. All that it needs besides the survey is read side by side with that.

use std::collections::BTreeMap;

use futures_util::future::try_join3;

use super::Args;
use crate::calls::Reading;
use crate::calls::survey::{self, Counting, Inquiry, Survey};
use crate::domain::ids::OpportunityId;
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::stage::Stage;
use crate::domain::opportunity::subject::Target;
use crate::domain::opportunity::ties::read_author;
use crate::error::Result;
use crate::store::{Records, Want};

pub struct Input {
    pub survey: Survey,
    /// For each target, the author that the call gives and its own records lack, or else the one in the inbox.
    pub authors: Vec<Option<OpportunityId>>,
}

pub async fn read(reading: &Reading<'_>, args: &Args) -> Result<Input> {
    let records = reading.records;
    let targets = args.targets(&records.project.salt)?;
    let ids: Vec<_> = targets.iter().map(|target| target.id(&records.project.salt)).collect();
    let (mut input, stages, in_inbox) =
        try_join3(survey_of(reading, args, &targets), stages(records, args, &targets), records.authors_in_inbox(&ids))
            .await?;
    for (facts, mut stages) in input.survey.facts.iter_mut().zip(stages) {
        stages.remove(&facts.id);
        facts.other_stages = stages.into_values().collect();
    }
    for (author, id) in input.authors.iter_mut().zip(&ids) {
        *author = author.take().or_else(|| in_inbox.get(id).cloned());
    }
    Ok(input)
}

async fn survey_of(reading: &Reading<'_>, args: &Args, targets: &[Target]) -> Result<Input> {
    let records = reading.records;
    let salt = &records.project.salt;
    let (found, catalog) = survey::find(records, targets).await?;
    let mut inquiries = Vec::new();
    let mut authors = Vec::new();
    for (index, (target, found)) in targets.iter().zip(&found).enumerate() {
        let field = format!("targets[{index}].author");
        let root = found.root.as_ref();
        let author = read_author(args.targets[index].author.as_deref(), &field, Some(target), root, None)?;
        let shown = target.authors().into_iter().chain(root.into_iter().flat_map(Opportunity::authors));
        let shown: Vec<_> = shown.map(|author| author.id(salt)).chain([target.id(salt)]).collect();
        authors.push(author.as_ref().map(|author| author.id(salt)).filter(|id| !shown.contains(id)));
        inquiries.push(Inquiry { target, found, author });
    }
    let survey = survey::survey(records, &inquiries, &catalog, Counting::Limited, reading.now).await?;
    Ok(Input { survey, authors })
}

/// For each target, the stages of its person's opportunities. It goes by the arguments alone.
async fn stages(records: &Records, args: &Args, targets: &[Target]) -> Result<Vec<BTreeMap<OpportunityId, Stage>>> {
    let salt = &records.project.salt;
    let mut people = Vec::new();
    for (given, target) in args.targets.iter().zip(targets) {
        let author = read_author(given.author.as_deref(), "author", Some(target), None, None).ok().flatten();
        let mut ids = Vec::from_iter(author.map(|author| author.id(salt)));
        if let Target::Subject(subject) = target {
            ids.extend(subject.people(salt));
        }
        people.push(ids);
    }
    let ids = people.concat();
    let wants = ids.iter().flat_map(|id| [Want::OpportunityWithoutNote(id.clone()), Want::Person(id.clone())]);
    let batch = records.get(wants.collect()).await?;
    let by_person = records.opportunities_by_person(&batch, &ids).await?;
    let stages_of = |ids: &Vec<OpportunityId>| -> BTreeMap<_, _> {
        let theirs = ids.iter().filter_map(|id| by_person.get(id)).flatten().filter(|it| it.is_live());
        theirs.map(|it| (it.stored_under().clone(), it.state.stage)).collect()
    };
    Ok(people.iter().map(stages_of).collect())
}
