"""The footage as each ranker scores it, kept so that undoing a change of ranker is instant."""

from collections.abc import Sequence

from vsum.footage import Footage
from vsum.proposal import Proposer
from vsum.ranking import explain
from vsum.review.ground import Ground
from vsum.review.state import State
from vsum.segment import Segment

Rankers = tuple[str, ...]


class Rankings:
    def __init__(self, footage: Footage) -> None:
        self.footage, self.engine = footage, footage.engine
        self._grounds: dict[Rankers, Ground] = {}
        self._reasons: dict[Rankers, dict[object, str]] = {}

    def names(self) -> list[str]:
        return self.engine.registry.names("vsum_rank")

    def in_use(self, state: State) -> Rankers:
        return state.rankers or self.engine.settings.rankers

    def ground(self, state: State) -> Ground:
        rankers = self.in_use(state)
        if rankers not in self._grounds:
            proposer = Proposer(self.engine, self.footage, state.rankers or None)
            self._grounds[rankers] = Ground(proposer, proposer.segments)
        return self._grounds[rankers]

    def prepare(self, rankers: Sequence[str], budget: float) -> None:
        """Do, on any thread, all the reading that ranking and choosing will need."""
        state = State(budget, rankers=tuple(rankers))
        self.ground(state).propose(state, inspect=False)

    def explain(self, state: State) -> None:
        """Work out the reasons, on any thread."""
        if (rankers := self.in_use(state)) not in self._reasons:
            segments = self.ground(state).segments
            reasons = explain(self.engine, segments, state.rankers or None)
            self._reasons[rankers] = {s.evidence: r for s, r in zip(segments, reasons, strict=True)}

    def reason(self, state: State, segment: Segment) -> str:
        """Say why a segment scored as it did; nothing until `explain` has run."""
        return self._reasons.get(self.in_use(state), {}).get(segment.evidence, "")
