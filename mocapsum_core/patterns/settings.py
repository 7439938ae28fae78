"""The checked arguments of `discover`, and what follows from them."""

from dataclasses import dataclass

from mocapsum_core.errors import MocapError

SWITCH_COST = 120.0  # nats


@dataclass(frozen=True)
class DiscoverySettings:
    method: str
    patterns: int | None
    level: str
    variant: str
    seed: int

    @property
    def switch_cost(self) -> float:
        """The default method's actions last for seconds, so a change of action needs strong evidence."""
        return SWITCH_COST if self.method == "auto" and self.level == "actions" else 0.0

    def pattern_count(self, found: int, most: int) -> int:
        if self.patterns is not None and self.patterns > most:
            raise MocapError(
                f"The take is too short or too still for {self.patterns} patterns: it allows {most}."
            )
        return self.patterns or found
