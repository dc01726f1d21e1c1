"""The slides, on our own master or on the sender's template. `views/slides.py` has their words."""

from cutoff_app.render.slides.deck import slides
from cutoff_app.render.slides.template import check_template

__all__ = ["check_template", "slides"]
