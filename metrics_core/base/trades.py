"""The trades whose words name the cells and rates."""

from typing import Literal

Trade = Literal["general", "credit", "campaign"]
