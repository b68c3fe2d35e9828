"""The steps between a dataset's raw features and a classifier."""

from typing import Any

from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from imbsvm.datasets.dataset import Dataset

MOST_LEVELS = 32  # the rarer levels of a nominal feature share one column


def preprocessing(data: Dataset) -> Any:
    """An unfitted transformer for `data.X`.

    Numbers get the median where they are missing, and are standardised. Nominal features are one-hot encoded, with
    "missing" as a level of its own.
    """
    numbers = make_pipeline(SimpleImputer(strategy="median", keep_empty_features=True), StandardScaler())
    if not data.nominal:
        return numbers
    levels = OneHotEncoder(handle_unknown="infrequent_if_exist", max_categories=MOST_LEVELS, sparse_output=False)
    return ColumnTransformer([("nominal", levels, data.nominal)], remainder=numbers)


def encoded_width(data: Dataset) -> int:
    """An upper bound on the number of columns after `preprocessing`."""
    return data.X.shape[1] + sum(min(len(levels), MOST_LEVELS - 1) for levels in data.levels.values())
