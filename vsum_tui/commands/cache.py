"""`vsum cache`: where the cache is, and how large."""

import click

from vsum_tui.console import say


@click.command()
@click.option("--clear", is_flag=True, help="Remove it all, face data too. Reviews are kept.")
def command(clear: bool) -> None:
    """Show where the cache is and how large, or clear it."""
    from vsum.base.cache import cache_folder, cache_size, clear_cache

    size = f"{cache_size() / 1e6:.1f} MB"
    if clear:
        clear_cache()
    say(f"{cache_folder()}  {size}{' removed' if clear else ''}")
