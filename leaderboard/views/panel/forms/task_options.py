"""Form fields for the options that tasks declare."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from django import forms

from scoring.tasks import task_class
from scoring.tasks.options import Option

PREFIX = "option_"


def make_fields(tasks: Sequence[str]) -> dict[str, forms.Field]:
    """Tasks that have an option of the same name share its field."""
    declared: dict[str, dict[str, Option]] = defaultdict(dict)
    for task in tasks:
        for option in task_class(task).declared_options:
            declared[option.name][task] = option
    return {PREFIX + name: _make_field(name, by_task, len(tasks) > 1) for name, by_task in declared.items()}


def _make_field(name: str, by_task: Mapping[str, Option], names_tasks: bool) -> forms.Field:
    helps = defaultdict(list)
    for task, option in by_task.items():
        helps[option.help].append(task)
    said = (f"For {', '.join(tasks)}: {text}" if names_tasks else text for text, tasks in helps.items())
    shared: dict[str, Any] = {
        "label": name.replace("_", " ").capitalize(),
        "help_text": " ".join(said),
        "required": False,
    }
    choices = [("true", "false") if option.type is bool else option.choices for option in by_task.values()]
    if not all(choices):
        return forms.CharField(
            max_length=200, strip=all(each.type is not str for each in by_task.values()), **shared
        )
    listed = {choice: choice for each in choices for choice in each}
    return forms.ChoiceField(choices={"": "Not set", **listed}, **shared)


def get_initial(task: str, options: Mapping[str, str]) -> dict[str, str]:
    """Spelled as the menus have them, which a bundle need not do."""
    found = {}
    for option in task_class(task).declared_options if options else ():
        if text := options.get(option.name):
            is_menu = option.choices or option.type is bool
            value = option.parse(text) if is_menu else text
            found[PREFIX + option.name] = str(value).lower() if option.type is bool else value
    return found


def pop_values(task: str, values: dict[str, Any]) -> dict[str, str]:
    """Take all options out of a form's values, and return those that are set and that the task has."""
    given = {name.removeprefix(PREFIX): values.pop(name) for name in list(values) if name.startswith(PREFIX)}
    names = [option.name for option in task_class(task).declared_options]
    return {name: given[name] for name in names if given.get(name)}
