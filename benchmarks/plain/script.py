"""What someone would write instead of `cutoff evaluate`."""

import sys

import pandas as pd
from sklearn.metrics import average_precision_score, confusion_matrix, roc_auc_score

rows = (pd.read_parquet if sys.argv[1].endswith("parquet") else pd.read_csv)(sys.argv[1])
y, s = rows["y_true"], rows["score"]
print(roc_auc_score(y, s), average_precision_score(y, s), confusion_matrix(y, s >= 0.2))
