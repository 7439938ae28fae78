"""The exceptions that callers are expected to handle."""


class MocapError(Exception):
    """Something a user can put right, told in one plain sentence."""


class MissingOption(MocapError):
    """The file does not say something that `option`, an argument of `load`, must supply."""

    def __init__(self, problem: str, option: str, advice: str = "") -> None:
        """`advice` says what to type on the command line. The window leaves it out, and asks instead."""
        super().__init__(problem, option, advice)
        self.problem = problem
        self.option = option
        self.advice = advice

    def __str__(self) -> str:
        return f"{self.problem}: {self.advice}." if self.advice else f"{self.problem}."


class NotOneTake(MocapError):
    """Files given as one take differ in length or rate."""


class Cancelled(Exception):
    """Raised by a progress callback to stop the work that called it."""
