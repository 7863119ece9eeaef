"""Stand-ins for the network and the shell, to pass as `http=` and `commands=`."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from threading import Lock
from typing import Generic, Self, TypeVar

from ..model.errors import InputError, TransportError, UnmatchedError, os_cause
from ..model.secrets import redact
from .archives.builder import Archive
from .programs.commands import Command, CommandResult
from .web.http import Request, Response, file_chunks, offline

T = TypeVar("T")
Pattern = str | re.Pattern[str]
HttpAnswer = Response | str | bytes | os.PathLike[str] | Archive | BaseException | Callable[[Request], Response]
CommandAnswer = CommandResult | str | int | Callable[[Command], CommandResult]


class Answers(Generic[T]):
    """Gives each answer in turn, and the last one from then on."""

    def __init__(self, answers: Iterable[T]) -> None:
        self._pending = list(answers)[::-1]
        if not self._pending:
            raise InputError("a route needs at least one answer")

    def take(self) -> T:
        """The next answer."""
        with _TAKING:
            return self._pending.pop() if len(self._pending) > 1 else self._pending[0]


_TAKING = Lock()


def unmatched(problem: str, asked: str, known: Iterable[str]) -> UnmatchedError:
    """The error for a request or a command that has no answer, with the nearest one that has."""
    nearest = nearest_of(asked, known)
    return UnmatchedError(f"{problem} {asked}" + (f"\n  the nearest is {nearest}" if nearest else ""))


def nearest_of(asked: str, known: Iterable[str]) -> str | None:
    """The known request or command that is most like the one asked for, masked."""
    from difflib import get_close_matches

    return next(iter(get_close_matches(redact(asked), sorted(map(redact, known)), n=1, cutoff=0)), None)


def _compile(pattern: Pattern) -> re.Pattern[str]:
    """In a text pattern only `*` is special, since URLs and commands are full of `?`, `.` and `[`."""
    return re.compile(".*".join(map(re.escape, pattern.split("*"))), re.DOTALL) if isinstance(pattern, str) else pattern


class Router:
    """Answers requests by method and URL. The first route that matches wins; with no routes, it is offline."""

    def __init__(self, routes: Mapping[str, HttpAnswer] | None = None) -> None:
        self._routes: list[tuple[str, re.Pattern[str], Answers[HttpAnswer]]] = []
        self._labels: list[str] = []
        for pattern, answer in (routes or {}).items():
            self.get(pattern, answer)

    def add(self, method: str, pattern: Pattern, *answers: HttpAnswer) -> Self:
        """An answer is a response, a body, the path of a fixture file, an archive, an error to raise, or a function."""
        self._routes.append((method.upper(), _compile(pattern), Answers(answers)))
        self._labels.append(f"{method.upper()} {getattr(pattern, 'pattern', pattern)}")
        return self

    def get(self, pattern: Pattern, *answers: HttpAnswer) -> Self:
        """Add a route for GET. Several answers are given in turn, and the last one from then on."""
        return self.add("GET", pattern, *answers)

    def head(self, pattern: Pattern, *answers: HttpAnswer) -> Self:
        """Add a route for HEAD."""
        return self.add("HEAD", pattern, *answers)

    def __call__(self, request: Request) -> Response:
        for method, pattern, answers in self._routes:
            if method == request.method and any(map(pattern.fullmatch, (request.url, request.url.partition("#")[0]))):
                return _respond(answers.take(), request)
        if not self._routes:
            return offline(request)
        raise unmatched("no route for", f"{request.method} {request.url}", self._labels)


def _respond(answer: HttpAnswer, request: Request) -> Response:
    if isinstance(answer, BaseException):
        raise answer
    if isinstance(answer, os.PathLike):
        try:
            return Response(200, file_chunks(answer), content_length=os.path.getsize(answer))
        except OSError as error:
            raise InputError(f"cannot read the fixture {os.fspath(answer)}: {os_cause(error)}") from None
    if isinstance(answer, str | bytes | Archive):
        return Response(200, answer.data if isinstance(answer, Archive) else answer)
    return answer if isinstance(answer, Response) else answer(request)


def unreachable(request: Request) -> Response:
    """A network on which no host answers."""
    raise TransportError("connection refused")


class CommandStub:
    """Answers commands by pattern, and runs none. `CommandStub({"*": 0})` lets every command succeed."""

    def __init__(self, answers: Mapping[str, CommandAnswer] | None = None) -> None:
        self._rules: dict[Pattern, Answers[CommandAnswer]] = {}
        for pattern, answer in (answers or {}).items():
            self.add(pattern, answer)

    def add(self, pattern: Pattern, *answers: CommandAnswer) -> Self:
        """An answer is a result, the text of its output, its exit status, or a function."""
        self._rules[pattern] = Answers(answers)
        return self

    def __call__(self, command: Command) -> CommandResult:
        for pattern, answers in self._rules.items():
            if _compile(pattern).fullmatch(command.line):
                answer = answers.take()
                if isinstance(answer, str | int):
                    return CommandResult(0, answer) if isinstance(answer, str) else CommandResult(answer)
                return answer if isinstance(answer, CommandResult) else answer(command)
        labels = (pattern if isinstance(pattern, str) else pattern.pattern for pattern in self._rules)
        raise unmatched("no stub for the command", command.line, labels)
