"""Get a stopped call further, by other guesses at what it was given."""

import re
from collections.abc import Callable, Hashable, Iterator

from ..model.platform import Platform
from .call import Call
from .commands import hashes_a_file
from .record import Life
from .trial import LISTING_HOOKS, Guess, Trial

_DIGEST = re.compile(rb"(?i)(?<![0-9a-f])([0-9a-f]{128}|[0-9a-f]{64}|[0-9a-f]{40}|[0-9a-f]{32})(?![0-9a-f])")
_NEAR = 400
_MOST_DIGESTS = 3
_CAN_BE_GUESSED = ("command", "file", "download")


class Guesser:
    """Lives trials through `live`, and remembers which guess took a hook furthest from each stop."""

    def __init__(self, live: Callable[[Trial], Life]) -> None:
        self._live = live
        self._best: dict[Hashable, Guess] = {}
        # By tool and platform: the guesses that one version needed, which the next then starts with.
        self._needed: dict[tuple[str, Platform], dict[str, Guess]] = {}
        # Each life that was given up for one that got further. It still shows what its calls did.
        self.given_up: list[Life] = []

    def furthest_life(self, trial: Trial) -> Life:
        """The trial's life, with the best guess for each hook that the plainest one stops."""
        place = (trial.tool, trial.platform)
        needed = {} if trial.is_real else self._needed.get(place, {})
        life, searched = self._live(trial.changed(guesses={**needed, **trial.guesses})), set(trial.guesses)
        while stopped := next((call for call in life.calls if _can_go_further(call, searched)), None):
            searched.add(stopped.hook)
            life = self._search(life, stopped)
            # Files that seem to exist could hide a download, which is another for each version.
            if (call := _call_of(life, stopped)).verdict == "finished" and not (stopped.exchanges or call.exchanges):
                self._needed.setdefault(place, {})[call.hook] = call.guess
        return life

    def _search(self, first: Life, stopped: Call) -> Life:
        stop = (
            stopped.hook,
            stopped.platform.os == "windows",
            stopped.error_place,
            stopped.want and stopped.want.stack,
        )
        guesses = [self._best[stop]] if stop in self._best else list(plain_guesses(stopped))
        lives = [first]
        for guess in guesses:
            if guess != stopped.guess:
                lives.append(self._live(first.trial.guessing(stopped.hook, guess)))
            for digest in _wanted_digests(_call_of(lives[-1], stopped)):
                if _call_of(lives[-1], stopped).verdict == "stopped":
                    lives.append(self._live(first.trial.guessing(stopped.hook, guess._replace(digest=digest))))
            if _has_reached_its_end(_call_of(lives[-1], stopped)):
                break
        best = max(lives, key=lambda life: _progress(_call_of(life, stopped)))
        if stop not in self._best:
            self._best[stop] = _call_of(best, stopped).guess._replace(digest="")
            self.given_up += (life for life in lives if life is not best)
        return best


def plain_guesses(call: Call) -> Iterator[Guess]:
    """The guesses that may change what a call does, the likeliest first. None has a digest."""
    # What the source expects of an output would pass for a real version or checksum.
    is_passed_on = call.hook in (*LISTING_HOOKS, "PreInstall")
    for files_exist in (False, True):
        yield Guess("silent", files_exist)
        if call.commands or files_exist:
            yield Guess("printing", files_exist)
            yield from () if is_passed_on else [Guess("expected", files_exist)]
    if call.commands:
        # The hook may have a way of its own for a user who lacks the program.
        yield Guess("failing")


def _can_go_further(call: Call, searched: set[str]) -> bool:
    return call.want is not None and call.want.kind in _CAN_BE_GUESSED and call.hook not in searched


def _call_of(life: Life, like: Call) -> Call:
    return next((call for call in life.calls if (call.hook, call.turn) == (like.hook, like.turn)), like)


def _has_reached_its_end(call: Call) -> bool:
    """Or a fault that no answer would get it past. Where commands fail, it must also give what it is there for."""
    if call.guess.commands == "failing":
        return call.verdict == "finished" and bool(call.versions or call.installs or call.sets)
    return call.verdict == "finished" or call.has_crashed


def _progress(call: Call) -> tuple[bool, bool, int]:
    is_stopped = call.verdict == "stopped" and call.guess.commands != "failing"
    return _has_reached_its_end(call), is_stopped, len(call.commands) + len(call.exchanges) + len(call.wants)


def _wanted_digests(call: Call) -> list[str]:
    """What a call that was stopped after hashing a download may have hoped for: its error or its upstream says."""
    if call.verdict != "stopped" or not any(hashes_a_file(run.command.line) for run in call.commands):
        return []
    names = [each.request.url.rpartition("/")[2].encode() for each in call.exchanges if each.is_package]
    found = _DIGEST.findall(str(call.error).encode(errors="replace"))
    for body in (each.response.read() for each in reversed(call.exchanges) if each.response):
        position = max((body.rfind(name) for name in names), default=-1)
        near = _DIGEST.finditer(body, max(position - _NEAR, 0), position + _NEAR)
        found += [each[0] for each in sorted(near, key=lambda each: abs(each.end() - position))]
    return [digest.decode().lower() for digest in dict.fromkeys(found)][:_MOST_DIGESTS]
