"""`vsum completion`: the script that teaches a shell vsum's commands and options."""

import click
from click.shell_completion import get_completion_class


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def command(shell: str) -> None:
    """Print the completion script for a shell.

    \b
      eval "$(vsum completion bash)"     in ~/.bashrc
      eval "$(vsum completion zsh)"      in ~/.zshrc
      vsum completion fish | source      in ~/.config/fish/config.fish
    """
    completion = get_completion_class(shell)
    assert completion is not None
    click.echo(completion(command, {}, "vsum", "_VSUM_COMPLETE").source())
