import pandas as pd
import pytest

from metrics_core import InputError, Roles, read_predictions


@pytest.mark.parametrize("role", ["weight", "count"])
def test_more_cases_than_can_be_counted_are_refused_where_they_stand(role):
    frame = pd.DataFrame({"y": [0, 1, 0, 1], "p": [0.1, 0.8, 0.3, 0.6], "w": [1, 1, 1e15, 1]})
    with pytest.raises(InputError, match=r"add up to more than 10¹⁵. On line 3, “w” is"):
        read_predictions(frame, roles=Roles("y", **{role: "w"}))
