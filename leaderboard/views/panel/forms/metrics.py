"""A track's own metrics, as lines of text."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from scoring.outside.metrics import RATINGS, normalize
from scoring.problems import InputError

FLAGS: dict[str, dict[str, Any]] = {
    "lower is better": {"lower_is_better": True},
    RATINGS: {"source": RATINGS},
}
NUMBERS = {"decimals": int, "minimum": float, "maximum": float}

HELP = (
    "What your own scoring program gives. The task custom needs them, and any other task gets them as more "
    "columns. One per line, such as “error | Error rate | lower is better”. You can also add “| decimals 2”, "
    "“| minimum 0” and “| maximum 1”."
)


class MetricsField(forms.CharField):
    def __init__(
        self, label: str = "Your own metrics", help_text: str = HELP, required: bool = False
    ) -> None:
        super().__init__(
            label=label, help_text=help_text, widget=forms.Textarea({"rows": 3}), required=required
        )

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(map(_write, value)) if isinstance(value, list) else value

    def to_python(self, value: Any) -> Any:
        if isinstance(value, list):
            return value
        try:
            return normalize([_read(line) for line in (value or "").splitlines() if line.strip()])
        except InputError as error:
            raise ValidationError(error.problems[0].cause) from error


def _write(metric: dict[str, Any]) -> str:
    cells = [metric["name"], metric.get("title", "")]
    cells += [flag for flag, setting in FLAGS.items() if setting.items() <= metric.items()]
    cells += [f"{name} {metric[name]}" for name in NUMBERS if name in metric]
    return " | ".join(cells).rstrip("| ")


def _read(line: str) -> dict[str, Any]:
    name, *cells = map(str.strip, line.split("|"))
    metric: dict[str, Any] = {"name": name}
    for place, cell in enumerate(cells):
        word, _, number = cell.lower().partition(" ")
        try:
            metric |= FLAGS.get(cell.lower()) or {word: NUMBERS[word](number)}
        except (KeyError, ValueError) as error:
            if place == 0:
                metric["title"] = cell
            elif cell:
                known = ", ".join([*FLAGS, *NUMBERS])
                raise ValidationError(f"“{cell}” is no setting of a metric. Use: {known}.") from error
    return metric
