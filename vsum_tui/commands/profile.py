"""`vsum profile`: list, inspect or delete learned tastes."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

import click

from vsum.base.errors import VsumError
from vsum.base.times import format_time
from vsum_tui.console import say

if TYPE_CHECKING:
    from vsum_plugins.personal.profile.store import Example, Profile


@click.group(invoke_without_command=True)
@click.pass_context
def command(context: click.Context) -> None:
    """List, inspect or delete the tastes that --profile NAME has learned."""
    if not context.invoked_subcommand:
        context.invoke(list_profiles)


@command.command("list")
def list_profiles() -> None:
    """List the profiles."""
    from vsum_plugins.personal.profile.store import Profile, profile_folder, profile_names

    if not (names := profile_names()):
        say(f"no profiles in {profile_folder()}; --profile NAME starts one")
    for name in names:
        try:
            about = _tally(Profile(name).load())
        except VsumError as error:
            about = str(error)
        say(f"{name:<{max(map(len, names))}}  {about}")


@command.command()
@click.argument("name")
def inspect(name: str) -> None:
    """Show what a profile has learned, and from what."""
    from vsum_plugins.personal.profile.learning import leanings, trust

    profile = _existing(name)
    examples = profile.load()
    say(f"{profile.name}: {_tally(examples)}")
    say(f"file: {profile.path}")
    say(f"weight: {trust(len(examples)):.2f}, where a like has 1")
    if found := leanings(list(examples.values())):
        say(f"leans to: {', '.join(found)}")
    for one in examples.values():
        say(f"  {one.verdict:<8} {one.file}@{format_time(one.start)}-{format_time(one.end)}")


command.add_command(inspect, "show")


@command.command()
@click.argument("name")
def delete(name: str) -> None:
    """Delete a profile, with the small pictures in it."""
    (profile := _existing(name)).delete()
    say(f"deleted {profile.path}")


def _existing(name: str) -> Profile:
    from vsum_plugins.personal.profile.store import Profile, profile_names

    if not (profile := Profile(name)).path.exists():
        known = ", ".join(profile_names()) or "none"
        raise VsumError(f"there is no profile named {name!r}; the profiles are: {known}")
    return profile


def _tally(examples: dict[str, Example]) -> str:
    counts = Counter(example.verdict for example in examples.values())
    return ", ".join(f"{count} {verdict}" for verdict, count in counts.items()) or "empty"
