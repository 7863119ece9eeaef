"""Each kind of fault in several styles, beside sound code that looks like it. All of it is model-written.

A twin is a set of files to lay over `faulty.SOUND`. `FAULTY[rule][name]` is the place of the finding and those files,
and `SOUND[rule][name]` is the files alone. In a file that `faulty.hook` makes, the hook starts on line 2 and its body
on line 3.
"""

from . import commands, hooks, idioms, listings, mise, names, packages

_TOPICS = (commands, hooks, idioms, listings, mise, names, packages)
FAULTY = {rule: twins for topic in _TOPICS for rule, twins in topic.FAULTY.items()}
SOUND = {rule: twins for topic in _TOPICS for rule, twins in topic.SOUND.items()}


def faulty_files(rule, name):
    return FAULTY[rule][name][1]
