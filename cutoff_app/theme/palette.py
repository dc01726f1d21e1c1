"""One palette, for light and dark. No chart relies on colour alone to tell two things apart."""

from metrics_core.study import Scenario

EVENT, OTHER = "#d9771e", "#5b8db8"
RIGHT, WRONG = "#1f9a8a", "#d0476b"
ACCENT, NEUTRAL = "#6f6fd8", "#85898f"
MEANT = (EVENT, OTHER, RIGHT, WRONG, NEUTRAL)
"""Those that keep their meaning under a brand. Any other is a model's, and becomes the brand's."""
MODELS = (
    *(ACCENT, "#b08f00", "#2aa3cc", "#c465b5", "#7d9a3c", "#a8714f", "#e0604a", "#3a8f6b"),
    *("#a35ce0", "#708394", "#3d7be0", "#c9868e", "#8c7d3a", "#4a9ea0", "#d94f9b", "#9a8cc4"),
    *("#4ea83f", "#c08a4a", "#96689a", "#6f9cd6"),
)
"""One for each of the 20 models that a file may hold."""
DASHES = ("solid", "dash", "dot")


def model_style(place: int) -> tuple[str, str]:
    """The colour and dash of a model, by its place in the file. Only four share a dash in turn."""
    return MODELS[place % len(MODELS)], DASHES[place // 4 % len(DASHES)]


def model_colour(study: Scenario, model: str | None = None) -> str:
    """Of a model, by default the current one."""
    return model_style(list(study.data.models).index(model or study.plan.model))[0]


def faded(colour: str, opacity: float) -> str:
    """A colour such as "#6f6fd8", made partly transparent."""
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def css_variables() -> str:
    """The colours as `--co-…` variables, for the style sheets."""
    named = {"event": EVENT, "other": OTHER, "right": RIGHT, "wrong": WRONG, "accent": ACCENT}
    return ":root{" + "".join(f"--co-{name}:{value};" for name, value in named.items()) + "}"
