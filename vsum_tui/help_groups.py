"""`--help` by purpose, with the options that most people need first."""

import click

GROUPS = {
    "Most often": "output length film music find",
    "What is picked": "variant keep drop avoid said like unlike person profile since until resume",
    "A finished film": "title aspect fit transition photos level pace share",
    "A fixed camera": "events pad region ignore clock",
    "Words": "transcribe describe",
    "Writing": "y format reencode height keep-location media-root",
    "Plugins": "ranker model segmenter selector plugin disable set",
    "Running": "jobs no-cache progress quiet verbose version help",
}
OTHERS = "Other options"


def write_groups(
    command: click.Command, ctx: click.Context, formatter: click.HelpFormatter
) -> None:
    options = (one for one in command.get_params(ctx) if isinstance(one, click.Option))
    records = {one.opts[-1].lstrip("-"): one.get_help_record(ctx) for one in options}
    groups = {
        heading: [records.pop(name, None) for name in names.split()]
        for heading, names in GROUPS.items()
    }
    first, *rest = groups.items()
    for heading, rows in (first, (OTHERS, list(records.values())), *rest):
        if shown := [row for row in rows if row]:
            with formatter.section(heading):
                formatter.write_dl(shown)
