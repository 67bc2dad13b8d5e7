"""`guisweep list`."""

from guisweep.cli.terminal import new_table, out, plain, say


def list_configs() -> None:
    """List the tools, apps, models and experiments, with your own from ./conf."""
    from guisweep.config.catalog import GROUPS, Catalog

    catalog = Catalog()
    for index, group in enumerate(GROUPS):
        table = new_table("", "")
        for name, file in catalog.group(group).items():
            description = plain(file.description)
            if not file.shipped:
                mark = "(yours, in place of the shipped one)" if file.hides_shipped else "(yours)"
                description.append(f" {mark}" if description else mark, "cyan")
            table.add_row(plain(f"  {name}"), description)
        if index:
            say()
        title = "Language model" if group == "llm" else group.capitalize()
        say(f"{title}s ({group}=NAME)", "bold")
        out.print(table)
