"""Every failure that a user can act on. The message is one line that says what to do."""


class BallotcastError(Exception):
    """Base of the errors that are shown without a traceback.

    The message reaches the console and readers' pages too, so it names no command or option. A `hint` may.
    """

    def __init__(self, message: str = "", *, hint: str = "") -> None:
        super().__init__(message)
        self.hint = hint

    @property
    def with_hint(self) -> str:
        """The message as the command line gives it."""
        return f"{self}: {self.hint}" if self.hint else str(self)


class InputError(BallotcastError):
    """A file, option or request is unreadable, ambiguous or impossible."""


class NotFoundError(BallotcastError):
    """No such cycle, model, Run or poll."""


class TooLittleDataError(BallotcastError):
    """A model or estimate has nothing to stand on."""


class StateError(BallotcastError):
    """The request is sound, but not in the present state, such as approving a withdrawn Run."""


class LimitError(BallotcastError):
    """A stated limit on size or rate was passed."""


class UnavailableError(BallotcastError):
    """A server or the archive cannot be reached."""


class UnauthenticatedError(BallotcastError):
    """The call carries no valid key."""


class ForbiddenError(BallotcastError):
    """The key's role does not allow the call."""
