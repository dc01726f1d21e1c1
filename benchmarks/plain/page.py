"""What someone would write instead of the Threshold page, with care: counts are cached, the slider
is in a fragment, and the curves are thinned to a thousand points."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from sklearn import metrics

if (file := st.sidebar.file_uploader("Predictions")) is None:
    st.stop()

if st.session_state.get("file") != file.file_id:
    rows = pd.read_csv(file)
    y, s = rows["y_true"], rows["score"]
    st.session_state["file"] = file.file_id
    st.session_state["areas"] = metrics.roc_auc_score(y, s), metrics.average_precision_score(y, s)
    st.session_state["counts"] = metrics.confusion_matrix_at_thresholds(y, s)


@st.fragment
def panel() -> None:
    tn, fp, fn, tp, cutoffs = st.session_state["counts"]
    cutoff = st.slider("Threshold", 0.0, 1.0, 0.2, 0.001)
    at = max(int(np.searchsorted(-cutoffs, -cutoff, side="right")) - 1, 0)
    thin = np.linspace(0, len(cutoffs) - 1, 1000).astype(int)
    st.text(f"{st.session_state['areas']} TP {tp[at]} FP {fp[at]} FN {fn[at]} TN {tn[at]}")
    curves = {
        "ROC": lambda i: (fp[i] / fp[-1], tp[i] / tp[-1]),
        "PR": lambda i: (tp[i] / tp[-1], tp[i] / (tp[i] + fp[i])),
    }
    for column, (name, curve) in zip(st.columns(2), curves.items(), strict=True):
        (x, y), (dot_x, dot_y) = curve(thin), curve([at])
        dot = go.Scatter(x=dot_x, y=dot_y, text=[f"{cutoff:.3f}"], mode="markers+text")
        column.plotly_chart(go.Figure([go.Scatter(x=x, y=y), dot]), key=name)


panel()
