//! Links: following one, counting its clicks, and reading what came through them.

use std::collections::{BTreeMap, BTreeSet};

use futures_util::future::try_join_all;

use super::{Batch, Records, Want, codec, counter_names};
use crate::domain::access::workspace::Project;
use crate::domain::change::Reattached;
use crate::domain::experiment::links::{Attachments, LinkResults};
use crate::domain::experiment::{Metric, Scoreboard};
use crate::domain::figures::{Counter, Figures};
use crate::domain::ids::{LinkCode, OpportunityId};
use crate::domain::link::{Link, LinkTally};
use crate::domain::time::Time;
use crate::error::{Error, Result};
use crate::store::update::Update;
use crate::store::write::Updated;
use crate::store::{Store, keys};

impl Store {
    /// Finds a link by its code alone, whichever project it is in.
    pub async fn link(&self, code: &LinkCode) -> Result<Option<Link>> {
        self.table.record(keys::link(code)).await
    }

    /// Whether the workspace of these links has redirects. It is read only if one of them was made before it had paid.
    pub async fn has_redirects(&self, links: &[&Link]) -> Result<bool> {
        let Some(id) = links.iter().find_map(|link| link.awaits_payment_by.as_ref()) else { return Ok(true) };
        Ok(self.find_workspace(id).await?.is_some_and(|workspace| workspace.has_redirects()))
    }

    /// A click is one plain update of one item, so it is in every figure or in none.
    pub async fn count_click(&self, link: &Link, now: Time) -> Result<()> {
        let open = self.records(Project::known_by_id(link.project.clone())).experiments_ending_after(now).await?;
        let mut click = Update::existing(keys::tally(&link.project, &link.code)).add(codec::PEOPLE, 1);
        for experiment in open.values().filter(|it| it.metric == Metric::Clicks && it.covers(now, now)) {
            click = click.add(&experiment.id.0, 1);
        }
        self.count(click).await
    }

    pub async fn count_bot_click(&self, link: &Link) -> Result<()> {
        self.count(Update::existing(keys::tally(&link.project, &link.code)).add(codec::BOTS, 1)).await
    }

    async fn count(&self, click: Update) -> Result<()> {
        match self.table.update(click).await? {
            Updated::To(_) => Ok(()),
            Updated::ConditionFailed => Err(Error::internal("a link has no tally")),
            Updated::Unknown => Err(Error::unavailable("a click got no answer")),
        }
    }
}

impl Batch {
    /// The links among `codes` that exist, forgotten ones too.
    pub fn links(&self, codes: Vec<LinkCode>) -> Result<BTreeMap<LinkCode, Link>> {
        let mut links = BTreeMap::new();
        for code in codes {
            links.extend(self.link_or_tombstone(&code)?.map(|link| (code, link)));
        }
        Ok(links)
    }
}

impl Records {
    /// See [`Store::has_redirects`].
    pub async fn has_redirects(&self, links: &[&Link]) -> Result<bool> {
        self.store.has_redirects(links).await
    }

    /// Reads the links among `codes` that exist, forgotten ones too.
    pub async fn links(&self, codes: Vec<LinkCode>) -> Result<BTreeMap<LinkCode, Link>> {
        self.get(codes.iter().cloned().map(Want::Link).collect()).await?.links(codes)
    }

    /// Every link that is not forgotten, in the order of their codes.
    pub async fn all_links(&self) -> Result<Vec<Link>> {
        let codes = self.tallies().await?.into_iter().map(|tally| tally.code).collect();
        Ok(self.links(codes).await?.into_values().collect())
    }

    /// The tallies of every link that is not forgotten.
    pub async fn tallies(&self) -> Result<Vec<LinkTally>> {
        let items = self.store.table.query_all(keys::tallies(&self.project.id)).await?;
        Ok(items.iter().filter_map(codec::tally).collect())
    }

    pub async fn forgotten_link_codes(&self) -> Result<Vec<LinkCode>> {
        let items = self.store.table.query_all(keys::tallies(&self.project.id)).await?;
        let forgotten = items.iter().filter(|item| codec::tally(item).is_none());
        Ok(forgotten.map(|item| LinkCode(keys::id_in(&keys::Key::of(item)))).collect())
    }

    /// Adds the progress of the scoreboard's experiments on clicks, which no counter holds. Returns what that was
    /// worked out from. `tallies` saves a read if the caller has them.
    pub async fn add_clicks(&self, scoreboard: &mut Scoreboard, tallies: Option<&[LinkTally]>) -> Result<LinkResults> {
        let on_clicks = |id| scoreboard.experiments.get(id).is_some_and(|it| it.metric == Metric::Clicks);
        if !scoreboard.experiments.keys().any(on_clicks) {
            return Ok(LinkResults::default());
        }
        let mut tallies = match tallies {
            Some(tallies) => tallies.to_vec(),
            None => self.tallies().await?,
        };
        tallies.retain(|tally| tally.clicks.during.keys().any(|id| scoreboard.experiments.contains_key(id)));
        let opportunities = tallies.iter().filter_map(|tally| tally.credit.opportunity.clone()).collect();
        let attachments = self.attachments(opportunities, &tallies).await?;
        scoreboard.progress += attachments.click_progress(&tallies);
        Ok(LinkResults { tallies, attachments, ..LinkResults::default() })
    }

    /// Adds all the progress that no counter holds, for a caller that shows the experiments.
    pub async fn complete_progress(&self, scoreboard: &mut Scoreboard) -> Result<()> {
        self.add_clicks(scoreboard, None).await?;
        self.add_early_outcomes(scoreboard).await.map(drop)
    }

    /// Adds the progress that [`Attachments::early_progress`] explains. Returns what that was worked out from.
    pub async fn add_early_outcomes(&self, scoreboard: &mut Scoreboard) -> Result<LinkResults> {
        if !scoreboard.experiments.values().any(|it| matches!(it.metric, Metric::Outcome { .. })) {
            return Ok(LinkResults::default());
        }
        let items = self.store.table.query_all(keys::shares_on_no_opportunity(&self.project.id)).await?;
        let mut early_shares = Figures::default();
        let mut codes = BTreeSet::new();
        for (counter, amount) in counter_names::figures(items.iter()).iter() {
            if let Counter::Share(share, experiment) = counter
                && scoreboard.experiments.contains_key(experiment)
            {
                codes.insert(share.link.clone());
                early_shares.add(counter.clone(), amount);
            }
        }
        if codes.is_empty() {
            return Ok(LinkResults::default());
        }
        let mut tallies = self.tallies().await?;
        tallies.retain(|tally| codes.contains(&tally.code));
        let opportunities = tallies.iter().filter_map(|tally| tally.credit.opportunity.clone()).collect();
        let attachments = self.attachments(opportunities, &tallies).await?;
        scoreboard.progress += attachments.early_progress(&early_shares);
        Ok(LinkResults { early_shares, attachments, ..LinkResults::default() })
    }

    /// The outcomes that came through links and belong to any of `reattached`, with all that decides where they count.
    pub async fn shares(&self, reattached: &Reattached) -> Result<LinkResults> {
        let project = &self.project.id;
        // Shares are keyed by opportunity, so finding a link's means reading them all. That is seldom needed.
        let ranges: Vec<_> = match reattached.links.is_empty() {
            true => reattached.opportunities.iter().map(|id| keys::shares(project, Some(id))).collect(),
            false => vec![keys::shares(project, None)],
        };
        let items = try_join_all(ranges.into_iter().map(|range| self.store.table.query_all(range))).await?;
        let mut shares = Figures::default();
        let mut owners = BTreeSet::new();
        for (counter, amount) in counter_names::figures(items.iter().flatten()).iter() {
            let Counter::Share(share, _) = counter else { continue };
            let is_owners = share.opportunity.as_ref().is_some_and(|id| reattached.opportunities.contains(id));
            if is_owners || reattached.links.contains(&share.link) {
                owners.extend(share.opportunity.clone());
                shares.add(counter.clone(), amount);
            }
        }
        if shares.is_empty() {
            return Ok(LinkResults::default());
        }
        let attachments = self.attachments(owners, &self.tallies().await?).await?;
        Ok(LinkResults { shares, attachments, ..LinkResults::default() })
    }

    async fn attachments(&self, opportunities: BTreeSet<OpportunityId>, links: &[LinkTally]) -> Result<Attachments> {
        let mut attachments = Attachments::of_links(links);
        for root in self.roots_of(opportunities.into_iter().collect()).await?.values() {
            attachments.add_opportunity(root);
        }
        Ok(attachments)
    }
}
