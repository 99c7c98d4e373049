"""The posts that single calls and batches race for, and the actions that they log there."""

from collections import defaultdict
from decimal import Decimal
from itertools import count
from random import Random

from parts.soak.books import Action, Books
from parts.soak.compare import Row, same
from rig import inputs

ACTIONS_PER_POST = 5
# Calls that are in flight together choose among this many posts, so that they often meet.
WINDOW = 24


class Posts:
    def __init__(self, books: Books) -> None:
        self._books = books
        self._numbers = count()
        self._histories: defaultdict[int, list[Action]] = defaultdict(list)

    def next_action(self) -> tuple[Action, dict[str, str | None]]:
        """It follows from its number, and comes with the arguments that say where it belongs."""
        number = next(self._numbers)
        random = Random(number)
        post = number // ACTIONS_PER_POST + random.randrange(WINDOW)
        action = Action(
            f"Action {number}",
            stage=random.choice(inputs.STAGES) if random.random() < 0.6 else None,
            purchase=Decimal(random.randrange(1, 10_000)) / 100 if random.random() < 0.15 else None,
        )
        self._histories[post].append(action)
        return action, {"url": inputs.url(post), "experiment_id": self._experiment(post)}

    def enter_in_books(self) -> Row:
        """The replies on one post must read as if its calls had come one at a time."""
        in_turn, told = [], []
        for post, history in self._histories.items():
            history.sort(key=lambda action: action.events_after)
            stage = "discovered"
            for events, action in enumerate(history, 1):
                stage = action.stage or stage
                in_turn.append((action.summary, history[0].opportunity_id, stage, events))
                told.append((action.summary, action.opportunity_id, action.stage_after, action.events_after))
            self._books.add(inputs.channel(post), history, self._experiment(post))
        return same("Replies to racing calls and batches that read as one at a time", in_turn, told)

    def _experiment(self, post: int) -> str | None:
        return (self._books.replies_experiment, self._books.revenue_experiment, None)[post % 3]
